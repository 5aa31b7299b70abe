"""Finds the numbers in a text and runs the rules on each.

Every rule looks at a bounded number of tokens, and the scan never goes back, so time is linear in the text.
"""

import re
from collections.abc import Iterator

from numseek.indexer.quantities import measures
from numseek.indexer.quantities.ages import age_after, age_by_context
from numseek.indexer.quantities.counts import name_doubt, read_bare
from numseek.indexer.quantities.joins import join, name_sides
from numseek.indexer.quantities.lookalikes import is_street_number, skip_lookalike, without_links
from numseek.indexer.quantities.markup import Plain
from numseek.indexer.quantities.nouns import SHORT_NOUNS
from numseek.indexer.quantities.numerals import STARTERS, read_number
from numseek.indexer.quantities.quantity import Mention
from numseek.indexer.quantities.reading import Amount, Doubt, Reading
from numseek.indexer.settings import DEFAULT_SETTINGS, Settings

_BLOCK = 50_000
_BREAKS = (re.compile(r"(?s).*\n"), re.compile(r"(?s).*[a-z]{4}\. "), re.compile(r"(?s).* "))
_NEVER_NEGATIVE = frozenset(("area", "volume", "data size", "duration"))
_LARGEST = 1e80


def scan(text: str, settings: Settings = DEFAULT_SETTINGS, *, query: bool = False) -> list[Mention]:
    """The points and two-ended ranges in a text, in order. A query is read more leniently, as it has little context."""
    mentions = []
    for offset, block in _blocks(text):
        plain = Plain(block) if "<" in block or "&" in block else None
        reading = Reading(without_links(plain.text if plain else block), settings, query)
        for amount in _read_all(reading):
            low = amount.value + 0.0  # no negative zero
            high = low if amount.high is None else amount.high
            if amount.doubt or not abs(low) + abs(high) < _LARGEST:
                continue
            span = reading.start(amount.first), reading.end(amount.after - 1)
            start, end = plain.span(*span) if plain else span
            mentions.append(
                Mention(
                    low, high, amount.unit, amount.kind, offset + start, offset + end, amount.rule, amount.attribute
                )
            )
    return mentions


