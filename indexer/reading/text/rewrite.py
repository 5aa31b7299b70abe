"""A text with parts replaced, which remembers where the rest stood."""

from bisect import bisect_right


class Rewrite:
    """Built from left to right. Its pieces alternate: kept text, then a replacement."""

    def __init__(self, source: str) -> None:
        self.source = source
        self._pieces: list[str] = []
        self._starts, self._source_starts = [0], [0]

    def replace(self, start: int, end: int, replacement: str) -> None:
        """Replaces a span of the source that lies after every span replaced so far."""
        length = self.offset(start)
        self._pieces += filter(None, (self.source[self._source_starts[-1] : start], replacement))
        self._starts += length, length + len(replacement)
        self._source_starts += start, end

    def offset(self, at: int) -> int:
        """Where a place in the source, after the last replacement, lies in the new text."""
        return self._starts[-1] + at - self._source_starts[-1]

    def before(self, at: int, size: int) -> str:
        """The last characters of the new text, up to a place in the source after the last replacement."""
        kept = self.source[max(self._source_starts[-1], at - size) : at]
        return ("".join(piece[-size:] for piece in self._pieces[-size:]) + kept)[-size:]

    def text(self) -> str:
        """The new text."""
        return "".join(self._pieces) + self.source[self._source_starts[-1] :]

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where a span of the new text lies in the source."""
        first, last = bisect_right(self._starts, start) - 1, bisect_right(self._starts, max(start, end - 1)) - 1
        start = self._source_starts[first] + (0 if first % 2 else start - self._starts[first])
        end = self._source_starts[last + 1] if last % 2 else self._source_starts[last] + end - self._starts[last]
        return start, end
