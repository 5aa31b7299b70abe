"""Files that are one document each: text, Markdown, HTML and PDF."""

import codecs
import re
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import Any

from numseek.indexer.errors import NumseekError
from numseek.indexer.limits import MAX_DOCUMENT_CHARACTERS, MAX_RECORD_CHARACTERS
from numseek.indexer.sources.source import Bad, Row, Source
from numseek.indexer.sources.streams import has_undecoded, open_bytes, read_head, read_lines, undecoded_cause

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.{0,20000}?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)
_CHARSET = re.compile(rb"<meta[^>]{0,200}charset=[\"']?([\w-]+)", re.IGNORECASE)
_HIDDEN = re.compile("script|style|template|noscript|svg|nav|title|select")
_BLOCK = re.compile("p|div|h[1-6]|[oud]l|table|pre|blockquote|section|article|header|footer|main|aside|figure|hr")
_LINE = re.compile("br|li|tr|dt|caption|figcaption|address")
_SUPERSCRIPTS = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")


def read_each_line(source: Source, encoding: str) -> Iterator[Row]:
    """Every line that isn't blank, as a document."""
    for number, line in read_lines(source, encoding):
        if line.strip():
            yield Row("line", number, Bad(undecoded_cause(encoding)) if has_undecoded(line) else line.strip())


def read_text(source: Source, encoding: str) -> dict[str, Any]:
    """A text file as it is."""
    return {"text": _whole_text(source, encoding, MAX_DOCUMENT_CHARACTERS).strip()}


def read_html(source: Source, encoding: str) -> dict[str, Any]:
    """The text that a page shows, and its title."""
    return _visible(_whole_text(source, encoding, MAX_RECORD_CHARACTERS))


def read_markdown(source: Source, encoding: str) -> dict[str, Any]:
    """Markdown without its markup, which would part numbers from their units. Front matter gives the fields."""
    import yaml  # type: ignore[import-untyped, unused-ignore]
    from markdown_it import MarkdownIt

    text, fields = _whole_text(source, encoding, MAX_DOCUMENT_CHARACTERS), {}
    if found := _FRONT_MATTER.match(text):
        try:
            matter = yaml.load(found[1], yaml.BaseLoader)  # All strings, since YAML would read 02134 as octal.
        except (yaml.YAMLError, RecursionError):
            matter = None  # Two horizontal rules with prose between them.
        if isinstance(matter, dict):
            text, fields = text[found.end() :], matter
    page = _visible(MarkdownIt("commonmark").enable("table").render(text))
    return page | fields | {"text": page["text"]}


def declared_encoding(source: Source) -> str | None:
    """The encoding that an HTML page states. Browsers take Latin-1 to mean Windows-1252."""
    with open_bytes(source) as stream:
        found = _CHARSET.search(stream.read(4096))
    try:
        name = codecs.lookup(found[1].decode()).name if found else None
    except LookupError:
        return None
    return "cp1252" if name in ("iso8859-1", "ascii") else name


def _whole_text(source: Source, encoding: str, limit: int) -> str:
    text = read_head(source, encoding, limit + 2)
    check_size(source, len(text), limit)
    if has_undecoded(text):
        number = next(number for number, line in enumerate(text.split("\n"), 1) if has_undecoded(line))
        raise NumseekError(f"{source.name}, line {number}: {undecoded_cause(encoding)}")
    return text


def check_size(source: Source, characters: int, limit: int = MAX_DOCUMENT_CHARACTERS) -> None:
    """Refuse a file that is too long to be one document."""
    if characters > limit:
        raise NumseekError(f"{source.name}: it is over the limit of {limit:,} characters for one document; split it")


def _visible(html: str) -> dict[str, Any]:
    page = _Page()
    page.feed(html)
    page.close()
    lines = (" ".join(line.split()).strip("| ") for line in "".join(page.parts).split("\n"))
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
    title = " ".join((page.title or page.heading).split())
    return {"text": text, "title": title} if title else {"text": text}


class _Page(HTMLParser):
    """Collects what a browser would show, with breaks where it would put them."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.title = self.heading = ""
        self._hidden: list[str] = []
        self._heading_start = 0
        self._raised = self._preformatted = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if _HIDDEN.fullmatch(tag):
            self._hidden.append(tag)
        elif tag in ("td", "th"):
            self.parts.append(" | ")
        elif tag == "dd":
            self.parts.append(" ")
        elif _LINE.fullmatch(tag):
            self.parts.append("\n")
        elif _BLOCK.fullmatch(tag):
            self.parts.append("\n\n")
        self._raised = tag == "sup"
        self._preformatted |= tag == "pre"
        if tag == "h1":
            self._heading_start = len(self.parts)

    def handle_endtag(self, tag: str) -> None:
        if tag in self._hidden:
            del self._hidden[self._hidden.index(tag) :]
        if tag == "h1" and not self.heading:
            self.heading = "".join(self.parts[self._heading_start :])
        if _BLOCK.fullmatch(tag):
            self.parts.append("\n\n")
        self._raised = False
        self._preformatted &= tag != "pre"

    def handle_data(self, data: str) -> None:
        if self._hidden == ["title"]:
            self.title += data
        if self._hidden:
            return
        if self._raised and data.strip().lstrip("-−").isdigit():
            # Shops raise the cents of $19⁹⁹. Anywhere else, plain digits would make 106 of 10⁶.
            cents = len(data) == 2 and re.search(r"[$€£] ?\d[\d,]*$", "".join(self.parts[-3:])[-30:])
            data = f".{data}" if cents else data.translate(_SUPERSCRIPTS)
        self.parts.append(data if self._preformatted else data.replace("\n", " "))
