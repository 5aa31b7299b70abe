"""Tells what each date is the date of."""

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.dates.whens import MILESTONES
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.quantity import DATE_KINDS, Mention

EVENTS = MILESTONES | wordlists.words("time.txt", "events")
_NO_EVENTS, _AFTER_EVENT = (wordlists.words("time.txt", section) for section in ("no events", "after an event"))
_BREAKS = frozenset(("", "\n", ".", ";", "!", "?", "and", "but", "while", "which"))
_REACH = 8  # tokens


def read_events(reading: Reading, mentions: list[Mention]) -> None:
    """Sets the event of each year and date."""
    previous = None
    for mention in mentions:
        if mention.kind in DATE_KINDS:
            floor = previous.after if previous else 0
            if previous and previous.event and reading.lower[floor : mention.first] in (["and"], [","], ["and", "in"]):
                mention.event = previous.event
            elif mention.event is None:
                mention.event = _before(reading, mention, floor) or _after(reading, mention)
            if mention.event:
                mention.later_rules += ("event",)
            previous = mention


def _before(reading: Reading, date: Mention, floor: int) -> str | None:
    """As in "built in 1998", "Release date: 5 May 2020" and "founded by two brothers in 1998"."""
    lower, at = reading.lower, date.first - 1
    floor = max(floor, date.first - _REACH)
    while at >= floor and lower[at] in _AFTER_EVENT and (lower[at] != "." or len(lower[at - 1]) < 3):
        at -= 1
    if at < floor:
        return None
    is_linked = at < date.first - 1 and lower[at + 1] not in (",", "the", "(")
    if lower[at] in EVENTS or (is_linked and _is_participle(lower[at])):
        return lower[at]
    if lower[date.first - 1] in ("in", "on"):
        for word in reversed(lower[floor : at + 1]):
            if word in MILESTONES and word.endswith(("ed", "t", "n")):
                return word
            if word in _BREAKS:
                break
    return None


def _after(reading: Reading, date: Mention) -> str | None:
    """As in "the 2019 renovation" and "In 1998 the house was built"."""
    lower = reading.lower
    following = lower[date.after + (lower[date.after] == "-")]
    if following in EVENTS and lower[date.first - 1] not in ("in", "on", ":"):
        return following if not reading.gaps[date.after] or lower[date.first - 1] in ("a", "the", "its") else None
    if reading.raw[date.first - 1] in ("In", "On"):
        for word in lower[date.after : date.after + _REACH]:
            if word in MILESTONES:
                return word
            if word in _BREAKS or word[0].isdecimal():
                break
    return None


def _is_participle(word: str) -> bool:
    return word.endswith("ed") and len(word) > 4 and word not in _NO_EVENTS
