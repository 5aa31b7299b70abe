"""How deep a page's elements nest, told before it is parsed. The parser's time grows with the square of the depth."""

import re
from collections import Counter, defaultdict

from numseek.indexer.errors import NumseekError
from numseek.indexer.sources.source import Source

VOID = frozenset(
    ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr"]
)
# An element that needs no end tag, and those that it ends.
ENDS = {
    **{tag: (tag,) for tag in ("p", "li", "tr", "option", "a")},
    **dict.fromkeys(("dd", "dt"), ("dd", "dt")),
    **dict.fromkeys(("td", "th"), ("td", "th")),
}
_TAG = re.compile(r"<(\\?/)?([a-zA-Z][\w:-]{0,30}+)(?=[\s/>])([^<>]*+)")
_OF_TABLES = frozenset(["table", "tbody", "thead", "tfoot", "tr", "td", "th", "caption"])
# The end tag of any other element has no effect from inside a cell, and an inline element's none from inside a block.
_CELLS = frozenset(["table", "td", "th", "caption", "object", "applet", "marquee", "template"])
_BLOCKS = _CELLS | {
    "ul",
    "ol",
    "dl",
    "li",
    "dd",
    "dt",
    "section",
    "article",
    "nav",
    "main",
    "aside",
    "header",
    "footer",
    "blockquote",
    "center",
    "pre",
}
_REOPENED = frozenset(
    ["b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u"]
)  # in each block, until closed
_MOST_OPEN = 10_000
_USUAL_DEPTH = 300
_MOST_STEPS = 100_000_000
_STEPS_TO_REOPEN = 100


def count_open_tags(source: Source, html: str) -> Counter[str]:
    """How many tags of each name are never closed. Refuses a page that would take the parser too long."""
    counts: Counter[str] = Counter()
    stack, steps, options = _Stack(), 0, 0
    for found in _TAG.finditer(html):
        tag = found[2].lower()
        if found[1]:
            counts[tag] -= counts[tag] > 0
            stack.close(tag)
        elif tag not in VOID and not (found[3].endswith("/") and (counts["svg"] or counts["math"] or tag == "svg")):
            counts[tag] += 1
            stack.open(tag, found[0])
        options = 0 if tag == "select" else options + (tag == "option")
        steps += options * (tag == "option") // 4  # The parser goes through a list again for each new option.
        steps += len(stack.tags) + _STEPS_TO_REOPEN * len(stack.dangling) - _USUAL_DEPTH
        if len(stack.tags) > _MOST_OPEN or steps > _MOST_STEPS:
            raise NumseekError(
                f"{source.name}: it is over the limit of {_MOST_OPEN:,} unclosed elements, or is as slow to parse"
            )
    return counts


class _Stack:
    """The open elements, roughly as a browser keeps them."""

    def __init__(self) -> None:
        self.tags: list[tuple[str, str]] = []  # each name, and the tag as written
        self.dangling: set[tuple[str, str]] = set()
        self._places: dict[object, list[int]] = defaultdict(lambda: [-1])  # by name, and by group of names

    def open(self, tag: str, written: str) -> None:
        for ended in ENDS.get(tag, ()):
            self._end(ended, "table" if tag in _OF_TABLES else _BLOCKS)
        for key in tag, *(group for group in (_BLOCKS, _CELLS) if tag in group):
            self._places[key].append(len(self.tags))
        self.tags.append((tag, written))

    def close(self, tag: str) -> None:
        is_block = tag in _BLOCKS or tag == "div"
        ended = self._end(tag, "table" if tag in _OF_TABLES else _CELLS if is_block else _BLOCKS)
        if not ended and self.dangling:
            self.dangling = {each for each in self.dangling if each[0] != tag}

    def _end(self, tag: str, barrier: object) -> bool:
        place = self._places[tag][-1]
        if place < max(self._places[barrier][-1], 0):
            return False
        while len(self.tags) > place:
            name, written = self.tags.pop()
            for key in name, _BLOCKS, _CELLS:
                if self._places[key][-1] == len(self.tags):
                    self._places[key].pop()
            if name in _REOPENED and len(self.tags) > place:
                self.dangling.add((name, written))
        if tag in _OF_TABLES:
            self.dangling.clear()
        return True
