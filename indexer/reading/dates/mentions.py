"""Reads days, months and quarters as intervals."""

from collections.abc import Iterator
from operator import attrgetter

from numseek.indexer.reading.dates.rules import Phrase
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.quantity import Mention

# The scanner finds amounts in "9M 2023" and "the six months ended", which are periods all the same.
_SURE_RULES = ("part", "ended", "fiscal year", "relative")
_KIND = attrgetter("kind")


def with_dates(reading: Reading, mentions: list[Mention], phrases: list[Phrase]) -> list[Mention]:
    """The mentions, with each date as exact as it is written, and without the years of citations."""
    if not phrases and "year" not in map(_KIND, mentions):
        return mentions
    replaced: set[int] = set()
    dates = []
    for phrase, inside in periods_among(reading, mentions, phrases):
        if phrase.rule == "year":
            for mention in inside:
                mention.time = phrase.time if len(inside) == 1 else None
        elif not phrase.shift:
            replaced.update(map(id, inside))
            if phrase.period.year:
                dates.append(_date(reading, phrase))
    kept = [
        mention
        for mention in mentions
        if id(mention) not in replaced and not (mention.kind == "year" and _is_cited(reading, mention))
    ]
    return sorted(kept + dates, key=lambda mention: mention.start) if dates else kept


def periods_among(
    reading: Reading, mentions: list[Mention], phrases: list[Phrase]
) -> Iterator[tuple[Phrase, list[Mention]]]:
    """Each period with the mentions inside it, unless they show it to be none: "2000 staff", "in May 20 people"."""
    at = 0
    for phrase in phrases:
        while at < len(mentions) and mentions[at].after <= phrase.first:
            at += 1
        end = at
        while end < len(mentions) and mentions[end].first < phrase.after:
            end += 1
        # The "three" of "the three and nine months ended" is part of the period.
        has_twin = (
            phrase.length
            and at
            and mentions[at - 1].after + 1 == phrase.first
            and reading.lower[phrase.first - 1] == "and"
            and mentions[at - 1].kind == "duration"
        )
        inside = mentions[at - bool(has_twin) : end]
        if phrase.rule == "year":
            is_period = bool(inside) and all(mention.kind == "year" for mention in inside)
        else:
            is_sure = phrase.rule in _SURE_RULES or (
                phrase.rule == "month" and phrase.period.year and phrase.period.day
            )
            is_period = bool(is_sure) or not any(mention.unit for mention in inside)
        if is_period:
            yield phrase, inside


def _date(reading: Reading, phrase: Phrase) -> Mention:
    start, end = phrase.period, phrase.until or phrase.period
    if start.is_year and end.is_year:
        low, high, kind = float(start.year), float(end.year), "year"
    else:
        low, high, kind = start.start, end.end, "date"
    first, after = phrase.dated_at, phrase.after
    time = phrase.time if phrase.until else str(start)
    return Mention(
        low, high, None, kind, reading.start(first), reading.end(after - 1), kind, "year", first, after, time=time
    )


def _is_cited(reading: Reading, year: Mention) -> bool:
    """As in "Smith et al. (1971)", "(Elder, 1988)" and "(Ho and Pal, 2019; Lee 2020)", but not "Alien (1979)"."""
    raw, at = reading.raw, year.first - 1
    mark = raw[at] if raw[at] in (",", "(") else ""
    at -= bool(mark)
    if raw[at - (raw[at] == ".")] == "al":
        return True
    if not (raw[at].istitle() and raw[year.after] in (")", ";", ",", "a", "b")):
        return False
    if mark == "(":
        return raw[at - 1] == "&" and raw[year.after + 1].islower()
    for place in range(at - 1, max(at - 12, -1), -1):
        if raw[place] in ("(", ";"):
            has_coauthor = "and" in raw[place:at] or "&" in raw[place:at]
            return (bool(mark) or has_coauthor) and (raw[place] == "(" or raw[place - 1].isdecimal())
        if not (raw[place].istitle() or raw[place] in ("and", "&", ",", "-", ".", "e", "g", "see", "van", "von", "de")):
            break
    return False
