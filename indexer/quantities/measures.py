"""Reads what stands around a number: its sign, currency, magnitude, unit and rate."""

from numseek.indexer.quantities import senses, tables
from numseek.indexer.quantities.nouns import canonical_noun
from numseek.indexer.quantities.numerals import MAGNITUDES, spelled_part
from numseek.indexer.quantities.reading import Amount, Reading, cues
from numseek.indexer.quantities.units import resolve

_FUNCTION, _RATE_NOUNS, _PERIOD_ADVERBS = map(cues, ("function", "rate nouns", "period adverbs"))
_DOUBTFUL_CURRENCIES = cues("doubtful currencies")
_PERIODS = tables.pairs("context.txt", "rate periods")
_BEFORE_SIGN = frozenset("([:=~≈<>≤≥/,")
_AFTER_OR = frozenset(("more", "greater", "higher", "above", "over", "less", "fewer", "lower", "below", "under", "so"))
_RATE_MARKS = frozenset(("/", "per", "a", "an", "each", "every", "p", "-", "·", *_PERIOD_ADVERBS))
_NEVER_RATES = frozenset(("percent", "year", "angle", "sound level", "frequency", "resolution"))
_RUPEES = ("INR", "PKR", "NPR", "LKR", "BDT")
SIDES = {"w": "width", "h": "height", "d": "depth", "l": "length", "dia": "diameter", "diam": "diameter"}


def currency_before(reading: Reading, amount: Amount, floor: int) -> bool:
    """$5, US$ 5, Rs. 5, EUR5, $-5, $(5). `floor` is the first token that no earlier amount has taken."""
    end = amount.first
    raw = reading.raw
    if raw[end - 1] in ("-", "(", ".") and (raw[end - 1] == "." or not reading.gaps[end]):
        end -= 1
    if raw[end - 1].islower() and len(raw[end - 1]) > 3:
        return False
    for start in range(max(end - 2, floor), end):
        found = reading.lexicon.spelling(reading, start)
        if not found or found[1] != end or not _is_prefix(reading, amount, start, end, found[0]):
            continue
        mark = raw[end] if end < amount.first else ""
        if mark and raw[start].isalpha() and end - start == 1 and (mark != "." or len(raw[start]) > 2):
            return False
        closed = mark == "(" and raw[amount.after] == ")"
        if mark == "-" or closed:
            amount.digits = -amount.digits
        amount.first = start
        reading.set_unit(amount, found[0], amount.after + closed, "money")
        return True
    return False


def _is_prefix(reading: Reading, amount: Amount, start: int, end: int, unit: str) -> bool:
    word = reading.raw[start]
    if not unit.isupper() or unit in reading.lexicon.own:
        return False
    if end - start == 2:
        # "a $5 note" is not in Australian dollars, nor "gave us $5" in American ones.
        touching = not reading.gaps[start + 1] and not reading.touches(start) and reading.raw[start - 1] != "'"
        return touching or (word.isupper() and len(word) > 1) or word == "$"
    if not word.isalpha():
        return True
    if reading.touches(start) or amount.form == "words":
        return False
    if word in _DOUBTFUL_CURRENCIES or len(word) > 3 or word.lower() in ("yen", "lei", "nis", "cad"):
        has_magnitude = reading.lower[amount.after] in MAGNITUDES
        is_sum = senses.looks_like_money(reading, amount) or has_magnitude or word == "CAD"
        return is_sum and word not in ("TOP", "ALL", "won") and (word != "R" or amount.digits > 1)
    return word != "RM" or not reading.gaps[end] or senses.looks_like_money(reading, amount)


def sign_before(reading: Reading, amount: Amount, floor: int) -> None:
    """-5 and "minus 5", but not the dash of "5 -10 kg" or "Tent - 5 kg"."""
    at = amount.first - 1
    mark = reading.lower[at]
    if at < floor:
        return
    if mark == "-":
        stands_apart = reading.gaps[at] or reading.raw[at - 1] in _BEFORE_SIGN
        if reading.gaps[amount.first] or not stands_apart or amount.form == "words":
            return
    elif mark not in ("minus", "negative") or (at == floor and floor) or reading.lower[at - 1] == "or":
        return
    amount.digits, amount.first = -amount.digits, at


