"""Shares attributes among numbers that stand together: conversions, alternatives, dimensions and "respectively"."""

import re
from itertools import pairwise

from numseek.indexer.reading.facts.phrase import Tie
from numseek.indexer.reading.facts.reading import Reading
from numseek.indexer.reading.facts.tokens import COLON, CONTENT, FILLER, Token, tokenize

AXES = {"w": "width", "h": "height", "d": "depth", "l": "length", "front-to-back": "depth"}

_LONGEST_LIST = 8
_REACH = 70
_AXIS = r"(?:[WHDL]|width|height|depth|length)"
_AXIS_ORDER = re.compile(rf"\b({_AXIS}) ?[x×*] ?({_AXIS})(?: ?[x×*] ?({_AXIS}))?\b", re.IGNORECASE)
_TIMES = frozenset({"x", "×", "by", "*"})
_CONNECTORS = _TIMES | {"or", "and", "to", ",", "-", "–", "(", ")", "/", "vs", "versus", "<", "≤", ">", "≥"}


def share(text: str, readings: list[Reading]) -> None:
    """Passes attributes along each run of numbers that only connectors part."""
    group = readings[:1]
    for reading in readings[1:]:
        gap = reading.gap
        joined = len(gap) <= 4 and all(token.text in _CONNECTORS or token.part == FILLER for token in gap)
        if not joined or len(group) == _LONGEST_LIST:
            _share_in(text, group)
            group = []
        group.append(reading)
    _share_in(text, group)


def _share_in(text: str, group: list[Reading]) -> None:
    if len(group) < 2 or _respectively(text, group) or _ordered_axes(text, group) or _slashed(text, group):
        return
    pairs = [
        (left, right, {token.text for token in right.gap} or _unmarked(left, right))
        for left, right in pairwise(group)
        if left.mention.kind == right.mention.kind
        and (left.mention.kind != "count" or left.mention.unit == right.mention.unit)
    ]
    is_list = any(token.text in ("and", "or") for token in group[-1].gap)
    for left, right, marks in pairs:
        _forward(left, right, marks, is_list)
    for left, right, marks in reversed(pairs):
        _backward(left, right, marks)


def _unmarked(left: Reading, right: Reading) -> set[str]:
    """Sides that notation names need no x between them: 14"L 10"W."""
    return {"x"} if left.mention.attribute and right.mention.attribute else set()


def _forward(left: Reading, right: Reading, marks: set[str], is_list: bool) -> None:
    own = left.mention.attribute
    if not marks.isdisjoint(_TIMES):
        if left.from_before:
            right.words, right.from_before = [*_qualifiers(left, with_measure=not own), *right.words], True
    elif _converts(left, right, marks):
        if right.tie <= left.tie and not right.mention.attribute:
            right.take(left)
            right.mention.attribute, right.change = own, right.change or left.change
    elif left.from_before and not own and not right.mention.attribute and _covers_next(left, marks):
        # "prices of $5, $7 and $9" is a list; "weight 2 kg, 5 kg" may not be.
        if not right.words and ("," not in marks or is_list):
            right.take(left)
        elif right.words and all(word.qualifier for word in right.words):
            right.words = right.words + [word for word in left.words if not word.qualifier]
            right.tie, right.from_before = left.tie, True


def _covers_next(left: Reading, marks: set[str]) -> bool:
    """Even a loosely tied word covers the other limit in "TSH ≥0.4 and ≤4"."""
    return left.tie > Tie.LOOSE or ("and" in marks and not marks.isdisjoint("<≤>≥"))


def _backward(left: Reading, right: Reading, marks: set[str]) -> None:
    if right.from_before:
        return
    if not marks.isdisjoint(_TIMES):
        # In '24"W x 12"D drawer' both are the drawer's.
        left.words = [*_qualifiers(right, with_measure=False), *left.words]
    elif right.tie > left.tie and not left.mention.attribute:
        is_alternative = not left.words and not marks.isdisjoint(("or", "to"))
        if is_alternative or _converts(left, right, marks):
            left.take(right)


