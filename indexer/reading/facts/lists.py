"""Shares attributes among numbers that stand together: conversions, alternatives, dimensions and "respectively"."""

from itertools import pairwise

from numseek.indexer.reading.facts.phrase import Tie, owners
from numseek.indexer.reading.facts.respectively import Names, respective_names
from numseek.indexer.reading.facts.slot import Slot
from numseek.indexer.reading.facts.tokens import COLON, CONTENT, FILLER, Token, classified
from numseek.indexer.reading.lexicon import lexicon, word_class
from numseek.indexer.reading.quantities.reading import Reading

_LONGEST_LIST = 8
_REACH = 14
_TIMES = word_class("times")
_CONNECTORS = _TIMES | word_class("connectors")
_AXES = {**lexicon().axes, **{axis: axis for axis in lexicon().axes.values()}}


def share(reading: Reading, slots: list[Slot]) -> None:
    """Passes attributes along each run of numbers that only connectors part."""
    groups = [slots[:1]]
    for slot in slots[1:]:
        gap = slot.gap
        joined = len(gap) <= 4 and all(token.text in _CONNECTORS or token.part == FILLER for token in gap)
        if joined and len(groups[-1]) < _LONGEST_LIST:
            groups[-1].append(slot)
        else:
            groups.append([slot])
    names: Names = []
    for group in groups:
        names = respective_names(reading, group, names) if len(group) > 1 else []
        if names:
            for at, slot in enumerate(group):
                slot.words, slot.tie, slot.rule = names[at % len(names)], Tie.MEASURE, "respectively"
                slot.change = slot.change or group[0].change
        elif len(group) > 1 and not _ordered_axes(reading, group) and not _slashed(reading, group):
            _share_in(group)


def _share_in(group: list[Slot]) -> None:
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
        _backward(left, right, marks, is_list)


def _unmarked(left: Slot, right: Slot) -> set[str]:
    """Sides that notation names need no x between them: 14"L 10"W."""
    return {"x"} if left.mention.attribute and right.mention.attribute else set()


def _forward(left: Slot, right: Slot, marks: set[str], is_list: bool) -> None:
    own = left.mention.attribute
    if not marks.isdisjoint(_TIMES):
        if left.from_before:
            right.words, right.from_before = [*_qualifiers(left, with_measure=not own), *right.words], True
            right.rule = right.rule or "sides"
    elif _converts(left, right, marks):
        if right.tie <= left.tie and not right.mention.attribute:
            right.take(left, "conversion")
            right.mention.attribute, right.change = own, right.change or left.change
    elif left.from_before and not own and not right.mention.attribute and _covers_next(left, marks):
        # "prices of $5, $7 and $9" is a list; "weight 2 kg, 5 kg" may not be.
        is_stray = right.tie == Tie.LOOSE and left.tie >= Tie.LINKED and "and" in marks and left.mention.kind == "money"
        if (not right.words or is_stray) and ("," not in marks or is_list):
            right.take(left, "list")
        elif right.words and all(word.qualifier for word in right.words):
            right.words = right.words + [word for word in left.words if not word.qualifier]
            right.tie, right.from_before = left.tie, True


def _covers_next(left: Slot, marks: set[str]) -> bool:
    """Even a loosely tied word covers the other limit in "TSH ≥0.4 and ≤4"."""
    return left.tie > Tie.LOOSE or ("and" in marks and not marks.isdisjoint(("<", "≤", ">", "≥", "<=", ">=")))


def _backward(left: Slot, right: Slot, marks: set[str], is_list: bool) -> None:
    if right.from_before:
        return
    if not marks.isdisjoint(_TIMES):
        # In '24"W x 12"D drawer' both are the drawer's.
        left.words = [*_qualifiers(right, with_measure=False), *left.words]
        left.rule = left.rule or "sides"
    elif (right.tie > left.tie or _is_only_a_verb(left)) and not left.mention.attribute:
        is_alternative = not left.words and not marks.isdisjoint(("or", "to"))
        # "$5m and $4m of debt" has one label, and "$500 and $20 shipping" has not.
        is_shared = (
            is_list and (left.tie <= Tie.LOOSE or _is_only_a_verb(left)) and right.rule in ("label after", "list")
        )
        if _converts(left, right, marks):
            left.take(right, "conversion")
        elif is_alternative or (is_shared and left.mention.unit == right.mention.unit):
            left.take(right, "list")