def magnitude(reading: Reading, amount: Amount) -> None:
    """5 million, $5M, 2.4 Cr, and two in a row: "3 lakh crore"."""
    lower = reading.lower
    at = amount.after + (lower[amount.after] == "-")
    word = lower[at]
    if word == "dozen":
        amount.digits, amount.after, amount.form = amount.digits * 12, at + 1, "words"
    elif word in MAGNITUDES:
        if word in ("cr", "tn", "mn") and reading.raw[at] in ("Cr", "TN", "MN", "Mn") and lower[at + 1] == "-":
            return
        amount.power, amount.after = MAGNITUDES[word], at + 1
        if MAGNITUDES.get(lower[at + 1], 0) > amount.power:
            amount.power, amount.after = amount.power + MAGNITUDES[lower[at + 1]], at + 2
    elif word == "lpa" or (word == "l" and amount.unit in _RUPEES):
        amount.power = 5
        reading.set_unit(amount, f"{amount.unit or 'INR'} / year" if word == "lpa" else amount.unit, at + 1, "money")
    elif word in senses.MAGNITUDE_LETTERS and at == amount.after and amount.form != "words":
        if amount.kind != "money":
            amount.power = senses.letter_power(reading, amount, at)
        elif not reading.gaps[at] or lower[at + 1] not in ("-", "&", "/", "'") or reading.gaps[at + 1]:
            amount.power = senses.MAGNITUDE_LETTERS[word]
        amount.after += amount.power > 0
    elif word == "grand" and (power := senses.letter_power(reading, amount, at)):
        amount.power, amount.after = power, at + 1


def skip_infix(reading: Reading, amount: Amount) -> int:
    """Where the unit would start, past a hyphen, "+", "-plus", "-odd" or "or more"."""
    lower = reading.lower
    at = amount.after
    at += lower[at] == "-" and (not reading.gaps[at] or bool(reading.gaps[at + 1]))
    if lower[at] in ("+", "plus", "odd", "ish"):
        at += 1
    elif lower[at] == "or" and lower[at + 1] in _AFTER_OR:
        at += 2
    else:
        return at
    return at + (lower[at] == "-" and not reading.gaps[at])


def unit_after(reading: Reading, amount: Amount) -> bool:
    """5 kg, 5-kg, 5+ years, 12M USD, "3 million of euros"."""
    at = skip_infix(reading, amount)
    lexicon = reading.lexicon
    found = lexicon.unit(reading, at, reading.query)
    if not found:
        if unit := senses.unlisted_unit(reading, amount, at):
            reading.set_unit(amount, unit, at + 1, "measure")
        return bool(unit)
    spelled, after = found
    if at > amount.after and len(reading.raw[at]) == 1 and (reading.gaps[at] or reading.raw[at].isupper()):
        if reading.raw[at].isalpha() and reading.raw[at - 1] == "-" and reading.raw[at] not in "VW":
            return False  # the letter of "10-K" or "5 - A view"
    unit = senses.settle(reading, amount, at, after, spelled)
    if not unit or (amount.form == "words" and after == at + 1 and len(reading.raw[at]) == 1 and unit != "percent"):
        return False
    if unit.isupper() and reading.raw[after][:1].isdecimal() and _belongs_to_next(reading, amount, at, after):
        return False
    reading.set_unit(amount, unit, after)
    amount.rule = "money" if amount.kind == "money" else "measure"
    if reading.lower[after] in ("and", "-") and (part := spelled_part(reading, after)):
        if not lexicon.unit(reading, part[1]):
            amount.digits, amount.after = amount.digits + part[0], part[1]
    return True


def _belongs_to_next(reading: Reading, amount: Amount, at: int, after: int) -> bool:
    """Whether a currency between two numbers goes with the second: "three $ 40 vouchers", but not "900 € 3 rooms"."""
    if not reading.gaps[at] and reading.gaps[after]:
        return False
    if not reading.gaps[after] or amount.form == "words":
        return not reading.raw[at].islower()
    return reading.raw[at] in ("$", "£", "US", "Rs")


def currency_after(reading: Reading, amount: Amount) -> None:
    """The code or name that repeats or narrows a symbol: "$5 CAD", "$76 US", "$2 million dollars"."""
    at = amount.after
    word = reading.raw[at]
    if word == "US" and not reading.raw[at + 1].istitle() and reading.raw[at + 1] != "$":
        reading.set_unit(amount, "USD", at + 1)
    found = reading.lexicon.spelling(reading, at) if word.isalpha() else None
    if not found or not found[0].isupper() or word in _DOUBTFUL_CURRENCIES:
        return
    if reading.raw[found[1]][:1].isdecimal() or reading.raw[found[1] - 1] == "$":
        return
    is_plain_dollar = reading.lower[at] in ("dollar", "dollars", "bucks")
    is_shared_symbol = reading.raw[amount.at - 1] in ("$", "¥")
    reading.set_unit(amount, found[0] if is_shared_symbol and not is_plain_dollar else amount.unit, found[1])


