"""Reads the currency that stands before a number, and the code or name that may repeat it after."""

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.quantities.number_words import MAGNITUDES
from numseek.indexer.reading.quantities.reading import Amount, Reading, cues

DOUBTFUL_CURRENCIES = cues("doubtful currencies")
# The last token of every currency's spelling: most numbers follow none of them.
_CURRENCY_ENDS = frozenset(
    spelling.rpartition(" ")[2]
    for code, _, any_case, exact in wordlists.rows("currencies.tsv", 4)
    for spelling in f"{code},{any_case},{exact},rupees,euros,ps,=".lower().split(",")
    if spelling
)
_LARGE_SUMS = {*MAGNITUDES, *wordlists.pairs("numbers.txt", "magnitude letters"), "l", "lpa", "-", "to"}
# What £ and ¥ become when text is folded to ASCII.
_TRANSLITERATED = {("PS", ""): "GBP", ("Y", "="): "JPY"}
# Letters that are a currency only before a large sum: "N5 billion".
_INITIALS = {"N": "NGN", "P": "PHP", "Sh": "KES", "Y": "JPY"}
# A code and a magnitude as one word: MEUR, kUSD, SEKm, EURbn.
SCALED_CODES = {
    form.replace("_", code): (code, int(power))
    for code in cues("codes with a magnitude")
    for form, power in wordlists.pairs("numbers.txt", "magnitudes on a code").items()
}
_PLAIN_DOLLARS = cues("plain dollars")
_CURRENCY_WORDS = cues("currency words")
_NEVER_BEFORE_A_SUM = cues("never before a sum")


def currency_before(reading: Reading, amount: Amount, floor: int) -> bool:
    """$5, US$ 5, Rs. 5, EUR5, $-5, $(5). `floor` is the first token that no earlier amount has taken."""
    end = amount.first
    raw = reading.raw
    if raw[end - 1] in _INITIALS and _is_large_sum(reading, amount, floor):
        amount.first -= 1
        reading.set_unit(amount, _INITIALS[raw[end - 1]], rule="money")
        return True
    if raw[end - 1] in SCALED_CODES and end > floor:
        code, amount.power = SCALED_CODES[raw[end - 1]]
        amount.first -= 1
        reading.set_unit(amount, code, rule="money")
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
        folded = _TRANSLITERATED.get((raw[start], raw[start + 1] if start + 1 < end else ""))
        if folded and not reading.gaps[amount.first] and looks_like_money(reading, amount):
            amount.first = start
            reading.set_unit(amount, folded, rule="money")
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
    if word == "INR" and amount.digits < 10 and reading.raw[amount.at][-2:-1] == ".":
        return reading.lower[amount.after] in _LARGE_SUMS or reading.touches(amount.after)  # else, a clotting test
    if word in DOUBTFUL_CURRENCIES or len(word) > 3 or word.lower() in _CURRENCY_WORDS:
        return (word == "CAD" or looks_like_money(reading, amount)) and word not in _NEVER_BEFORE_A_SUM
    return word != "RM" or not reading.gaps[end] or looks_like_money(reading, amount)


def currency_after(reading: Reading, amount: Amount) -> None:
    """The code or name that repeats or narrows a symbol: "$5 CAD", "$76 US", "$2 million dollars"."""
    at = amount.after
    word = reading.raw[at]
    after = at + 1 if word == "US" else at + 4 if reading.raw[at : at + 4] == ["U", ".", "S", "."] else 0
    if after and reading.raw[amount.first] == "$" and not reading.raw[after].istitle() and reading.raw[after] != "$":
        reading.set_unit(amount, "USD", after)
    found = reading.lexicon.spelling(reading, at) if word.isalpha() else None
    if not found or not found[0].isupper() or word in DOUBTFUL_CURRENCIES:
        return
    if reading.raw[found[1]][:1].isdecimal() or reading.raw[found[1] - 1] == "$":
        return
    is_plain_dollar = reading.lower[at] in _PLAIN_DOLLARS
    is_shared_symbol = reading.raw[amount.at - 1] in ("$", "¥")
    reading.set_unit(amount, found[0] if is_shared_symbol and not is_plain_dollar else amount.unit, found[1])


def is_currency(reading: Reading, at: int) -> bool:
    """Whether a currency is spelled at this token."""
    found = reading.lexicon.spelling(reading, at)
    return bool(found and reading.resolve(found[0]).kind == "money")


def looks_like_money(reading: Reading, amount: Amount) -> bool:
    """Whether a number is written as amounts are and as model numbers are not: 1,200, 9.99 or 5 million."""
    following = reading.lower[amount.after]
    has_magnitude = following in MAGNITUDES or (reading.raw[amount.after] == "m" and not reading.gaps[amount.after])
    return amount.form == "grouped" or amount.power > 0 or has_magnitude or reading.raw[amount.at][-3:-2] == "."
