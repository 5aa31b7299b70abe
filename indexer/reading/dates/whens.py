"""Tells the periods that say when from those that name a thing or date an event."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.dates.period import PARTS, Period
from numseek.indexer.reading.dates.phrases import PREPOSITIONS
from numseek.indexer.reading.dates.rules import LENGTHS, ORDINALS, Phrase
from numseek.indexer.reading.facts.statements import Statement
from numseek.indexer.reading.quantities.reading import Reading

REPORTED, MILESTONES = (wordlists.words("time.txt", section) for section in ("reported", "milestones"))
_WITHIN, _OUTSIDE, _BEFORE_REPORTED = (
    wordlists.words("time.txt", section) for section in ("within a period", "outside a period", "before reported")
)
_COMPARING = wordlists.words("status.txt", "comparing") | {"from", "over", "than"}
_LIKE = wordlists.words("time.txt", "like periods")
_RECORDS = wordlists.words("time.txt", "records")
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
        is_tag = lower[at - (word == "(")] in REPORTED or (word == "(" and follows_value(statement, at))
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


def follows_value(statement: Statement, at: int) -> bool:
    return any(value.after == at and value.unit for value in statement.values)
