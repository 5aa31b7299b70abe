"""Reads what stands around a number: its sign, currency, magnitude and unit."""

from numseek.indexer.quantities import senses, tables
from numseek.indexer.quantities.number_words import MAGNITUDES, spelled_part
from numseek.indexer.quantities.reading import Amount, Reading, cues, tidy
from numseek.indexer.quantities.units import read_unit

_DOUBTFUL_CURRENCIES = cues("doubtful currencies")
_BEFORE_SIGN = frozenset("([:=~≈<>≤≥/,")
_AFTER_OR = frozenset(("more", "greater", "higher", "above", "over", "less", "fewer", "lower", "below", "under", "so"))
# The last token of every currency's spelling: most numbers follow none of them.
_CURRENCY_ENDS = frozenset(
    spelling.rpartition(" ")[2]
    for code, _, any_case, exact in tables.rows("currencies.tsv", 4)
    for spelling in f"{code},{any_case},{exact},rupees,euros,ps,=".lower().split(",")
    if spelling
)
_SCALED_CODES = frozenset(("EUR", "USD", "SEK", "NOK", "DKK", "CHF", "GBP"))
# What £ and ¥ become when text is folded to ASCII.
_TRANSLITERATED = {("PS", ""): "GBP", ("Y", "="): "JPY"}
# Letters that are a currency only before a large sum: "N5 billion".
_INITIALS = {"N": "NGN", "P": "PHP", "Sh": "KES", "Y": "JPY"}
_SMALL_PARTS = {word: int(power) for word, power in tables.pairs("numbers.txt", "small parts").items()}
_BEFORE_UNIT = cues("before a unit")
_RUPEES = ("INR", "PKR", "NPR", "LKR", "BDT")


def currency_before(reading: Reading, amount: Amount, floor: int) -> bool:
    """$5, US$ 5, Rs. 5, EUR5, $-5, $(5). `floor` is the first token that no earlier amount has taken."""
    end = amount.first
    raw = reading.raw
    if raw[end - 1] in _INITIALS and _is_large_sum(reading, amount, floor):
        amount.first -= 1
        reading.set_unit(amount, _INITIALS[raw[end - 1]], rule="money")
        return True
    if raw[end - 1] in ("-", "(", ".") and (raw[end - 1] == "." or not reading.gaps[end]):
        end -= 1
    if (
        reading.lower[end - 1] not in _CURRENCY_ENDS
        or (raw[end - 1].islower() and len(raw[end - 1]) > 3)
        or amount.form == "vague"
    ):
        return False
    for start in range(max(end - 2, floor), end):
        code = _TRANSLITERATED.get((raw[start], raw[start + 1] if start + 1 < end else ""))
        if code and not reading.gaps[amount.first] and senses.looks_like_money(reading, amount):
            amount.first = start
            reading.set_unit(amount, code, rule="money")
            return True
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


def _is_large_sum(reading: Reading, amount: Amount, floor: int) -> bool:
    stands_alone = amount.first > floor and reading.touches(amount.first) and not reading.touches(amount.first - 1)
    return stands_alone and (amount.form == "grouped" or reading.lower[amount.after] in MAGNITUDES)


def _is_prefix(reading: Reading, amount: Amount, start: int, end: int, unit: str) -> bool:
    word = reading.raw[start]
    if not unit.isupper() or unit in reading.lexicon.own:
        return False
    if end - start == 2:
        # "a $5 note" is not in Australian dollars, nor "gave us $5" in American ones.
        touching = not reading.gaps[start + 1] and not reading.touches(start) and reading.raw[start - 1] != "'"
        follows_word = reading.raw[start - 1].islower() or reading.raw[start - 1] == "("  # not "Series A $5M"
        return touching or (word.isupper() and (len(word) > 1 or follows_word)) or word == "$"
    if not word.isalpha():
        return True
    if reading.touches(start) or amount.form == "words":
        return False
    if word in _DOUBTFUL_CURRENCIES or len(word) > 3 or word.lower() in ("yen", "lei", "nis", "cad"):
        return (word == "CAD" or senses.looks_like_money(reading, amount)) and word not in ("TOP", "ALL", "won")
    return word != "RM" or not reading.gaps[end] or senses.looks_like_money(reading, amount)


