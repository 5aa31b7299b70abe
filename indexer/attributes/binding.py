"""Binds each number in a text to the words that say what it measures.

Each number is offered the phrase before it and the phrase after it, and takes the one that is tied to it more
surely. Numbers that stand together, as in a conversion or a list, then share what they have found.
"""

import re
from dataclasses import dataclass

from numseek.indexer.attributes.phrases import NOTHING, Phrase, Tie, phrase_after, phrase_before
from numseek.indexer.attributes.tokens import Part, Token, tokenize
from numseek.indexer.quantities.quantity import Mention

# Nothing farther from a number is read, which keeps the time linear.
_REACH_BEFORE, _REACH_AFTER = 130, 70
_MOST_WORDS = 4
_LONGEST_LIST = 8

_AXES = {"w": "width", "h": "height", "d": "depth", "l": "length"}
_AXIS = r"(?:[WHDL]|width|height|depth|length)"
_AXIS_ORDER = re.compile(rf"\b({_AXIS}) ?[x×*] ?({_AXIS})(?: ?[x×*] ?({_AXIS}))?\b", re.IGNORECASE)
_CONNECTORS = frozenset({"or", "and", "to", ",", "-", "–", "(", ")", "/", "x", "×", "by", "vs", "versus"})
_ARTICLES = frozenset({"a", "an", "the", "its", "their", "his", "her", "this"})


@dataclass(slots=True)
class _Reading:
    """A number, the unclaimed tokens before it, and what has been found for it."""

    mention: Mention
    gap: list[Token]
    words: list[str]
    tie: Tie = Tie.NONE
    from_before: bool = False
    change: str = ""


def bind(text: str, mentions: list[Mention]) -> None:
    """Sets the attribute of each mention, which must be in the order of the text."""
    measured = [mention for mention in mentions if mention.kind != "year"]
    if not measured:
        return
    readings: list[_Reading] = []
    gap = _tokens_before(text, 0, measured[0].start)
    for index, mention in enumerate(measured):
        is_last = index + 1 == len(measured)
        limit = len(text) if is_last else measured[index + 1].start
        adjoins = not is_last and limit - mention.end <= _REACH_BEFORE
        following = tokenize(text[mention.end : limit if adjoins else min(limit, mention.end + _REACH_AFTER)])
        reading, used = _read(mention, gap, following, adjoins, readings[-1] if readings else None)
        readings.append(reading)
        if not is_last:
            gap = following[used:] if adjoins else _tokens_before(text, mention.end, limit)
    if len(readings) > 1:
        for group in _lists(readings):
            _share(text, group)
    for reading in readings:
        reading.mention.attribute = _attribute(reading)


def _tokens_before(text: str, floor: int, end: int) -> list[Token]:
    if end - floor <= _REACH_BEFORE:
        return tokenize(text[floor:end])
    return tokenize(text[end - _REACH_BEFORE : end])[1:]  # the first may be half a word


def _read(
    mention: Mention, gap: list[Token], following: list[Token], adjoins: bool, previous: _Reading | None
) -> tuple[_Reading, int]:
    """Chooses between a number's two phrases. Also says how many tokens after it are taken."""
    kind = mention.kind
    before, after = phrase_before(gap, kind), phrase_after(following, kind)
    if adjoins and after.used == len(following) and _labels_lead(before, gap, previous):
        after = NOTHING  # in "RAM 16GB SSD 512GB", SSD is the next number's
    if kind == "count" and mention.unit and after.tie < Tie.MEASURE:
        after = NOTHING
    if mention.attribute:
        qualifiers = before.words if before.tie >= Tie.MEASURE else []
        words = [word.text for word in qualifiers if kind not in word.kinds and not word.verb]
        words += [word.text for word in after.words[:1] if word.qualifier]
        return _Reading(mention, gap, words, Tie.MEASURE, bool(words)), 0

    attributive = bool(gap) and gap[-1].text in _ARTICLES and bool(after.words) and following[0].part == Part.CONTENT
    if after.tie > before.tie or after.tie == before.tie > Tie.NONE or (attributive and before.tie < Tie.MEASURE):
        chosen, other = after, before
    else:
        chosen, other = before, after
    words = _merged(chosen, other, kind)
    reading = _Reading(mention, gap, words, chosen.tie, chosen is before, before.change or after.change)
    if previous and not words and (before.change or before.outcome or _moves_on(gap, previous)):
        _continue_change(reading, previous, before)
    if before.outcome == "from" or (previous and previous.words == reading.words and _texts(gap)[-1:] == ["from"]):
        reading.change = "previous"
    return reading, after.used if chosen is after or after.change else 0


