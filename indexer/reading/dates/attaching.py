"""Tells when each quantity holds, from the periods of its own sentence."""

from itertools import zip_longest

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.dates.period import Period
from numseek.indexer.reading.dates.rules import Phrase
from numseek.indexer.reading.dates.whens import When, follows_value
from numseek.indexer.reading.facts.statements import Statement, restates, word_before
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.quantity import Mention

_CONTRASTS = wordlists.words("status.txt", "contrasts")
_FURTHEST = 24  # tokens from a value to a period that ends its clause


def attach(reading: Reading, statement: Statement, whens: list[When]) -> dict[int, tuple[Phrase, When] | None]:
    """The phrase that dates each value, by its position. None marks a value whose time the sentence leaves in doubt."""
    dated: dict[int, tuple[Phrase, When] | None] = {}
    own = [when for when in whens if len(when.phrases) == 1 and _attach_beside(reading, statement, when, dated)]
    lists = [when for when in whens if len(when.phrases) > 1]
    if lists:
        _attach_lists(reading, statement, lists, dated)
    main = [when for when in own if not when.compares]
    if len(main) > 1:
        # "$3m in 2021 and $4m in 2022, while profit was $1m and $2m" lists its periods too.
        run = _runs(reading, [value for value in statement.values if value.first not in dated])[-1:]
        if (
            run
            and len(run[0]) == len(main)
            and run[0][0].first > main[-1].first
            and follows_value(statement, main[-1].first)
        ):
            dated.update((value.first, (when.phrases[0], when)) for value, when in zip(run[0], main, strict=True))
    for at, value in enumerate(statement.values):
        if value.first in dated:
            continue
        if at and restates(reading, value, previous := statement.values[at - 1]) and previous.first in dated:
            dated[value.first] = dated[previous.first]
        elif value.first in statement.baselines:
            compared = [when for when in own if when.compares and when.first > value.first]
            dated[value.first] = (compared[0].phrases[0], compared[0]) if compared else None
        elif when := _governing(reading, statement, value, main):
            dated[value.first] = when.phrases[0], when
        elif lists or main:
            dated[value.first] = None
    return dated


def _attach_beside(
    reading: Reading, statement: Statement, when: When, dated: dict[int, tuple[Phrase, When] | None]
) -> bool:
    """Gives a period to the value that it stands beside. Returns whether it may date others too."""
    lower, values = reading.lower, statement.values
    count = sum(value.first < when.first for value in values)
    following = values[count] if count < len(values) else None
    while count > 1 and restates(reading, values[count - 1], values[count - 2]):
        count -= 1
    preceding = values[count - 1] if count else None
    is_bracketed = lower[when.first - 1] == "(" and lower[when.after] == ":"
    if following and (when.labels or when.compares):
        between = lower[when.after : following.first]
        if len(between) < 6 and not {",", "to", "and", ")"} & set(between) and (when.labels or "of" in between):
            when.compares |= is_bracketed or following.first in statement.baselines
            if when.compares:
                statement.baselines.setdefault(following.first, "compared")
            dated[following.first] = when.phrases[0], when
            return True
    if when.compares:
        return False
    if preceding and preceding.first not in dated and not _opens_clause(reading, statement, when):
        between = lower[preceding.after : when.first]
        if _CONTRASTS.isdisjoint(between):
            when.compares = preceding.first in statement.baselines
            dated[preceding.first] = when.phrases[0], when
    return True


def _opens_clause(reading: Reading, statement: Statement, when: When) -> bool:
    """Whether a period looks forward, as in "and in 2019 it was $4m"."""
    word = reading.lower[when.first - 1]
    is_followed = any(value.first >= when.after for value in statement.values)
    if word == "," and reading.lower[when.after] in (",", "from", "compared", "versus", "and"):
        return False  # the comma closes an aside: "$5m, or 3% of sales, in 2020, up from"
    return when.first <= statement.first or (is_followed and (word in (",", "and") or word in _CONTRASTS))


def _governing(reading: Reading, statement: Statement, value: Mention, whens: list[When]) -> When | None:
    """The period of a value that has none beside it: the one that leads its clause, or else the one that ends it."""
    lower = reading.lower
    before = next((when for when in reversed(whens) if when.first < value.first), None)
    after = next((when for when in whens if when.first > value.first), None)
    if after and (_opens_clause(reading, statement, after) or after.labels):
        after = None
    if after and (after.first - value.after > _FURTHEST or not _CONTRASTS.isdisjoint(lower[value.after : after.first])):
        after = None
    if not (before and after):
        return before or after
    between = lower[value.after : after.first]
    is_apart = any(word in ("and", ",") and between[at + 1 : at + 2] != ["or"] for at, word in enumerate(between[:-1]))
    leads = not any(other.first < before.first for other in statement.values) or _opens_clause(
        reading, statement, before
    )
    follows_on = "and" not in lower[before.after : value.first] and _CONTRASTS.isdisjoint(
        lower[before.after : value.first]
    )
    return before if is_apart and (leads or follows_on) else after


def _attach_lists(
    reading: Reading, statement: Statement, lists: list[When], dated: dict[int, tuple[Phrase, When] | None]
) -> None:
    """Pairs values with listed periods in order, as "respectively" asks, whether or not the word is there."""
    by_unit: dict[str | None, list[Mention]] = {}
    for value, following in zip_longest(statement.values, statement.values[1:]):
        unit = value.unit if value.kind != "count" else None
        if following and following.first == value.after + 1 and (following.unit or "").startswith(f"{unit} /"):
            unit = following.unit  # "$0.45 and $0.86 per share"
        if value.first not in dated:
            by_unit.setdefault(unit, []).append(value)
    for values in by_unit.values():
        runs = _runs(reading, values)
        if all(len(run) == 1 for run in runs):
            runs = [values]  # "a gain of $5m and a loss of $3m"
        for run in runs:
            fitting = [when for when in lists if len(run) % len(when.phrases) == 0]
            if fitting:
                when = _nearest(statement, run, fitting)
                for at, value in enumerate(run):
                    dated[value.first] = when.phrases[at % len(when.phrases)], when
            elif any(when.first == run[-1].after for when in lists):
                dated[run[-1].first] = None


def _runs(reading: Reading, values: list[Mention]) -> list[list[Mention]]:
    """The lists among values: each goes on while a comma or "and" leads to the next."""
    runs: list[list[Mention]] = []
    for value in values:
        if runs and reading.lower[word_before(reading, value.first, 0)] in (",", "and"):
            runs[-1].append(value)
        else:
            runs.append([value])
    return runs


def _nearest(statement: Statement, run: list[Mention], lists: list[When]) -> When:
    """A sentence puts all its lists of periods before their values, or all after."""
    before = [when for when in lists if when.first < run[0].first]
    leads = lists[0].first < statement.values[0].first
    return before[-1] if before and (leads or len(before) == len(lists)) else lists[len(before)]


def resolved(phrase: Phrase, base: Period | None, *, is_baseline: bool) -> str | None:
    """A phrase's time, with what it leaves unsaid taken from the period spoken of."""
    if phrase.shift:
        return str(base.shifted(phrase.shift) or "") or None if base else None
    period = phrase.named
    if phrase.until or not base:
        return phrase.time
    if not period.year and base.year:
        is_last_year = is_baseline and not base.is_year and period.months[0] > base.months[1]
        return str(period._replace(year=base.year - is_last_year))
    if is_baseline and phrase.rule == "year" and base.part and base.year in (0, period.year + 1):
        return str(period._replace(part=base.part))  # "in Q3 2023, against $4m in 2022"
    return phrase.time
