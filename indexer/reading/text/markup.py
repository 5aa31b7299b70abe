"""Takes the markup out of a text, remembers where the rest stood, and finds its headings and tables."""

from typing import TYPE_CHECKING

from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.text.headings import Outline, marked_headings
from numseek.indexer.reading.text.layout import may_be_row
from numseek.indexer.reading.text.rewrite import Rewrite

if TYPE_CHECKING:
    from numseek.indexer.reading.text.tables import Table

_LINK = deferred(r"(?:https?://|www\.)[^\s|]{1,2000}+")
# All markup, and every table but a lone row, has one of these.
_MAY_BE_MARKED = deferred(r"[\\*_`\[^~<&#|\t\n\f\u3380-\u33df]")
_NO_OUTLINE = Outline([])


def may_be_marked(source: str) -> bool:
    """Whether a text may have markup, a heading or a table of several rows."""
    return bool(_MAY_BE_MARKED.search(source))


class Plain:
    """Text without its markup.

    Attributes:
        text: In it a pipe stands between any two cells of a row, so that no quantity reaches across them.
        outline: Its headings.
        tables: Its tables, in order.
    """

    def __init__(self, source: str, query: bool = False) -> None:
        self.text, self.outline = source, _NO_OUTLINE
        self.tables: list[Table] = []
        self._rewrites: tuple[Rewrite, ...] = ()
        if may_be_marked(source) or (not query and may_be_row(source)):
            self._read(source)
        if "://" in source or "www." in source or self._rewrites:
            self.text = _LINK.sub(lambda link: "\n".ljust(len(link[0])), self.text)  # at the same length

    def _read(self, source: str) -> None:
        # A search seldom needs these, and starts sooner without them.
        from numseek.indexer.reading.text.grids import find_tables
        from numseek.indexer.reading.text.markdown import without_markdown
        from numseek.indexer.reading.text.tags import Html

        markdown = without_markdown(source)
        html = Html(markdown.text())
        text = html.text
        self._rewrites = html.rewrite, markdown
        marked = marked_headings(text, lambda at: source.startswith("\\", self.span(at, at + 1)[0]))
        self.outline = Outline([*html.headings, *marked])
        self.tables, self.text = find_tables(text, html.grids)

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where a span of `text` lies in the source."""
        for rewrite in self._rewrites:
            start, end = rewrite.span(start, end)
        return start, end