def sign_before(reading: Reading, amount: Amount, floor: int) -> None:
    """-5 and "minus 5", but not the dash of "5 -10 kg" or "Tent - 5 kg"."""
    at = amount.first - 1
    mark = reading.lower[at]
    if at < floor:
        return
    if mark == "-" and reading.lower[at - 1] == "minus" and at > floor:
        at -= 1
    elif mark == "-":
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
    if amount.form == "vague":
        return
    if word == ")" and lower[amount.first - 1] == "(" and (lower[at + 1] in MAGNITUDES or lower[at + 1] == "%"):
        # A loss, as accounts write it: "($4.5) million".
        amount.digits, amount.first, amount.after = -amount.digits, amount.first - 1, at + 1
        at, word = at + 1, lower[at + 1]
    if word == "dozen":
        amount.digits, amount.after, amount.form = amount.digits * 12, at + 1, "words"
    elif word in MAGNITUDES:
        amount.power, amount.after = MAGNITUDES[word], at + 1
        if len(word) <= 3 and lower[at + 1] == "." and not amount.unit and lower[at + 2] in ("€", "eur", "euro", "chf"):
            amount.after += 1  # 1,2 Mio. €
        elif MAGNITUDES.get(lower[at + 1], 0) > amount.power:
            amount.power, amount.after = amount.power + MAGNITUDES[lower[at + 1]], at + 2
        elif amount.form == "words" and (part := spelled_part(reading, amount.after)):
            amount.digits, amount.after = amount.digits + part[0], part[1]  # "a million and a half"
    elif word in _SMALL_PARTS and lower[at + 1] == "of":
        amount.digits, amount.after = tidy(amount.digits / 10 ** _SMALL_PARTS[word]), at + 1
    elif word == "lpa" or (word == "l" and amount.unit in _RUPEES):
        amount.power = 5
        reading.set_unit(amount, f"{amount.unit or 'INR'} / year" if word == "lpa" else amount.unit, at + 1, "money")
    elif len(word) == 4 and word[0] in "kmb" and reading.raw[at][1:] in _SCALED_CODES:
        amount.power = senses.MAGNITUDE_LETTERS[word[0]]
        reading.set_unit(amount, reading.raw[at][1:], at + 1, "money")  # 500 MEUR
    elif (
        word in senses.MAGNITUDE_LETTERS
        and at == amount.after
        and amount.rule != "scientific"
        and amount.form != "words"
    ):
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
    if lower[at] in (",", ".") and lower[at + 1] == "-" and not reading.gaps[at + 1] and lower[at + 2] == "€":
        return at + 2  # 49,- €
    at += lower[at] == "-" and (not reading.gaps[at] or bool(reading.gaps[at + 1]))
    if lower[at] == ")" and lower[amount.first - 1] == "(" and amount.is_plain_integer and amount.digits < 1000:
        return at + (amount.digits > 1 and lower[at + 1] not in ("in", "a"))  # "(4) burners"
    if lower[at] in ("+", "plus", "odd", "ish"):
        at += 1
    elif lower[at] == "or" and lower[at + 1] in _AFTER_OR:
        at += 2
    else:
        return at
    return at + (lower[at] == "-" and not reading.gaps[at])


def unit_after(reading: Reading, amount: Amount) -> bool:
    """5 kg, 5-kg, 5+ years, 12M USD, "3/4 of an inch", "millions of euros"."""
    at = skip_infix(reading, amount)
    lexicon, lower = reading.lexicon, reading.lower
    if lower[at] == "of" and amount.digits < 1 and lower[at + 1] in ("a", "an") and len(lower[at + 2]) > 1:
        at += 2
    elif lower[at] in _BEFORE_UNIT and lower[at + 1] == "mpg":
        amount.attribute, at = lower[at], at + 1
    found = lexicon.unit(reading, at, reading.query)
    if not found:
        if unit := senses.unlisted_unit(reading, amount, at):
            reading.set_unit(amount, unit, at + 1, "measure")
        return bool(unit)
    spelled, after = found
    is_letter = after == at + 1 and len(lower[at]) == 1 and lower[at].isalpha()
    if is_letter and (amount.form in ("words", "vague") or lower[at - 1] == ")" or _is_aperture(reading, amount)):
        return False
    if (
        is_letter
        and lower[at - 1] == "-"
        and reading.raw[at] not in "VWL"
        and (reading.gaps[at] or lower[at] != reading.raw[at])
    ):
        return False  # the letter of "10-K" or "5 - A view"
    unit = senses.settle(reading, amount, at, after, spelled)
    if not unit:
        return False
    if unit.isupper() and reading.raw[after][:1].isdecimal() and _belongs_to_next(reading, amount, at, after):
        return False
    if reading.gaps[at] and _is_inverse(reading, after) and unit in ("second", "minute", "hour", "centimeter"):
        unit, after = f"count / {unit}", after + 2
    reading.set_unit(amount, unit, after)
    amount.rule = "money" if amount.kind == "money" else "measure"
    part = spelled_part(reading, after) if lower[after] in ("and", "-") else None
    if part and not lexicon.unit(reading, part[1]):
        amount.digits, amount.after = amount.digits + part[0], part[1]
    return True


