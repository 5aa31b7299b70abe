"""Tells when each quantity holds, from the periods of its own sentence."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.facts.statements import Statement, restates, word_before
from numseek.indexer.reading.quantities.period import PARTS, Period
from numseek.indexer.reading.quantities.period_phrases import LENGTHS, ORDINALS, PREPOSITIONS, Phrase
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.quantity import Mention

REPORTED, MILESTONES = (wordlists.words("time.txt", section) for section in ("reported", "milestones"))
_WITHIN, _OUTSIDE, _BEFORE_REPORTED = (
    wordlists.words("time.txt", section) for section in ("within a period", "outside a period", "before reported")
)
_COMPARING = wordlists.words("status.txt", "comparing") | {"from", "over", "than"}
_CONTRASTS = wordlists.words("status.txt", "contrasts")
_LIKE = wordlists.words("time.txt", "like periods")
_RECORDS = wordlists.words("time.txt", "records")
_FURTHEST = 24  # tokens from a value to a period that ends its clause
_LIST_WORDS = frozenset((",", "and", "the"))


@dataclass(slots=True)
class When:
    """A phrase that says when, or a list of them. `first` includes its preposition.

    Attributes:
        labels: It stands before what it dates, as in "2023 revenue of".
        compares: It is what the sentence's own period is compared with, as in "up 5% from 2019".
    """

    phrases: list[Phrase]
    first: int
    after: int
    labels: bool = False
    compares: bool = False
    since: bool = False


def whens_of(reading: Reading, statement: Statement) -> list[When]:
    """The statement's periods that may date a quantity: no model years, names, due dates or dates of founding."""
    found = (_when(reading, statement, phrases) for phrases in _lists(reading, _with_elided(reading, statement)))
    return [when for when in found if when]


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
            and _value_ending(statement, main[-1].first)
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


def _with_elided(reading: Reading, statement: Statement) -> list[Phrase]:
    """The statement's phrases, and the quarter of "$5m in the first quarter and $6m in the second"."""
    lower, phrases = reading.lower, statement.phrases
    part = next((phrase.period.part for phrase in phrases if lower[phrase.first] in ORDINALS), "")
    if not part.startswith(("Q", "H")):
        return phrases
    elided = [
        Phrase(Period(0, part[0] + ORDINALS[lower[at]]), "part", at, at + 1)
        for at in range(statement.first, statement.after)
        if lower[at] in ORDINALS and lower[at - 1] in ("the", ",") and lower[at + 1] in (",", ".", "and", "")
    ]
    return sorted(
        phrases + [phrase for phrase in elided if phrase.period.part in PARTS], key=lambda phrase: phrase.first
    )


def _lists(reading: Reading, phrases: list[Phrase]) -> Iterator[list[Phrase]]:
    """Runs of periods that end in "and", each completed by the others: "May 31, 2020, 2019 and 2018"."""
    start = 0
    while start < len(phrases):
        end = last = start
        while end + 1 < len(phrases) and not phrases[end + 1].shift:
            link = reading.lower[phrases[end].after : phrases[end + 1].first]
            if not link or not _LIST_WORDS.issuperset(link):
                break
            end += 1
            if "and" in link:
                last = end
                break
        yield _with_both_lengths(reading, _completed(phrases[start : last + 1]))
        start = last + 1


def _completed(phrases: list[Phrase]) -> list[Phrase]:
    for at in range(1, len(phrases)):
        left, right = phrases[at - 1], phrases[at]
        if right.rule == "year" and not right.until:
            phrases[at] = replace(right, period=left.period._replace(year=right.period.year), length=left.length)
        elif right.period.month and not right.length:
            phrases[at] = replace(right, length=left.length)
    year = phrases[-1].period.year
    return [
        phrase if phrase.period.year or phrase.shift else replace(phrase, period=phrase.period._replace(year=year))
        for phrase in phrases
    ]


def _with_both_lengths(reading: Reading, phrases: list[Phrase]) -> list[Phrase]:
    """As in "the three and nine months ended June 30"."""
    at = phrases[0].first - 2 - (reading.lower[phrases[0].first - 2] == "-")
    if phrases[0].length and reading.lower[phrases[0].first - 1] == "and" and reading.lower[at] in LENGTHS:
        return [replace(phrase, first=at, length=LENGTHS[reading.lower[at]]) for phrase in phrases] + phrases
    return phrases


def _when(reading: Reading, statement: Statement, phrases: list[Phrase]) -> When | None:
    lower, head, after = reading.lower, phrases[0], phrases[-1].after
    at = head.first - 1
    while at >= statement.first and (lower[at] in _WITHIN or (lower[at] == "in" and lower[at - 2] in _LIKE)):
        at -= 1  # "the same period in 2022" is one phrase
    lead = lower[at + 1 : head.first]
    word = lower[at] if at >= statement.first else ""
    is_adverbial = word in PREPOSITIONS or "as" in lead
    if word in PREPOSITIONS or word in _COMPARING or word in ("to", "with"):
        at -= 1
    governor = lower[at] if at >= statement.first else ""
    is_record = word == "since" and any(_is_superlative(before) for before in lower[max(at - 2, 0) : at + 1])
    if word in _OUTSIDE or (governor, word) == ("prior", "to") or is_record:
        return None
    if governor in MILESTONES and not _is_passive(reading, statement, at):
        return None
    reported = after
    while lower[reported] in _BEFORE_REPORTED:
        reported += 1
    is_verb = lower[reported] == "costs" and any(value.first == reported + 1 for value in statement.values)
    labels = (lower[reported] in REPORTED and not is_verb) or lower[after] in (":", "'")
    compares = (word in _COMPARING and not head.until) or (word in ("to", "with") and governor in _COMPARING)
    compares |= word == "on" and head.shift < 0  # "up 5% on last year"
    may_be_name = head.rule == "part" and not head.period.year  # "Audi Q3"
    is_plain = (head.rule in ("year", "month", "digits") or may_be_name) and len(phrases) == 1
    if is_plain and not labels:
        names_thing = head.rule == "year" and (
            lead[-1:] in (["the"], ["a"], ["its"], ["our"]) or _is_name(reading, after)
        )
        is_tag = lower[at - (word == "(")] in REPORTED or (word == "(" and _value_ending(statement, at))
        if not (is_tag or ((is_adverbial or compares) and not names_thing)):
            return None
    return When(
        phrases, at + 1, after, labels and not (is_adverbial and lower[after] == ":"), compares, word == "since"
    )


def _is_superlative(word: str) -> bool:
    return word in _RECORDS or (word.endswith("est") and word != "interest")


def _is_name(reading: Reading, at: int) -> bool:
    """Whether capitalised words follow that are no subject, as in "for 2019 Honda Civic owners"."""
    return reading.raw[at].istitle() and reading.lower[at - 2] != "in"


def _is_passive(reading: Reading, statement: Statement, verb: int) -> bool:
    """Whether a value is the verb's subject, as in "500 homes were built in 2020"."""
    return reading.lower[verb - 1] in ("were", "was") and any(0 < verb - value.after < 4 for value in statement.values)


def _value_ending(statement: Statement, at: int) -> bool:
    return any(value.after == at and value.unit for value in statement.values)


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
    if is_baseline and phrase.rule == "year" and base.part and period.year == base.year - 1:
        return str(period._replace(part=base.part))  # "in Q3 2023, against $4m in 2022"
    return phrase.time
