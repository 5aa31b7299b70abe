"""HTML pages as Markdown: what a browser shows, with its headings and tables."""

import codecs
import re
from dataclasses import dataclass, field
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from numseek.indexer.limits import MAX_RECORD_CHARACTERS
from numseek.indexer.sources.grids import Cell, write_table
from numseek.indexer.sources.prose import check_size, heading, literal, whole_text
from numseek.indexer.sources.scripts import as_cents, struck, subscript, superscript, with_cents_lowered
from numseek.indexer.sources.source import Source
from numseek.indexer.sources.streams import open_bytes
from numseek.indexer.sources.web.nesting import count_open_tags
from numseek.indexer.sources.web.visibility import hidden_and_struck

_CHARSET = re.compile(rb"<meta[^>]{0,200}charset=[\"']?([\w-]+)", re.IGNORECASE)
_BLOCK = re.compile(
    "p|div|h[1-6]|[oud]l|table|pre|blockquote|section|article|header|footer|main|aside|figure|hr|nav|form|fieldset"
    "|details|dialog|center|menu|hgroup|textarea|xmp"
)
_LINE = re.compile("br|li|dt|figcaption|address|summary|legend|option")
_SET_APART = re.compile("dd|button|label|select|input|img|text|rt")
_EMPTY_RAW_TEXT = re.compile(r"<(script|style|title|textarea|iframe)\b([^<>]*+)(?<=/)>(?!\s*</\1)", re.IGNORECASE)
_SHIFT = re.compile(
    r"vertical-align\s*:\s*(?:(?P<sup>super)|(?P<sub>sub))|(?<![\w-])top\s*:\s*(?P<up>-)", re.IGNORECASE
)
_CENTS_CLASS = re.compile(r"cents?(?![a-z])|fraction|decimal|pence", re.IGNORECASE)
_NOTE_MARKS = re.compile(r"(?:\(\w\w?\)|[, ])++")
_SPACE = re.compile(r"\s+")
_AFTER_STRUCK = "\x03"  # a space, unless punctuation follows
_TOUCHING = re.compile(rf"{_AFTER_STRUCK}(?=[.,;:)])")
_UNSEEN = dict.fromkeys([0x01, 0x02, 0x03, 0xAD, 0x200B, 0xFEFF])
# Preformatted spaces and tabs go in disguise, past the collapsing of the others.
_DISGUISED, _REVEALED = str.maketrans(" \t", "\x01\x02"), str.maketrans("\x01\x02", " \t")
_USUAL_REWRITES = 3


def read_html(source: Source, encoding: str) -> dict[str, Any]:
    """The text that a page shows, and its title."""
    return visible(source, whole_text(source, encoding, MAX_RECORD_CHARACTERS))


def declared_encoding(source: Source) -> str | None:
    """The encoding that an HTML page states. Browsers take Latin-1 to mean Windows-1252."""
    with open_bytes(source) as stream:
        found = _CHARSET.search(stream.read(4096))
    try:
        name = codecs.lookup(found[1].decode()).name if found else None
    except LookupError:
        return None
    return "cp1252" if name in ("iso8859-1", "ascii") else name


def visible(source: Source, html: str) -> dict[str, Any]:
    """The "text" of some HTML, and a "title" if it has one or a first-level heading."""
    html = _EMPTY_RAW_TEXT.sub(r"<\1\2></\1>", html)  # as XHTML writes them
    open_tags = count_open_tags(source, html)
    if open_tags["title"] > 0:
        html = re.sub(r"(?i)<title>([^<]*+)(?!</title)", r"<title>\1</title>", html)
    for tag in "script", "style", "template", "iframe":
        if open_tags[tag] > 0 and html.lower().rfind(f"<{tag}") > html.lower().rfind(f"</{tag}"):
            source.note(f"a <{tag}> is never closed, so the rest of the page is left out, as in a browser")
    page = LexborHTMLParser(html)
    writer = _Writer(source, *hidden_and_struck(page, open_tags))
    if page.body:
        writer.write(page.body)
    text = with_cents_lowered(_tidy(writer.parts).translate(_REVEALED))
    named = page.css_first("title:not(svg title)")
    title = " ".join(((named.text() if named else "") or writer.first_heading).split())
    return {"text": text, "title": title} if title else {"text": text}