def _qualifiers(reading: Reading, with_measure: bool) -> list[Token]:
    """The words that hold for every side of a box: not "wide", and "dimensions" only where a side has no name."""
    kind = reading.mention.kind
    return [
        word
        for word in reading.words
        if word.qualifier or kind in word.aside or (with_measure and word.text.startswith(("dimension", "size")))
    ]


def _converts(left: Reading, right: Reading, marks: set[str]) -> bool:
    """Whether the right number restates the left one in another unit: "8 km (5 miles)"."""
    if left.mention.unit == right.mention.unit:
        return False
    # "8 GB/1 TB" is two things, as data sizes have only one system of units.
    return "(" in marks or "or" in marks or (marks == {"/"} and left.mention.kind != "data size")


def _ordered_axes(text: str, group: list[Reading]) -> bool:
    """Reads "Size (W x D x H): 10 x 20 x 30 cm"."""
    first, last = group[0].mention, group[-1].mention
    if first.kind != "length" or first.attribute:
        return False
    order = _AXIS_ORDER.search(text, max(0, first.start - 50), first.start)
    order = order or _AXIS_ORDER.search(text, last.end, last.end + 30)
    axes = [AXES[axis[0].lower()] for axis in order.groups() if axis] if order else []
    if not axes or len(group) % len(axes):
        return False
    qualifiers = [word for word in group[0].words if word.qualifier or "length" in word.aside]
    for index, reading in enumerate(group):
        reading.words = [*qualifiers, Token(axes[index % len(axes)], CONTENT)]
    return True


def _slashed(text: str, group: list[Reading]) -> bool:
    """Reads "front/rear: 32/35 psi" and "27/34 mpg city/hwy"."""
    if any([token.text for token in reading.gap] != ["/"] for reading in group[1:]):
        return False
    size, end = 2 * len(group) - 1, group[-1].mention.end
    before = [token for token in group[0].gap if token.text not in "()"]
    is_field = bool(before) and before[-1].part == COLON
    after = [token for token in tokenize(text[end : end + _REACH]) if token.text not in "()"]
    for tokens, sure in (before[: len(before) - is_field][-size:], is_field), (after[:size], False):
        labels = tokens[::2]
        is_list = len(tokens) == size and all(token.text == "/" for token in tokens[1::2])
        if is_list and all(label.qualifier or (sure and label.part == CONTENT) for label in labels):
            shared = [word for word in group[0].words if word not in labels]
            for reading, label in zip(group, labels, strict=True):
                reading.words = [*shared, label]
            return True
    return False


def _respectively(text: str, group: list[Reading]) -> bool:
    """Reads "sales and profit were $5m and $1m, respectively" and "$5m and $1m in sales and profit respectively"."""
    end = group[-1].mention.end
    closing = text.find("respectively", end, end + _REACH)
    if closing < 0:
        return False
    names = _coordinated(tokenize(text[end:closing])) or _coordinated(group[0].gap)
    if len(names) < len(group):
        return False
    kind = group[0].mention.kind
    # "Acme and Bolt earned $5m and $1m" lists owners, not measures.
    if all(words[0].capital and kind not in words[0].hinted for words in names[1 - len(group) :]):
        return False
    for reading, words in zip(group, names[-len(group) :], strict=True):
        reading.words = words
    return True


def _coordinated(tokens: list[Token]) -> list[list[Token]]:
    """The items of the last "a, b and c" among the tokens."""
    tokens = [token for token in tokens if token.text != "-" and token.part != FILLER]
    conjunction = next((at for at in range(len(tokens) - 1, -1, -1) if tokens[at].text == "and"), None)
    if conjunction is None:
        return []
    items: list[list[Token]] = [[], []]
    for token in tokens[conjunction + 1 :]:
        if token.part != CONTENT:
            break
        items[1].append(token)
    for token in reversed(tokens[:conjunction]):
        if token.part == CONTENT:
            items[0].insert(0, token)
        elif token.text == ",":
            items.insert(0, [])
        else:
            break
    return [item for item in items if item]
