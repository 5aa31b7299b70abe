"""Reads a number's sign: a minus before it, or an accountant's brackets around it."""

from numseek.indexer.reading.quantities.number_words import MAGNITUDES
from numseek.indexer.reading.quantities.reading import Amount, Reading, cues

MINUS = frozenset(("-", "minus", "negative"))
_BEFORE_SIGN = frozenset("([{:=~≈<>≤≥/,;|@")
_APPROXIMATIONS, _BEFORE_LOSS = map(cues, ("abbreviated hedges", "before a bracketed loss"))
_FUNCTION = cues("function")
_OPENINGS = frozenset(("", "\n", ":", "=", "|"))
_NEVER_NEGATIVE = frozenset(("area", "volume", "data size", "duration", "year"))


def sign_before(reading: Reading, amount: Amount, floor: int) -> None:
    """Given one of MINUS: -5, ~-5 and "minus 5", but not the dash of "5 -10 kg" or "Tent - 5 kg"."""
    at = amount.first - 1
    mark = reading.lower[at]
    if at < floor:
        return
    if mark == "-" and reading.lower[at - 1] == "minus" and at > floor:
        at -= 1
    elif mark == "-":
        before = reading.lower[at - 1]
        if before == "/" and reading.lower[at - 2] == "+":
            return
        is_hedged = before == "." and reading.lower[at - 2] in _APPROXIMATIONS
        if not (reading.gaps[at] or before in _BEFORE_SIGN or is_hedged) or amount.form == "words":
            return
        # Only a true minus sign may stand apart from its number, and then not after a label or an amount.
        is_minus = reading.written[reading.start(at)] == "−" and (before in _FUNCTION or before in _BEFORE_SIGN)
        if reading.gaps[amount.first] and not is_minus:
            return
    elif (at == floor and floor) or reading.lower[at - 1] == "or":
        return
    amount.digits, amount.first = -amount.digits, at


def take_plus_or_minus(reading: Reading, amount: Amount) -> None:
    """Takes the sign of a margin that stands alone into its span: "±1%", "+/-5%"."""
    if reading.raw[amount.first - 1] == "±":
        amount.first -= 1
    elif reading.raw[amount.first - 3 : amount.first] == ["+", "/", "-"]:
        amount.first -= 3


def brackets_before_scale(reading: Reading, amount: Amount) -> None:
    """A loss whose magnitude or percent sign stands outside its brackets: "($4.5) million", "(4.5)%"."""
    lower = reading.lower
    if lower[amount.first - 1] == "(" and (lower[amount.after + 1] in MAGNITUDES or lower[amount.after + 1] == "%"):
        _negate_bracketed(amount)


def brackets_as_value(reading: Reading, amount: Amount, previous: Amount | None) -> None:
    """The loss of "net income was ($1,200)". After a noun, as in "the fee ($1,200) is due", brackets are an aside."""
    lower = reading.lower
    if lower[amount.first - 1] != "(" or amount.digits <= 0 or amount.high is not None:
        return
    after_loss = bool(previous and reading.raw[previous.first] == "(" and amount.first - previous.after <= 4)
    is_sum, before = amount.kind == "money", lower[amount.first - 2]
    if before in _OPENINGS:
        is_loss = is_sum and amount.form in ("grouped", "decimal") and not lower[amount.after + 1].isalpha()
    elif before in (",", "and", "or"):
        is_loss = is_sum and bool(previous and previous.kind == "money" and amount.first - previous.after <= 3)
    else:
        is_figure = not amount.unit and (amount.form == "grouped" or amount.power > 0)
        is_stated = not amount.unit and amount.form == "decimal" and (before in ("was", "were") or after_loss)
        is_loss = before in _BEFORE_LOSS and (is_sum or amount.kind == "percent" or is_figure or is_stated)
    if is_loss:
        _negate_bracketed(amount)


def _negate_bracketed(amount: Amount) -> None:
    amount.digits, amount.first, amount.after = -amount.digits, amount.first - 1, amount.after + 1


def drop_bullet(reading: Reading, amount: Amount) -> None:
    """The dash of "-2 bedrooms" or "Flat -850 sq ft" is no sign."""
    if reading.raw[amount.first] == "-":
        starts_item = reading.raw[amount.first - 1] == "\n" and amount.kind in ("length", "mass", "money")
        counts = amount.rule == "count" and amount.unit != "point"
        if starts_item or counts or amount.kind in _NEVER_NEGATIVE:
            amount.digits, amount.first = -amount.digits, amount.first + 1
            if amount.high is not None and amount.high < amount.digits:
                amount.digits, amount.high = sorted((abs(amount.high), amount.digits))