def _labels_lead(before: Phrase, gap: list[Token], previous: _Reading | None) -> bool:
    """Whether this stretch of text puts each label before its number."""
    if before.tie == Tie.FIELD:
        return True
    return before.tie > Tie.NONE and gap[-1].part == Part.CONTENT and (before.tie == Tie.MEASURE or len(gap) <= 2)


def _merged(chosen: Phrase, other: Phrase, kind: str) -> list[str]:
    """The chosen phrase, with what the other adds: "city" to "fuel economy", "snow" to "depth"."""
    words = _texts(chosen.words)
    if other.tie == Tie.FIELD or (other.tie == Tie.MEASURE and chosen.tie == Tie.MEASURE and kind != "money"):
        extra = [word for word in other.words if kind not in word.hinted or word.qualifier]
    elif chosen.tie == Tie.FIELD and other.tie == Tie.MEASURE or (other.tie == Tie.LINKED and other.used):
        extra = other.words
    else:
        extra = [word for word in other.words if word.qualifier]
    return [word.text for word in extra if word.text not in words] + words


def _texts(tokens: list[Token]) -> list[str]:
    return [token.text for token in tokens]


def _moves_on(gap: list[Token], previous: _Reading) -> bool:
    """Whether the number is the next in "rose 5% to $3bn from $2.9bn"."""
    if not 0 < len(gap) <= 6:
        return False
    told = [token.text for token in gap if token.part != Part.FILLER and token.text != ","]
    return bool(told) and (told[-1] == "from" or (bool(previous.change) and told[-1] in ("to", "at", "or")))


def _continue_change(reading: _Reading, previous: _Reading, before: Phrase) -> None:
    if any(token.part == Part.STOP for token in reading.gap):
        return
    reading.words, reading.tie, reading.from_before = previous.words, previous.tie, True
    if any(token.text == "or" for token in reading.gap) and not before.change:
        reading.change = previous.change


def _lists(readings: list[_Reading]) -> list[list[_Reading]]:
    """The runs of numbers that only connectors part."""
    groups = [[readings[0]]]
    for reading in readings[1:]:
        joined = len(reading.gap) <= 4 and all(
            token.text in _CONNECTORS or token.part == Part.FILLER for token in reading.gap
        )
        if joined and len(groups[-1]) < _LONGEST_LIST:
            groups[-1].append(reading)
        else:
            groups.append([reading])
    return [group for group in groups if len(group) > 1]


def _share(text: str, group: list[_Reading]) -> None:
    if _respectively(text, group) or _axes(text, group):
        return
    pairs = [
        (left, right)
        for left, right in zip(group, group[1:], strict=False)
        if left.mention.kind == right.mention.kind
        and (left.mention.kind != "count" or left.mention.unit == right.mention.unit)
    ]
    for left, right in pairs:
        marks = _texts(right.gap)
        if right.mention.attribute:
            if left.mention.attribute and left.from_before and not right.words:
                right.words, right.from_before = left.words, True
        elif not right.words and (_converts(left, right) or (left.from_before and "," not in marks) or _listed(left)):
            right.words = [*left.words, *filter(None, [left.mention.attribute if _converts(left, right) else None])]
            right.tie, right.from_before, right.change = left.tie, left.from_before, right.change or left.change
        elif left.from_before and left.tie >= Tie.MEASURE and right.tie == Tie.LOOSE and marks != [","]:
            if _is_qualifier(right.words):
                right.words = right.words + [word for word in left.words if not _is_qualifier([word])]
                right.tie, right.from_before = left.tie, True
    for left, right in reversed(pairs):
        alternative = not {"or", "and", "to"}.isdisjoint(_texts(right.gap)) and left.mention.kind != "data size"
        shares = _converts(left, right) or (alternative and not left.words)
        if shares and right.tie > left.tie and not right.from_before and not left.mention.attribute:
            left.words, left.tie = right.words, right.tie