def _is_only_a_verb(slot: Slot) -> bool:
    """In "bought $5m and $4m of bonds", the noun after the list says more than the verb before it."""
    return slot.from_before and slot.tie < Tie.MEASURE and any(word.verb for word in slot.words[-2:])


def _qualifiers(slot: Slot, with_measure: bool) -> list[Token]:
    """The words that hold for every side of a box: not "wide", and "dimensions" only where a side has no name."""
    if slot.mention.attribute:
        return slot.words  # notation names its side, so its words only say whose it is
    whole = [word for word in slot.words if with_measure and word.text.startswith(("dimension", "size"))]
    return owners(slot.words, slot.mention.kind) + whole


def _converts(left: Slot, right: Slot, marks: set[str]) -> bool:
    """Whether the right number restates the left one in another unit: "8 km (5 miles)"."""
    if left.mention.unit == right.mention.unit:
        return False
    # "8 GB/1 TB" is two things, as data sizes have only one system of units.
    return "(" in marks or "or" in marks or (marks == {"/"} and left.mention.kind != "data size")


def _ordered_axes(reading: Reading, group: list[Slot]) -> bool:
    """Reads "Size (W x D x H): 10 x 20 x 30 cm"."""
    first, last = group[0].mention, group[-1].mention
    if first.kind != "length" or first.attribute:
        return False
    axes = _axes(reading, max(first.first - _REACH, 0), first.first) or _axes(reading, last.after, last.after + 8)
    if not axes or len(group) % len(axes):
        return False
    whose = owners(group[0].words, "length")
    for index, slot in enumerate(group):
        slot.words, slot.rule = [*whose, axes[index % len(axes)]], "order of sides"
    return True


def _axes(reading: Reading, first: int, after: int) -> list[Token]:
    """The first "W x H", "WxDxH" or "width x height" in a stretch."""
    axes: list[Token] = []
    is_open = True
    for at, word in enumerate(reading.lower[first:after], first):
        letters = word.split("x") if len(word) in (3, 5) and word[1] == "x" else [word]
        if all(letter in _AXES for letter in letters) and (is_open or len(axes) < 2):
            axes = (axes if is_open else []) + [Token(at, at + 1, _AXES[letter], CONTENT) for letter in letters]
            is_open = False
        elif word in _TIMES:
            is_open = True
        elif len(axes) > 1:
            break
        else:
            axes = []
    return axes if len(axes) > 1 else []


def _slashed(reading: Reading, group: list[Slot]) -> bool:
    """Reads "front/rear: 32/35 psi" and "27/34 mpg city/hwy"."""
    if any([token.text for token in slot.gap] != ["/"] for slot in group[1:]):
        return False
    size, end = 2 * len(group) - 1, group[-1].mention.after
    before = [token for token in group[0].gap if token.text not in "()"]
    is_field = bool(before) and before[-1].part == COLON
    after = [token for token in classified(reading, end, min(end + _REACH, reading.count)) if token.text not in "()"]
    for tokens, sure in (before[: len(before) - is_field][-size:], is_field), (after[:size], False):
        labels = tokens[::2]
        is_list = len(tokens) == size and all(token.text == "/" for token in tokens[1::2])
        if is_list and all(label.qualifier or (sure and label.part == CONTENT) for label in labels):
            shared = [word for word in group[0].words if word not in labels]
            for slot, label in zip(group, labels, strict=True):
                slot.words, slot.rule = [*shared, label], "slashed labels"
            return True
    return False