def _tidy(parts: list[str]) -> str:
    text = _TOUCHING.sub("", "".join(parts)).replace(_AFTER_STRUCK, " ")
    lines = (" ".join(line.split()) for line in text.split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


@dataclass
class _Table:
    rows: list[list[Cell]] = field(default_factory=list)
    has_headers: bool = False


class _Writer:
    """Collects a tree's text, with breaks where a browser would put them."""

    def __init__(self, source: Source, hidden: set[int], struck: set[int]) -> None:
        self.parts: list[str] = []
        self.first_heading = ""
        self._source, self._hidden, self._struck = source, hidden, struck
        self._striking = 0
        self._rewritten = 0  # characters, which nested tables and headings take up again at each level
        self._tables: list[_Table] = []
        self._preformatted = 0

    def write(self, root: LexborNode) -> None:
        """Walks without recursion, since unclosed tags nest deeply."""
        pending: list[tuple[LexborNode, int | None]] = [(root, None)]
        while pending:
            node, start = pending.pop()
            if start is not None:
                self._leave(node, node.tag or "", start)
            elif node.is_text_node:
                self._add_text(node)
            elif node.is_element_node and node.mem_id not in self._hidden:
                self._enter(node, node.tag or "")
                pending.append((node, len(self.parts)))
                pending += reversed([(child, None) for child in node.iter(include_text=True)])

    def _add_text(self, node: LexborNode) -> None:
        text = (node.text_content or "").translate(_UNSEEN)
        text = literal(text).translate(_DISGUISED) if self._preformatted else _SPACE.sub(" ", text)
        if text[:1] in ("$", "€", "£") and text[1:2].isdigit() and self._before()[-1:].isdigit():
            text = " " + text
        elif text[:1] == "#" and self._before().rstrip(" ")[-1:] in ("", "\n"):
            text = literal(text)
        self.parts.append(text)

    def _before(self, end: int | None = None) -> str:
        end = len(self.parts) if end is None else end
        return "".join(part[-40:] for part in self.parts[max(end - 12, 0) : end])

    def _count(self, characters: int) -> None:
        self._rewritten += characters
        check_size(self._source, self._rewritten // _USUAL_REWRITES)

    def _take(self, start: int) -> str:
        self._count(sum(map(len, self.parts[start:])))
        text = _tidy(self.parts[start:])
        del self.parts[start:]
        return text

    def _enter(self, node: LexborNode, tag: str) -> None:
        if _BLOCK.fullmatch(tag):
            self.parts.append("\n\n")
        elif tag == "br" or (_LINE.fullmatch(tag) and not self._before().rstrip(" ").endswith("\n")):
            self.parts.append("\n")
        elif _SET_APART.fullmatch(tag):
            self.parts.append(" ")
        if tag == "table":
            self._tables.append(_Table())
        elif tag == "tr" and self._tables:
            self._tables[-1].rows.append([])
        elif tag == "ol" and _number(node, "start", 9999) > 1:
            self.parts.append(f"{node.attrs['start']}.\n")
        self._preformatted += tag == "pre"
        self._striking += node.mem_id in self._struck

    def _leave(self, node: LexborNode, tag: str, start: int) -> None:
        self._preformatted -= tag == "pre"
        if tag in ("td", "th") and self._tables and self._tables[-1].rows:
            text = self._take(start).translate(_REVEALED)
            text = struck(text) if self._striking else text
            self._tables[-1].rows[-1].append(
                Cell(text, _number(node, "colspan", 1000), _number(node, "rowspan", 65534))
            )
            self._tables[-1].has_headers |= tag == "th"
        elif tag == "table":
            table, caption = self._tables.pop(), self._take(start)
            written = write_table(table.rows, has_headers=table.has_headers)
            self.parts += caption, "\n\n", written.replace("  ", " \x01")
            self._count(len(written))
        elif tag[0] == "h" and tag[1:].isdigit():
            self._write_heading(int(tag[1:]), self._take(start))
        elif len(self.parts) - start < 8:
            self._write_script(node, tag, start)
        if node.mem_id in self._struck:
            self._striking -= 1
            if not self._striking:
                self.parts[start:] = [" ", struck("".join(self.parts[start:])), _AFTER_STRUCK]
        if _BLOCK.fullmatch(tag):
            self.parts.append("\n\n")
        elif tag != "dt" and tag != "br" and _LINE.fullmatch(tag):
            self.parts.append("\n")
        elif _SET_APART.fullmatch(tag):
            self.parts.append("\n" if tag == "dd" else " ")

    def _write_heading(self, level: int, text: str) -> None:
        title, _, rest = text.partition("\n\n")  # An unclosed heading holds the paragraphs after it.
        self.parts += heading(level, title), "\n\n", rest
        if level == 1 and not self.first_heading:
            self.first_heading = title

    def _write_script(self, node: LexborNode, tag: str, start: int) -> None:
        """Rewrite a short element that is raised or lowered, or that holds a price's cents."""
        text = "".join(self.parts[start:])
        if not text.strip() or len(text) > 60:
            return
        shift = _SHIFT.search(node.attrs.get("style") or "")
        kind = shift.lastgroup if shift and not _BLOCK.fullmatch(tag) else tag
        is_raised = kind == "sup" or (kind == "up" and (len(text) < 6 or bool(_NOTE_MARKS.fullmatch(text))))
        before, is_cents = self._before(start), _CENTS_CLASS.search(node.attrs.get("class") or "")
        if cents := as_cents(text.strip(), before.rstrip() if is_cents or is_raised else before, bool(is_cents)):
            if text[0].isspace() and not (is_cents or is_raised):
                return
            del self.parts[start:]
            for at in reversed(range(start)):  # The parts stay in place, since open elements point at them.
                self.parts[at] = self.parts[at].rstrip()
                if self.parts[at]:
                    break
            self.parts.append(cents + " " * text[-1].isspace())
        elif is_raised or kind == "sub":
            self.parts[start:] = [(superscript if is_raised else subscript)(text, before)]


def _number(node: LexborNode, attribute: str, most: int) -> int:
    value = (node.attrs.get(attribute) or "").strip()[:9]
    return min(max(int(value), 1), most) if value.isdecimal() else 1