def _listed(reading: _Reading) -> bool:
    return reading.from_before and reading.tie == Tie.MEASURE and bool(reading.words) and reading.words[-1][-1] == "s"


def _is_qualifier(words: list[str]) -> bool:
    return all(token.qualifier for token in tokenize(" ".join(words)))


def _converts(left: _Reading, right: _Reading) -> bool:
    """Whether the right number restates the left one in another unit: "8 km (5 miles)"."""
    if left.mention.unit == right.mention.unit or not right.gap:
        return False
    marks = _texts(right.gap)
    return "(" in marks or "or" in marks or (marks == ["/"] and left.mention.kind != "data size")


def _axes(text: str, group: list[_Reading]) -> bool:
    """Reads "Size (W x D x H): 10 x 20 x 30 cm"."""
    first = group[0].mention
    if first.kind != "length" or first.attribute:
        return False
    last = group[-1].mention
    order = _AXIS_ORDER.search(text, max(0, first.start - 50), first.start)
    order = order or _AXIS_ORDER.search(text, last.end, last.end + 30)
    if not order:
        return False
    axes = [_AXES[axis[0].lower()] for axis in order.groups() if axis]
    if len(group) % len(axes):
        return False
    qualifiers = [word for word in group[0].words if len(word) > 1 and word not in (*axes, "dimensions", "size")]
    for index, reading in enumerate(group):
        reading.words = [*qualifiers, axes[index % len(axes)]]
    return True


def _respectively(text: str, group: list[_Reading]) -> bool:
    """Reads "revenue and profit were $5m and $1m, respectively" and "$5m and $1m in sales and profit respectively"."""
    end = group[-1].mention.end
    closing = text.find("respectively", end, end + _REACH_AFTER)
    if closing < 0:
        return False
    after = tokenize(text[end:closing])
    names = _coordinated(after) if any(token.text == "and" for token in after) else _coordinated(group[0].gap)
    if len(names) < len(group):
        return False
    for reading, words in zip(group, names[-len(group) :], strict=True):
        kind = reading.mention.kind
        if any(kind in word.hinted or word.qualifier or not word.capital for word in words):
            reading.words = _texts(words)
    return True


def _coordinated(tokens: list[Token]) -> list[list[Token]]:
    """The items of the last "a, b and c" among the tokens."""
    conjunction = next((at for at in range(len(tokens) - 1, -1, -1) if tokens[at].text == "and"), None)
    if conjunction is None:
        return []
    items: list[list[Token]] = [[]]
    for token in tokens[conjunction + 1 :]:
        if token.part == Part.CONTENT:
            items[0].append(token)
        elif items[0]:
            break
    items.insert(0, [])
    for token in reversed(tokens[:conjunction]):
        if token.part == Part.CONTENT:
            items[0].insert(0, token)
        elif token.text == ",":
            items.insert(0, [])
        elif token.part != Part.FILLER:
            break
    return [item for item in items if item]


def _attribute(reading: _Reading) -> str | None:
    own = [reading.mention.attribute] if reading.mention.attribute else []
    words = reading.words
    if reading.mention.kind == "length":
        words = [_AXES.get(word, word) for word in words]
    if own:
        words = [word for word in words if word not in own[0]]
    words = [*words, *own, reading.change] if reading.change else words + own
    return " ".join(" ".join(words).split()[-_MOST_WORDS:]) or None
