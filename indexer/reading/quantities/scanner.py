"""Finds the numbers in a text and runs the rules on each.

Every rule looks at a bounded number of tokens, and the scan never goes back, so time is linear in the text.
"""

from numseek.indexer.reading.dates import eras
from numseek.indexer.reading.quantities import currencies, durations, implied, measures, names, signs, sizes
from numseek.indexer.reading.quantities.ages import age_after, age_by_context
from numseek.indexer.reading.quantities.counts import read_bare
from numseek.indexer.reading.quantities.joins import elided_unit, join
from numseek.indexer.reading.quantities.lookalikes import skip_lookalike
from numseek.indexer.reading.quantities.number_words import is_mere_article
from numseek.indexer.reading.quantities.numerals import STARTERS, european_thousands, read_number
from numseek.indexer.reading.quantities.rates import rate
from numseek.indexer.reading.quantities.reading import Amount, Doubt, Reading, cues
from numseek.indexer.reading.quantities.scientific import leave_brackets
from numseek.indexer.reading.quantity import Mention

_STARTERS = STARTERS | eras.CENTURY_WORDS
_LARGEST = 1e80
_MARKS_THAT_CARRY_ON = cues("marks that carry on")


def scan(reading: Reading) -> list[Mention]:
    """The points and two-ended ranges in a text, in order. A query is read more leniently, as it has little context."""
    mentions = []
    for amount in _read_all(reading):
        low = amount.value + 0.0  # no negative zero
        high = low if amount.high is None else amount.high
        if not amount.doubt and abs(low) + abs(high) < _LARGEST:
            unit, kind, first, after = amount.unit, amount.kind, amount.first, amount.after
            start, end = reading.start(first), reading.end(after - 1)
            mentions.append(Mention(low, high, unit, kind, start, end, amount.rule, amount.attribute, first, after))
    return mentions


def _read_all(reading: Reading) -> list[Amount]:
    amounts: list[Amount] = []
    free, lower = 0, reading.lower
    for at in sorted(reading.numerals + reading.positions(_STARTERS)):
        word = lower[at]
        if at < free or (word in ("a", "an") and is_mere_article(lower, at)):
            continue
        is_numeral, previous = word not in _STARTERS, amounts[-1] if amounts else None
        has_notation = lower[at + 1] in (":", "s", "'") or lower[at - 1] in ("p", "pt") or word in eras.CENTURY_WORDS
        if has_notation and (amount := _read_notation(reading, at, previous)):
            amounts.append(amount)
            free = amount.after
        elif word in eras.CENTURY_WORDS:
            continue
        elif is_numeral and (after := skip_lookalike(reading, at, amounts)):
            free = after
        elif amount := _read_one(reading, at, free, previous):
            amounts.append(amount)
            free = amount.after
        elif is_numeral:
            free = names.end_of_code(reading, at)
    if len(amounts) > 1:
        amounts = join(reading, amounts)
    _settle(reading, amounts)
    return amounts


def _read_notation(reading: Reading, at: int, previous: Amount | None) -> Amount | None:
    """An amount that is written in a way of its own. The query parser reads a query's decades and centuries."""
    following = reading.lower[at + 1]
    if following == ":":
        return durations.elapsed_time(reading, at)
    if reading.raw[at - 1] in ("P", "PT"):
        return durations.iso_duration(reading, at)
    if reading.query:
        return None
    if reading.lower[at] in eras.CENTURY_WORDS:
        return eras.century(reading, at, previous.after if previous else 0)
    return eras.decade(reading, at, previous) if following in ("s", "'") else None


def _settle(reading: Reading, amounts: list[Amount]) -> None:
    """Runs the rules that need each amount's neighbour to be final."""
    previous = None
    for amount in amounts:
        if previous:
            elided_unit(reading, previous, amount)
            names.next_in_series(reading, previous, amount)
        if amount.kind == "length":
            sizes.side_in_label(reading, amount, previous)
        elif amount.kind != "money":
            measures.below_zero(reading, amount)
            age_by_context(reading, amount, previous)
        if reading.raw[amount.first - 1] in ("±", "-") and not (previous and previous.after == amount.first):
            signs.take_plus_or_minus(reading, amount)
        if previous and previous.after > amount.first:
            amount.doubt = Doubt.LABEL  # the "zero" of "5 below zero"
        if amount.digits < 0:
            signs.drop_bullet(reading, amount)
        elif reading.raw[amount.after] == ")":
            signs.brackets_as_value(reading, amount, previous)
        previous = amount


def _read_one(reading: Reading, at: int, floor: int, previous: Amount | None) -> Amount | None:
    """The amount whose number starts at a token. Tokens before `floor` are taken."""
    amount = read_number(reading, at)
    if not amount:
        return None
    has_currency = currencies.currency_before(reading, amount, floor)
    if reading.lower[amount.first - 1] in signs.MINUS:
        signs.sign_before(reading, amount, floor)
    if reading.raw[amount.after] == ")":
        signs.brackets_before_scale(reading, amount)
    if reading.raw[amount.after] == ")" and previous:
        leave_brackets(reading, previous, amount)
    if has_currency:
        measures.magnitude(reading, amount)
        if names.is_code_like_money(reading, amount):
            return None
        currencies.currency_after(reading, amount)
        european_thousands(reading, amount)
        rate(reading, amount)
        return amount
    if previous and not _continues(reading, previous, amount):
        previous = None
    is_implied = reading.raw[amount.after] in implied.SPELLINGS and implied.spelled_unit(reading, amount)
    if not is_implied:
        measures.magnitude(reading, amount)
        if not implied.read_chart_label(reading, amount) and not previous:
            amount.doubt = names.name_doubt(reading, amount)
    in_word = not reading.gaps[at] and reading.raw[at - 1][-1:].isalnum()
    if in_word:
        is_side = floor < at and sizes.side_before(reading, amount)
        in_word = not (is_side or previous or names.is_dosing_interval(reading, amount))
    if reading.lower[amount.after] in sizes.SIDE_LETTERS and sizes.side_without_unit(reading, amount, previous):
        return amount
    number_end = amount.after
    if is_implied:
        pass
    elif amount.unit or age_after(reading, amount) or measures.unit_after(reading, amount):
        if names.is_letter_of_name(reading, amount, number_end):
            return None
        if not amount.attribute or amount.rule == "age" or amount.kind == "length":
            amount.doubt = Doubt.NONE
        european_thousands(reading, amount)
        if amount.kind == "length":
            sizes.side_after(reading, amount)
        age_after(reading, amount)
    elif not implied.bare_unit(reading, amount):
        read_bare(reading, amount)
        if not amount.unit and not amount.doubt and measures.unit_before(reading, amount):
            amount.attribute = None
    if (in_word and not names.may_follow_letters(reading, amount)) or names.runs_on(reading, amount):
        return None
    if amount.rule != "age":
        rate(reading, amount)
    return amount


def _continues(reading: Reading, previous: Amount, amount: Amount) -> bool:
    """Whether a number carries on from the amount before it: 1h30, 10x20, 5kg-10kg."""
    between = amount.first - previous.after
    is_linked = between == 0 or (between == 1 and reading.lower[previous.after] in _MARKS_THAT_CARRY_ON)
    return is_linked and previous.doubt is not Doubt.LABEL