def _is_aperture(reading: Reading, amount: Amount) -> bool:
    """The letter of "f/2.8L" names a lens."""
    return reading.lower[amount.first - 1] == "/" and reading.lower[amount.first - 2] == "f"


def _is_inverse(reading: Reading, at: int) -> bool:
    """The power in "40 s-1", but not the range "30 s-1 min"."""
    is_power = reading.raw[at] in ("-", "⁻") and reading.raw[at + 1] in ("1", "¹") and not reading.gaps[at]
    return is_power and not reading.gaps[at + 1] and not reading.lexicon.unit(reading, at + 2)


def _belongs_to_next(reading: Reading, amount: Amount, at: int, after: int) -> bool:
    """Whether a currency between two numbers goes with the second: "three $ 40 vouchers", but not "900 € 3 rooms"."""
    has_cents = reading.raw[at] == "€" and len(reading.raw[after]) == 2  # 12€50
    if not reading.gaps[at] and (reading.gaps[after] or has_cents):
        return False
    if not reading.gaps[after] or amount.form == "words":
        return not reading.raw[at].islower()
    return reading.raw[at] in ("$", "£", "US", "Rs")


def currency_after(reading: Reading, amount: Amount) -> None:
    """The code or name that repeats or narrows a symbol: "$5 CAD", "$76 US", "$2 million dollars"."""
    at = amount.after
    word = reading.raw[at]
    after = at + 1 if word == "US" else at + 4 if reading.raw[at : at + 4] == ["U", ".", "S", "."] else 0
    if after and reading.raw[amount.first] == "$" and not reading.raw[after].istitle() and reading.raw[after] != "$":
        reading.set_unit(amount, "USD", after)
    found = reading.lexicon.spelling(reading, at) if word.isalpha() else None
    if not found or not found[0].isupper() or word in _DOUBTFUL_CURRENCIES:
        return
    if reading.raw[found[1]][:1].isdecimal() or reading.raw[found[1] - 1] == "$":
        return
    is_plain_dollar = reading.lower[at] in ("dollar", "dollars", "bucks")
    is_shared_symbol = reading.raw[amount.at - 1] in ("$", "¥")
    reading.set_unit(amount, found[0] if is_shared_symbol and not is_plain_dollar else amount.unit, found[1])


def below_zero(reading: Reading, amount: Amount) -> None:
    """As in "5 degrees below zero". Without a scale, it is the locale's."""
    at = amount.after
    if (
        reading.lower[at] == "below"
        and reading.lower[at + 1] == "zero"
        and amount.kind in ("count", "angle", "temperature")
    ):
        amount.digits, amount.high = (-amount.digits, None) if amount.high is None else (-amount.high, -amount.digits)
        reading.set_unit(amount, amount.unit if amount.kind == "temperature" else senses.local_degree(reading), at + 2)


def unit_before(reading: Reading, amount: Amount) -> bool:
    """The unit in a label: "Weight (kg): 70"."""
    close = amount.first - 1 - (reading.raw[amount.first - 1] in (":", "="))
    if reading.raw[close] not in (")", "]") or reading.touches(amount.after):
        return False
    for start in range(close - 1, max(close - 6, 1), -1):
        if reading.raw[start - 1] in ("(", "["):
            inside = reading.text[reading.start(start) : reading.end(close - 1)]
            unit = read_unit(inside, reading.settings) if len(inside) > 1 or inside in "m%$£€" else None
            if unit and reading.raw[start - 2].isalpha():
                reading.set_unit(amount, unit, rule="measure")
            break
    return amount.unit is not None
