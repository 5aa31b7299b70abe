"""Tells ages from other durations and numbers."""

from numseek.indexer.quantities.reading import Amount, Doubt, Reading, cues

_QUANTIFIERS = cues("quantifiers")
_AGE_WORDS = frozenset(("age", "aged", "ages"))
_FILLERS = _QUANTIFIERS | {"of", ":", "between", "from", "at", "up", "to", "is", "was", "less", "more", "range", "="}
_OLDEST = 125


def age_after(reading: Reading, amount: Amount) -> bool:
    """As in "45 years old", "6-month-old", "18 years of age", "45 yo", "45 y/o"."""
    lower = reading.lower
    at = amount.after + (lower[amount.after] == "-")
    if amount.kind == "duration":
        is_yo = lower[at - 1] == "y" and lower[at] in ("/", ".") and lower[at + 1] == "o"
        if lower[at] in ("old", "olds"):
            after = at + 1
        elif is_yo or lower[at : at + 2] == ["of", "age"]:
            after = at + 2
        else:
            return False
    elif not amount.unit and lower[at] in ("yo", "yoa", "yom", "yof"):
        after = at + 1
    else:
        return False
    amount.attribute, amount.doubt = "age", Doubt.NONE
    reading.set_unit(amount, amount.unit or "year", after, "age")
    return True


def age_by_context(reading: Reading, amount: Amount) -> None:
    """As in "aged 18 to 65", "over the age of 21", "Maddon, 66, said"."""
    if amount.attribute or amount.doubt is Doubt.LABEL or amount.power:
        return
    if amount.kind != "duration" and (amount.kind != "count" or not 0 <= amount.digits <= _OLDEST):
        return
    lower = reading.lower
    at = amount.first - 1
    while lower[at] in _FILLERS and at > amount.first - 5:
        at -= 1
    if lower[at] in _AGE_WORDS:
        if amount.rule == "count":
            amount.after = amount.at + 1  # the verb of "aged 30 lives alone"
    elif amount.unit or not (_is_apposition(reading, amount) or _is_said_of_person(reading, amount)):
        return
    amount.attribute, amount.doubt = "age", Doubt.NONE
    reading.set_unit(amount, amount.unit if amount.kind == "duration" else "year", rule="age")


def _is_apposition(reading: Reading, amount: Amount) -> bool:
    raw = reading.raw
    if raw[amount.first - 1] != "," or raw[amount.after] != "," or not amount.is_plain_integer:
        return False
    name = raw[amount.first - 2]
    return name.istitle() and len(name) > 2 and amount.high is None and raw[amount.after + 1].islower()


def _is_said_of_person(reading: Reading, amount: Amount) -> bool:
    """As in "she was 35" and "he turns 40"."""
    lower, at = reading.lower, amount.first - 1
    at -= lower[at] in ("just", "only", "now")
    if amount.digits % 1 or lower[amount.after] in ("of", "for", "-", "/"):
        return False
    if lower[at] in ("turned", "turns", "turning"):
        return True
    return lower[at] in ("is", "was", "be", "am") and bool({lower[at - 1], lower[at - 2]} & {"he", "she", "i"})