def _blocks(text: str) -> Iterator[tuple[int, str]]:
    """A long text in pieces, so that its tokens take little memory. They part at a line's or sentence's end."""
    start = 0
    while len(text) - start > _BLOCK:
        matches = (pattern.match(text, start + _BLOCK // 2, start + _BLOCK) for pattern in _BREAKS)
        end = next((match.end() for match in matches if match), start + _BLOCK)
        yield start, text[start:end]
        start = end
    yield start, text[start:]


def _read_all(reading: Reading) -> list[Amount]:
    amounts: list[Amount] = []
    free = 0
    for at in [at for at, token in enumerate(reading.lower) if token in STARTERS or token[-1:].isdecimal()]:
        if at < free:
            continue
        is_numeral = reading.lower[at] not in STARTERS
        if is_numeral and (after := skip_lookalike(reading, at, amounts)):
            free = after
        elif amount := _read_one(reading, at, free, amounts[-1] if amounts else None):
            amounts.append(amount)
            free = amount.after
        elif is_numeral:
            free = _end_of_code(reading, at)
    if len(amounts) > 1:
        amounts = join(reading, amounts)
        name_sides(reading, amounts)
    for amount in amounts:
        age_by_context(reading, amount)
        _drop_bullet(reading, amount)
    return amounts


def _read_one(reading: Reading, at: int, floor: int, previous: Amount | None) -> Amount | None:
    amount = read_number(reading, at)
    if not amount:
        return None
    has_currency = measures.currency_before(reading, amount, floor)
    measures.sign_before(reading, amount, floor)
    measures.magnitude(reading, amount)
    if has_currency:
        measures.currency_after(reading, amount)
        _european_thousands(reading, amount)
        measures.rate(reading, amount)
        return amount
    follows_amount = previous is not None and _continues(reading, previous, amount)
    amount.doubt = Doubt.NONE if follows_amount else name_doubt(reading, amount)
    in_word = not follows_amount and not reading.gaps[at] and reading.raw[at - 1][-1:].isalnum()
    if in_word and reading.lower[at - 1] in measures.SIDES and not reading.touches(at - 1):
        in_word, amount.attribute, amount.doubt = False, measures.SIDES[reading.lower[at - 1]], Doubt.SOME
    number_end = amount.after
    if _side_without_unit(reading, amount, follows_amount):
        return amount
    if amount.unit or age_after(reading, amount) or measures.unit_after(reading, amount):
        if _is_letter_of_name(reading, amount, number_end, in_word):
            return None
        amount.doubt = Doubt.NONE
        _european_thousands(reading, amount)
        if amount.kind == "length":
            measures.side_after(reading, amount)
        if not age_after(reading, amount):
            measures.rate(reading, amount)
    else:
        read_bare(reading, amount)
        if in_word and not (amount.kind == "year" and reading.lower[at - 1] in ("fy", "cy")):
            if not amount.unit or len(reading.raw[at - 1]) < 4:
                return None
        if amount.kind != "year":
            measures.rate(reading, amount)
    return None if _runs_on(reading, amount) else amount


def _continues(reading: Reading, previous: Amount, amount: Amount) -> bool:
    """Whether a number carries on from the amount before it: 1h30, 10x20, 5kg-10kg."""
    between = amount.first - previous.after
    is_linked = between == 0 or (between == 1 and reading.lower[previous.after] in ("x", "-", "to"))
    return is_linked and previous.doubt is not Doubt.LABEL


def _side_without_unit(reading: Reading, amount: Amount, follows_amount: bool) -> bool:
    """The letters of "24W x 36L" name sides, not watts and litres."""
    at = amount.after
    if reading.lower[at] not in measures.SIDES or amount.power:
        return False
    leads = reading.lower[at + 1] in ("x", "×") and reading.lower[at + 3] in measures.SIDES
    follows = follows_amount and reading.lower[amount.first - 1] == "x" and reading.lower[at - 3] in measures.SIDES
    if leads or follows:
        amount.attribute, amount.after, amount.doubt = measures.SIDES[reading.lower[at]], at + 1, Doubt.NONE
    return leads or follows


def _is_letter_of_name(reading: Reading, amount: Amount, number_end: int, in_word: bool) -> bool:
    """Whether a short unit is rather the end of a name or an address: "Apt 4C", "A715-42G", "120 W Main St"."""
    spelling = reading.raw[amount.after - 1]
    if in_word:
        return len(reading.raw[amount.at - 1]) < 4 or len(spelling) < 2 or not reading.raw[amount.at - 1][-1].islower()
    if amount.after - number_end > 1 or not spelling.isalpha() or amount.form != "integer":
        return False
    if len(spelling) > 1:
        is_event = spelling.istitle() and len(spelling) > 2 and 1900 < amount.digits < 2060 and amount.digits % 50 != 0
        return is_event and not spelling.endswith("s")  # "the 2018 Cup"
    if amount.doubt is Doubt.LABEL or (spelling.isupper() and is_street_number(reading, amount)):
        return True
    return bool(amount.doubt) and spelling in "CFHNMdst" and not reading.gaps[number_end] and amount.digits < 20


def _runs_on(reading: Reading, amount: Amount) -> bool:
    """Whether more of a code follows without a space: 4602AD, 6B24G, 16-B0352."""
    at = amount.after
    raw, lower = reading.raw, reading.lower
    if reading.gaps[at]:
        return False
    if raw[at] == "-" and raw[at + 1].isalpha() and not reading.gaps[at + 1] and amount.rule == "number":
        return raw[at + 1].isupper() or (reading.touches(at + 2) and lower[at + 1] != "to")
    if raw[at] in ("_", "@") or (raw[at] == "'" and lower[at + 1] == "s" and not amount.unit):
        return not amount.unit
    if not raw[at][:1].isalnum() or lower[at] in ("x", "to") or not raw[at - 1][-1].isalnum():
        return False
    if raw[at].isalpha():
        return not (raw[at].istitle() and len(raw[at]) > 2 and (amount.unit or amount.kind == "year"))
    is_compound = amount.kind in ("duration", "length", "mass") and raw[at - 1].islower()
    return not (is_compound or lower[at - 1] in SHORT_NOUNS or len(raw[at - 1]) > 2 or amount.attribute)


def _end_of_code(reading: Reading, at: int) -> int:
    """The position after the run of letters, digits and hyphens that a refused numeral stands in."""
    at += 1
    while not reading.gaps[at] and (reading.raw[at][0].isalnum() or reading.raw[at] in "-_"):
        if reading.raw[at] == "-" and reading.lexicon.unit(reading, at + 2) and len(reading.raw[at + 2]) > 1:
            break
        at += 1
    return at


def _european_thousands(reading: Reading, amount: Amount) -> None:
    """€1.200 and "120.000 km" are thousands in any locale: nobody pads such amounts to three decimals."""
    numeral = reading.raw[amount.at]
    if amount.form == "decimal" and numeral[-4:-3] == "." and numeral[0] not in "0." and not amount.power:
        if (amount.unit == "EUR" and numeral[-1] == "0") or (amount.unit == "kilometer" and numeral.endswith("000")):
            amount.digits = float(round(amount.digits * 1000))


def _drop_bullet(reading: Reading, amount: Amount) -> None:
    """The dash of "-2 bedrooms" or "Flat -850 sq ft" is no sign."""
    if amount.digits < 0 and reading.raw[amount.first] == "-":
        starts_item = reading.raw[amount.first - 1] == "\n" and amount.kind in ("length", "mass", "money")
        counts = amount.rule == "count" and amount.unit != "point"
        if starts_item or counts or amount.kind in _NEVER_NEGATIVE or amount.kind == "year":
            amount.digits, amount.first = -amount.digits, amount.first + 1
            if amount.high is not None and amount.high < amount.digits:
                amount.digits, amount.high = sorted((abs(amount.high), amount.digits))
