"""Takes out HTML's tags, entities and hidden parts, and notes its tables and headings."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.caches import word_cache
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.text.html_tables import TableBuilder
from numseek.indexer.reading.text.layout import Grid, Heading, cell_at
from numseek.indexer.reading.text.raised import BEHIND, cents_mark, raised_text
from numseek.indexer.reading.text.rewrite import Rewrite

# Nothing backtracks and attributes are counted, so a tag that never ends costs a bounded time.
_MARKUP = deferred(
    r"""<(?P<slash>/?)(?P<name>[A-Za-z][A-Za-z\d:-]{0,40}+)
        (?P<attributes>(?:\s*+[A-Za-z_:@][\w:.@-]*+(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>"']++))?){0,64}+\s*+/?
          | \s++[\w:-]++=[^<>]{0,2000}+)>
      | (?P<comment><!--) | <(?:!(?i:doctype)|\?xml)[^<>]{0,500}+>
      | (?P<entity>&(?:amp;)?(?:\#\d{1,7}|\#[xX][\da-fA-F]{1,6}|[A-Za-z][A-Za-z\d]{1,9});)""",
    re.VERBOSE,
)
_HIDDEN = deferred(r"""\shidden(?![\w-])(?=(?:[^"]*+"[^"]*+")*+[^"]*+$)|display\s*:\s*none|visibility\s*:\s*hidden""")
_INLINE = wordlists.words("markup.txt", "inline tags")
_UNSEEN = wordlists.words("markup.txt", "unseen tags")
_VOID = wordlists.words("markup.txt", "void tags")
_TAKE_BARE_ATTRIBUTES = wordlists.words("markup.txt", "tags with bare attributes")
_RAW_ENDS = {name: deferred(rf"</{name}\s*>", re.IGNORECASE) for name in ("script", "style")}
_COMMENT_END = deferred("-->")
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_LONGEST_ROW = 2000


@dataclass(slots=True)
class Tag:
    """A tag, or, with no name, an entity or a comment, for which `text` stands."""

    start: int
    end: int
    name: str = ""
    closes: bool = False
    attributes: str = ""
    text: str = ""


class Html:
    """A source without its HTML. A tag that ends a block becomes a line break, and the end of a cell a pipe."""

    def __init__(self, source: str) -> None:
        self.rewrite = Rewrite(source)
        self.text = source
        self.grids: list[Grid] = []
        self.headings: list[Heading] = []
        if "<" in source or "&" in source:
            self._read(list(_tags(source)))

    def _read(self, tags: list[Tag]) -> None:
        rewrite, tables, partners = self.rewrite, TableBuilder(), _partners(tags)
        headings: list[tuple[int, int, int]] = []
        opened: dict[int, int] = {}
        taken = 0
        for at, tag in enumerate(tags):
            if tag.start < taken:
                continue
            offset, taken = rewrite.offset(tag.start), tag.end
            whole = self._element(tag, tags[partners[at]]) if at in partners else None
            if whole is not None:
                taken = tags[partners[at]].end
            replacement = self._replacement(tag) if whole is None else whole
            rewrite.replace(tag.start, taken, replacement)
            if whole is None:
                tables.add(tag.name, tag.closes, tag.attributes, offset, offset + len(replacement))
            if tag.name in _HEADINGS and at in partners:
                opened[partners[at]] = offset
            elif at in opened:
                headings.append((opened[at], offset, _HEADINGS[tag.name]))
        self.text = text = rewrite.text()
        self.grids = tables.grids(text)
        self.headings = [
            Heading(start, level, cell_at(text, start, min(end, start + 1000)).text) for start, end, level in headings
        ]

    def _element(self, tag: Tag, closing: Tag) -> str | None:
        """What stands for a whole element, or None if its content is to be read on."""
        if tag.name in _UNSEEN or (tag.attributes and _hides(tag.attributes[:_LONGEST_ROW])):
            return ""
        if tag.name not in _INLINE or closing.start - tag.end > _LONGEST_ROW // 8:
            return None
        source = self.rewrite.source
        if tag.name == "sup":
            inner, following = _bare(source[tag.end : closing.start]), _bare(source[closing.end : closing.end + 80])
            raised = raised_text(self.rewrite.before(tag.start, BEHIND), inner.strip(), following)
            return None if raised == inner.strip() else raised
        inner = source[tag.end : closing.start].strip()
        if len(inner) == 2 and inner.isdecimal():
            follows_element = source.endswith(f"</{tag.name}>", 0, tag.start)
            return cents_mark(self.rewrite.before(tag.start, BEHIND), tag.attributes, follows_element) + inner
        return None

    def _replacement(self, tag: Tag) -> str:
        if not tag.name or tag.name in _INLINE:
            return tag.text
        if tag.name in ("td", "th"):
            return " " if tag.closes else "| "
        if tag.name == "dt":
            return ":" if tag.closes else "\n"
        if tag.name == "dd" and not tag.closes:
            return " "
        line = self.rewrite.source[max(tag.start - _LONGEST_ROW, 0) : tag.start] if tag.name == "br" else ""
        return " " if line.rpartition("\n")[2].startswith("|") else "\n"  # a row of Markdown goes on after <br>


@lru_cache(maxsize=512)  # a page repeats a few styles
def _hides(attributes: str) -> bool:
    return bool(_HIDDEN.search(attributes))


def _tags(source: str) -> Iterator[Tag]:
    at = 0
    missing: set[re.Pattern[str]] = set()
    while found := _MARKUP.search(source, at):
        start, at = found.span()
        slash, name, attributes, comment, entity = found.groups("")
        name = name.lower()
        ending = _COMMENT_END if comment else None if slash else _RAW_ENDS.get(name)
        if ending:
            if closed := ending not in missing and ending.search(source, at):
                at = closed.end()
                yield Tag(start, at)
            else:
                missing.add(ending)
        elif not name:
            yield Tag(start, at, text=_unescaped(entity))
        elif "=" in attributes or name in _TAKE_BARE_ATTRIBUTES or attributes.strip(" \t\r\n/") in ("", "hidden"):
            yield Tag(start, at, name, bool(slash), attributes)  # and not the "<b and c>" of an inequality


def _partners(tags: list[Tag]) -> dict[int, int]:
    """The position of the closing tag of each opening one that has any."""
    partners = {}
    open_tags: defaultdict[str, list[int]] = defaultdict(list)
    for at, tag in enumerate(tags):
        if tag.closes and open_tags[tag.name]:
            partners[open_tags[tag.name].pop()] = at
        elif tag.name and not (tag.closes or tag.name in _VOID or tag.attributes.endswith("/")):
            open_tags[tag.name].append(at)
    return partners


def _bare(source: str) -> str:
    return _MARKUP.sub(lambda found: _unescaped(found["entity"] or ""), source)


@word_cache(256)
def _unescaped(entity: str) -> str:
    from html import unescape  # its table of entities is slow to load, and queries seldom need it

    return unescape(unescape(entity))