def rate(reading: Reading, amount: Amount) -> None:
    """/mo, per hour, a night, p.a., mg/kg/day."""
    for _ in range(3):
        if reading.lower[amount.after] not in _RATE_MARKS or amount.kind in _NEVER_RATES:
            return
        found = _denominator(reading, amount)
        if not found:
            return
        reading.set_unit(amount, f"{amount.unit or 'count'} / {found[0]}", found[1], "rate")
        if found[0] == "second" and reading.raw[found[1]] in ("2", "²", "^") and not reading.gaps[found[1]]:
            reading.set_unit(amount, f"{amount.unit} / second", found[1] + 1 + (reading.raw[found[1]] == "^"))


def _denominator(reading: Reading, amount: Amount) -> tuple[str, int] | None:
    lower, is_money = reading.lower, amount.kind == "money"
    at = amount.after
    if lower[at] == "-" and lower[at + 1] in ("a", "an", "per"):
        at += 1
    elif lower[at] == "/" and lower[at + 1] == "-" and is_money:
        at += 2  # Rs 500/- per month
    mark = lower[at]
    if mark in _PERIOD_ADVERBS:
        return (_PERIODS[mark], at + 1) if is_money and " / " not in (amount.unit or "") else None
    if mark == "p":
        if is_money and lower[at + 1] in (".", "/") and len(lower[at + 2]) <= 2 and lower[at + 2] in _PERIODS:
            return _PERIODS[lower[at + 2]], at + 3
        return None
    if mark not in ("/", "per", "a", "an", "each", "every"):
        return None
    at += 1 + (lower[at + 1] == "-" or (mark == "/" and lower[at + 1] == "per"))
    at += lower[at] == "calendar"
    word, explicit = lower[at], mark in ("/", "per")
    if not word.isalpha():
        return None
    found = reading.lexicon.unit(reading, at, any_case=amount.kind != "count" or len(word) == 1)
    by_period = is_money and not (found and found[1] > at + 1)
    if explicit and word in _PERIODS and (by_period or word in ("annum", "yr", "d", "y")):
        return _PERIODS[word], at + 1
    if (found and not reading.touches(found[1])) or (found and found[0] == "second"):
        return found if _may_divide(reading, amount, found, explicit, word) else None
    if word in _FUNCTION or (not explicit and not is_money and word not in ("game", "night")):
        return None
    noun = canonical_noun(word)
    is_open = mark == "per" and (is_money or amount.kind == "count")
    if amount.unit and (is_open or (noun in _RATE_NOUNS and (is_money or amount.kind == "count"))):
        if lower[at + 1] == "share" and is_money:
            return "share", at + 2  # per diluted share
        return noun, at + 1
    return None


def _may_divide(reading: Reading, amount: Amount, found: tuple[str, int], explicit: bool, word: str) -> bool:
    below = resolve(found[0], reading.settings)
    if below.kind == "money" or found[0] == amount.unit:
        return False
    if not explicit:
        # "$5 a pound" and "60 miles an hour", but not "$5 a year ago".
        looks_back = reading.lower[found[1]] in ("ago", "earlier", "later", "before", "after", "prior")
        return len(word) > 2 and not looks_back and (amount.kind == "money" or below.kind == "duration")
    if not amount.unit:
        return below.kind in ("volume", "duration", "area")
    # "5 kg/lb" offers another unit, unlike "5 mg/kg".
    return below.kind != amount.kind or (below.kind in ("mass", "duration", "volume") and word not in ("lb", "lbs"))


def side_after(reading: Reading, amount: Amount) -> None:
    """The letter that names a side: 24"W, 30 cm (H)."""
    at = amount.after
    bracketed = reading.raw[at] == "(" and reading.raw[at + 2] == ")"
    word = reading.lower[at + bracketed]
    if word in ("wx", "hx", "dx", "lx"):
        word = word[0]
    elif reading.raw[at + 1] in ("/", "-", "'", "&") and not reading.gaps[at + 1] and not reading.raw[at + 2].isdigit():
        return  # w/ undershelf, L-shaped
    if word in SIDES:
        amount.attribute, amount.after = SIDES[word], at + 1 + 2 * bracketed
