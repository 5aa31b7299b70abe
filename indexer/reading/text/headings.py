"""Finds Markdown's headings, and tells which headings a place stands under."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator

from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.text.layout import Heading

LONGEST_TITLE = 240
_MARKED = deferred(
    rf"""(?:^|(?<=\f))(?:
      (?P<code>```(?s:.){{0,20000}}?^```)
    | \ {{0,3}}(?P<hashes>\#{{1,6}})[ \t]++(?P<title>[^\n]{{1,{LONGEST_TITLE}}}+)$
    | (?P<underlined>[^\s|-][^\n|]{{0,120}}+)\n(?P<rule>={{3,}}+|-{{3,}}+)[ \t\r]*+$
    )""",
    re.VERBOSE | re.MULTILINE,
)
# "# of rooms: 3" is a count, and a rule under figures is a sum's.
_NO_TITLE = deferred(r"^of |\S {2,}\S|\t")


def marked_headings(text: str, was_escaped: Callable[[int], bool] = lambda _: False) -> Iterator[Heading]:
    """The headings that "#" or an underline marks. `was_escaped` says whether a character has lost a backslash."""
    if "# " not in text and "\n===" not in text and "\n---" not in text:
        return
    for found in _MARKED.finditer(text):
        if found["code"] or was_escaped(found.start("hashes" if found["hashes"] else "rule")):
            continue
        if found["hashes"] and not found["title"].startswith("of "):
            yield Heading(found.start(), len(found["hashes"]), " ".join(found["title"].rstrip("# \r").split()))
        elif found["rule"] and not _NO_TITLE.search(found["underlined"]) and _opens_block(text, found.start()):
            yield Heading(found.start(), 1 if found["rule"][0] == "=" else 2, found["underlined"].strip())


def _opens_block(text: str, at: int) -> bool:
    return at == 0 or text.endswith(("\n\n", "\n\r\n", "\f", "\f\n"), 0, at)


class Outline:
    """A text's headings, nested by their levels."""

    def __init__(self, headings: Iterable[Heading]) -> None:
        self.starts: list[int] = []
        self._paths: list[tuple[str, ...]] = [()]
        path: list[Heading] = []
        for heading in sorted(headings):
            if heading.text:
                path = [*(outer for outer in path if outer.level < heading.level), heading]
                self.starts.append(heading.start)
                self._paths.append(tuple(one.text for one in path))

    def start_at(self, offset: int) -> int:
        """Where the last heading before a place starts, or 0."""
        at = bisect_right(self.starts, offset)
        return self.starts[at - 1] if at else 0

    def at(self, offset: int) -> tuple[str, ...]:
        """The headings that a place stands under, outermost first."""
        return self._paths[bisect_right(self.starts, offset)]
