"""Takes HTML tags and entities out of text, and remembers where the rest stood."""

import re
from bisect import bisect_right

_MARKUP = re.compile(
    r"""</?(?P<tag>[A-Za-z][A-Za-z\d]{0,11})(?:\s+[\w:-]+=[^<>]{0,2000}+)?\s?/?>
      | &(?:amp;)?(?:\#\d{1,7}|\#[xX][\da-fA-F]{1,6}|[A-Za-z][A-Za-z\d]{1,9});""",
    re.VERBOSE,
)
_LINK = re.compile(r"(?:https?://|www\.)\S{1,2000}+")
_INLINE_TAGS = dict.fromkeys(("a", "b", "i", "u", "em", "strong", "span", "small", "font", "sub", "abbr", "mark"), "")


class Plain:
    """Text without its markup. A tag that ends a block becomes a line break, and <sup> a caret."""

    def __init__(self, source: str) -> None:
        pieces: list[str] = []
        self._plain_starts, self._source_starts = [0], [0]
        taken = length = 0
        for match in _MARKUP.finditer(source) if "<" in source or "&" in source else ():
            replacement = _replacement(match)
            if replacement == match[0]:
                continue
            pieces += source[taken : match.start()], replacement
            length += match.start() - taken
            self._plain_starts += length, length + len(replacement)
            self._source_starts += match.span()
            length += len(replacement)
            taken = match.end()
        self.text = _without_links("".join(pieces) + source[taken:])

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where a span of `text` lies in the source. Pieces alternate: kept text, then a replacement."""
        first, last = (bisect_right(self._plain_starts, offset) - 1 for offset in (start, end - 1))
        start = self._source_starts[first] + (0 if first % 2 else start - self._plain_starts[first])
        end = self._source_starts[last + 1] if last % 2 else self._source_starts[last] + end - self._plain_starts[last]
        return start, end


def _replacement(match: re.Match[str]) -> str:
    if not match["tag"]:
        from html import unescape  # its table of entities is slow to load, and queries seldom need it

        return unescape(unescape(match[0]))
    tag = match["tag"].lower()
    if tag == "sup":
        return " " if match[0][1] == "/" else "^"
    if tag in ("th", "td", "dt"):
        return ":" if match[0][1] == "/" else " "
    return _INLINE_TAGS.get(tag, "\n")


def _without_links(text: str) -> str:
    """The text with web addresses blanked, at the same length."""
    if "://" in text or "www." in text:
        return _LINK.sub(lambda link: "\n".ljust(len(link[0])), text)
    return text
