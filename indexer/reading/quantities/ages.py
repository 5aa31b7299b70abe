"""Tells ages from other durations and numbers."""

from numseek.indexer.reading.quantities.reading import Amount, Doubt, Reading, cues

_QUANTIFIERS, _CASE_NOTES, _COHORTS = map(cues, ("quantifiers", "case notes", "cohorts"))
_LIFE_SPAN = frozenset(("expectancy",))
_AGE_WORDS = cues("age words")
_FILLERS = _QUANTIFIERS | cues("between age and its value")
_YEARS_OLD = cues("years old")
_BEFORE_A_STATED_AGE = cues("before a stated age")
_AFTER_A_RELATIVE_TIME = cues("after a relative time")
_BIRTHDAYS = cues("birthdays")
_BEING = cues("being")
_BEFORE_AN_AGE_GROUP = cues("before an age group")
_PERSONS = cues("persons")
_COMPARATIVES = ("older", "younger")
_AFTER_BARE_AGE = _YEARS_OLD | {"s", "m", "f"}
_OLDEST = 125


def age_after(reading: Reading, amount: Amount) -> bool:
    """As in "45 years old", "6-month-old", "18 years of age", "45 yo", "45 y/o"."""
    lower = reading.lower
    at = amount.after + (lower[amount.after] == "-")
    if amount.kind == "duration":
        is_yo = lower[at - 1] == "y" and lower[at] in ("/", ".") and lower[at + 1] == "o"
        length = 1 if lower[at] in ("old", "olds") else 2 if is_yo or lower[at : at + 2] == ["of", "age"] else 0
    elif lower[at] in _AFTER_BARE_AGE:
        is_group = lower[at] == "s" and not reading.gaps[at] and _is_age_group(reading, amount)
        length = int(not amount.unit and (is_group or lower[at] in _YEARS_OLD or is_patient(reading, amount)))
    else:
        return False
    if length:
        amount.attribute, amount.doubt = "age", Doubt.NONE
        reading.set_unit(amount, amount.unit or "year", at + length, "age")
    return length > 0


def is_patient(reading: Reading, amount: Amount) -> bool:
    """As in "72M presenting with", where the letter is the patient's sex."""
    if reading.raw[amount.after] not in ("M", "F") or not amount.is_plain_integer or amount.digits > _OLDEST:
        return False
    opens = reading.lower[amount.first - 1] in ("", "a", "an", ".", ":", "\n")
    return opens and reading.distance(amount, _CASE_NOTES, 0, 10) > 0


def age_by_context(reading: Reading, amount: Amount, previous: Amount | None) -> None:
    """As in "aged 18 to 65", "over the age of 21", "Okafor, 66, said"."""
    if amount.attribute or amount.doubt is Doubt.LABEL or amount.power:
        return
    if amount.kind != "duration" and (amount.kind != "count" or not 0 <= amount.digits <= _OLDEST):
        return
    lower = reading.lower
    at = amount.first - 1
    while lower[at] in _FILLERS and at > amount.first - 5:
        at -= 1
    is_named = lower[at] in _AGE_WORDS or not _AGE_WORDS.isdisjoint(lower[amount.first : amount.at])
    if amount.kind == "count" and amount.unit:
        if not is_named or amount.rule != "count":
            return
        amount.after = amount.at + 1  # the verb of "aged 30 lives alone"
    elif not (is_named or _is_compared_in_age(reading, amount) or _follows_cohort(reading, amount)):
        # The second bound of "aged over 18 and under 75".
        goes_on = previous and previous.attribute == "age" and previous.after == at < amount.first - 1
        is_personal = not amount.unit and (_is_apposition(reading, amount) or _is_said_of_person(reading, amount))
        if not is_personal and not (goes_on and lower[at] in ("and", "but")):
            return
    amount.attribute, amount.doubt = "age", Doubt.NONE
    reading.set_unit(amount, amount.unit if amount.kind == "duration" else "year", rule="age")


def _is_apposition(reading: Reading, amount: Amount) -> bool:
    raw = reading.raw
    if raw[amount.first - 1] != "," or raw[amount.after] != "," or not amount.is_plain_integer:
        return False
    name = raw[amount.first - 2]
    return (
        name[:1].isupper()
        and not name.isupper()
        and len(name) > 2
        and amount.high is None
        and raw[amount.after + 1].islower()
    )


def _is_said_of_person(reading: Reading, amount: Amount) -> bool:
    """As in "she was 35", "he turns 40" and "life expectancy is 81"."""
    lower, at = reading.lower, amount.first - 1
    at -= lower[at] in _BEFORE_A_STATED_AGE
    if amount.digits % 1 or lower[amount.after] in ("of", "for", "-", "/"):
        return False
    if lower[at] in _BIRTHDAYS or reading.distance(amount, _LIFE_SPAN, 8):
        return True
    return lower[at] in _BEING and bool({lower[at - 1], lower[at - 2]} & _PERSONS)


def _is_compared_in_age(reading: Reading, amount: Amount) -> bool:
    """As in "younger than 6 months" and "65 or older"."""
    lower, after = reading.lower, amount.after
    if lower[amount.first - 1] == "than" and lower[amount.first - 2] in _COMPARATIVES:
        return True
    return lower[after] in ("and", "or", "&") and lower[after + 1] in _COMPARATIVES


def _follows_cohort(reading: Reading, amount: Amount) -> bool:
    """As in "adults 18-75 years" and "children under 5 years", but not "women 5 years after surgery"."""
    at = amount.first - 1 - (reading.lower[amount.first - 1] in ("over", "under", "<", ">", "≤", "≥"))
    is_limit = at < amount.first - 1 or amount.high is not None
    is_relative = reading.lower[amount.after] in _AFTER_A_RELATIVE_TIME
    return amount.kind == "duration" and is_limit and reading.lower[at] in _COHORTS and not is_relative


def _is_age_group(reading: Reading, amount: Amount) -> bool:
    """As in "under-18s" and "for over 65s"."""
    lower, at = reading.lower, amount.first - 1
    if lower[at] == "-":
        return lower[at - 1] in ("over", "under")
    return lower[at] in ("over", "under") and lower[at - 1] in _BEFORE_AN_AGE_GROUP
