"""Groups a text's quantities and periods by sentence, and finds the values that others are compared with."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import filterfalse

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.dates.mentions import periods_among
from numseek.indexer.reading.dates.rules import Phrase
from numseek.indexer.reading.quantities.reading import Reading, cues
from numseek.indexer.reading.quantity import DATE_KINDS, Mention

HEDGES = wordlists.words("status.txt", "hedges")
_ABBREVIATIONS = wordlists.words("status.txt", "abbreviations") | cues("months")
_COMPARING = wordlists.words("status.txt", "comparing")
_MARKERS = _COMPARING | {"from"}  # no value is a baseline without one
_RANGING = wordlists.words("status.txt", "ranging")
_RESTATING = {("(",), (",", "or"), ("or",), ("(", "or")}
_MOVES = cues("changes") | cues("moves")
# A longer run of tokens is cut, so that rules may look through a whole statement and the time stays linear.
_LONGEST = 200
_LONGEST_LABEL = 8  # tokens between "compared with" and its value


@dataclass(slots=True)
class Statement:
    """A sentence or a line. `first` and `after` are token positions.

    Attributes:
        values: Its quantities, apart from dates and the numbers inside periods.
        baselines: For the position of each value that another is compared with, the word that says so.
    """

    first: int
    after: int
    opens_paragraph: bool
    values: list[Mention] = field(default_factory=list)
    phrases: list[Phrase] = field(default_factory=list)
    baselines: dict[int, str] = field(default_factory=dict)


def statements(reading: Reading, mentions: list[Mention], phrases: list[Phrase]) -> list[Statement]:
    """The text's statements, in order, as far as its last mention."""
    values = [mention for mention in mentions if mention.kind not in DATE_KINDS]
    periods = list(periods_among(reading, mentions, phrases)) if phrases else []
    if periods:
        in_periods = {id(mention) for _, inside in periods for mention in inside}
        values = [value for value in values if id(value) not in in_periods]
    found, has_markers = [], not _MARKERS.isdisjoint(reading.lower)
    next_value = next_period = 0
    for statement in _split(reading):
        while next_value < len(values) and values[next_value].first < statement.after:
            statement.values.append(values[next_value])
            next_value += 1
        while next_period < len(periods) and periods[next_period][0].first < statement.after:
            statement.phrases.append(periods[next_period][0])
            next_period += 1
        if statement.values and has_markers:
            _find_baselines(reading, statement)
        found.append(statement)
        if next_value == len(values):
            break
    return found


def word_before(reading: Reading, at: int, floor: int) -> int:
    """The position of the word before a token, hedges and articles aside. It is below `floor` if there is none."""
    at -= 1
    while at >= floor and reading.lower[at] in HEDGES:
        at -= 1
    return at


def restates(reading: Reading, value: Mention, previous: Mention) -> bool:
    """Whether a value says the one before in other terms: "€5m ($6m)", "$5m, or 20 cents a share"."""
    between = reading.lower[previous.after : value.first]
    return value.unit != previous.unit and tuple(filterfalse(HEDGES.__contains__, between)) in _RESTATING


def _split(reading: Reading) -> Iterator[Statement]:
    raw, first, opens_paragraph = reading.raw, 0, True
    for at in (*reading.stops, reading.count):
        if raw[at] == "." and not _is_full_stop(reading, at):
            continue
        for start in range(first, at, _LONGEST):
            yield Statement(start, min(start + _LONGEST, at), opens_paragraph)
            opens_paragraph = False
        first, opens_paragraph = at + 1, opens_paragraph or raw[at] == "\n"


def _is_full_stop(reading: Reading, at: int) -> bool:
    word, following = reading.raw[at - 1], reading.raw[at + 1]
    if reading.gaps[at] and reading.lower[at - 1] not in _ABBREVIATIONS:
        return True
    if (
        following[:1].islower()
        or following in (",", "'")
        or (len(word) == 1 and word.isalpha() and reading.gaps[at - 1])
    ):
        return False
    is_initial = len(word) == 1 and reading.raw[at - 2] == "."
    if is_initial or reading.lower[at - 1] in _ABBREVIATIONS:
        return following.istitle() and reading.lower[at + 1] in cues("function")
    return True


def _find_baselines(reading: Reading, statement: Statement) -> None:
    lower, floor, previous = reading.lower, statement.first, None
    for value in statement.values:
        marker = _marker(reading, statement, value, floor)
        if not marker and previous and previous.first in statement.baselines:
            is_listed = lower[word_before(reading, value.first, floor)] in ("and", ",") and not value.change
            if restates(reading, value, previous) or (is_listed and value.kind == previous.kind):
                marker = statement.baselines[previous.first]
        if marker:
            statement.baselines[value.first] = marker
        floor, previous = value.after, value


def _marker(reading: Reading, statement: Statement, value: Mention, floor: int) -> str:
    """The word that makes a value the baseline: "up from $4m", "compared with a net loss of $4m"."""
    lower, nearest = reading.lower, word_before(reading, value.first, floor)
    if lower[nearest] == "from" and not _RANGING.isdisjoint(lower[max(nearest - 4, floor) : nearest]):
        return ""
    follows_like = any(other.kind == value.kind and other.first < value.first for other in statement.values)
    is_afterthought = lower[nearest - 1] == "," and follows_like and bool(statement.phrases)
    if lower[nearest] == "from" and (value.change == "previous" or is_afterthought):
        return "from"
    is_labelled = lower[nearest] in ("of", "s")
    for at in range(nearest, max(nearest - _LONGEST_LABEL, floor - 1), -1):
        word = lower[at]
        if word == "from" and (at == nearest or is_labelled):
            has_moved = not _MOVES.isdisjoint(lower[statement.first : at])
            is_near = at == nearest or lower[at - 1] in _MOVES or at - floor < 4
            return word if has_moved and is_near and value.low == value.high else ""
        if word in _COMPARING and (nearest - at < 2 or is_labelled):
            return word if word != "against" or value is not statement.values[0] else ""
        if word in (",", ";", "and"):
            break
    return ""
