"""Word documents as Markdown."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any
from xml.etree.ElementTree import Element

from numseek.indexer.errors import NumseekError
from numseek.indexer.sources.grids import Cell, write_table
from numseek.indexer.sources.office.package import children, open_package
from numseek.indexer.sources.prose import heading, literal
from numseek.indexer.sources.scripts import SYMBOL_FONT, Run, join_runs
from numseek.indexer.sources.source import Source

_HEADING_STYLE = re.compile(r"heading ([1-9])|title", re.IGNORECASE)
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SHIFTS = {"superscript": 1, "subscript": -1, "sup": 1, "sub": -1}
_NOT_CONTENT = ("del", "moveFrom", "pPr", "rPr", "sdtPr", "rt")
_OFF = ("0", "false", "off")
_LONGEST_BOLD_HEADING = 80

_Properties = dict[str, str]


def read_word(source: Source) -> dict[str, Any]:
    """The body, then the notes, and each page header and footer once. Tracked changes count as accepted."""
    with open_package(source) as (package, main):
        writer = _Writer([style for part in package.linked(main, "styles") for style in package.read(part)])
        parts = [main, *package.linked(main, "footnotes", "endnotes")]
        texts = [writer.write(package.read(part)) for part in parts]
        margins = (writer.write(package.read(part), plain=True) for part in package.linked(main, "header", "footer"))
        texts += dict.fromkeys(text for text in margins if not re.fullmatch(r"(?i)(?:page|of|[\W\d])*+", text))
    if not any(texts):
        raise NumseekError(f"{source.name}: it has no text. If it holds scans, run OCR on them first")
    return {"text": "\n\n".join(filter(None, texts))}


def _properties(element: Element | None) -> _Properties:
    return {} if element is None else {child.tag: child.get("val", "1") for child in element}


def _is_on(properties: _Properties, name: str) -> bool:
    return properties.get(name, "0") not in _OFF


def _within(element: Element, *tags: str) -> Iterator[Element]:
    """The nearest descendants with these tags, through wrappers such as content controls, links and insertions."""
    for child in children(element):
        if child.tag in tags:
            yield child
        elif child.tag not in _NOT_CONTENT:
            yield from _within(child, *tags)


class _Writer:
    def __init__(self, styles: list[Element]) -> None:
        self._definitions = {style.get("styleId", ""): style for style in styles if style.tag == "style"}
        self._styles: dict[str, _Properties] = {}
        self._note_numbers: dict[tuple[str, str], int] = {}

    def write(self, holder: Element, *, plain: bool = False) -> str:
        """The paragraphs and tables in a part, a cell or a text box. `plain` takes no bold line for a heading."""
        blocks: list[tuple[str, bool]] = []  # with whether each may share a paragraph with its like
        for element in _within(holder, "p", "tbl", "footnote", "endnote"):
            if element.tag == "p":
                blocks.append(self._paragraph(element, plain))
                blocks += [(self.write(box), False) for box in _within(element, "txbxContent")]
            elif element.tag == "tbl":
                blocks.append((self._table(element), False))
            elif number := self._note_numbers.get((element.tag, element.get("id", ""))):
                blocks.append((join_runs([Run(f"({number})", 1)]) + " " + self.write(element, plain=True), False))
        blocks = [("", False), *(block for block in blocks if block[0])]
        return "".join(
            ("\n" if above[1] and is_listed else "\n\n") + text for above, (text, is_listed) in pairwise(blocks)
        ).strip()

    def _style(self, name: str) -> _Properties:
        """A style's properties, of paragraphs and of runs, with those that it inherits."""
        if name not in self._styles:
            self._styles[name] = {}  # in case styles inherit in a circle
            if (style := self._definitions.get(name)) is not None:
                about = _properties(style)
                found = self._style(about.get("basedOn", "")) | _properties(style.find("pPr"))
                if titled := _HEADING_STYLE.fullmatch(about.get("name", "")):
                    found["outlineLvl"] = str(int(titled[1] or 1) - 1)
                self._styles[name] = found | _properties(style.find("rPr"))
        return self._styles[name]

    def _paragraph(self, paragraph: Element, plain: bool) -> tuple[str, bool]:
        own = _properties(paragraph.find("pPr"))
        style = self._style(own.get("pStyle", "")) | own
        runs = list(self._runs(paragraph, style, 0))
        text = join_runs(runs).strip()
        level = style.get("outlineLvl", "9")
        if level.isdecimal() and int(level) < 9:
            return heading(int(level) + 1, text), False
        is_bold = all(run.is_bold for run in runs if run.text.strip()) and not plain and "numPr" not in style
        if is_bold and len(text) < _LONGEST_BOLD_HEADING and text[:1].isalpha() and not re.search(r"[\t\n]|\.$", text):
            return heading(6, text), False
        return literal(text), "numPr" in style or "\t" in text

    def _runs(self, holder: Element, inherited: _Properties, shift: int) -> Iterator[Run]:
        for run in _within(holder, "r", "sup", "sub", "den"):
            if run.tag != "r":  # part of an equation
                yield Run("/" * (run.tag == "den"), shift)
                yield from self._runs(run, inherited, _SHIFTS.get(run.tag, shift))
                continue
            own = _properties(run.find("rPr"))
            style = inherited | self._style(own.get("rStyle", "")) | own
            if _is_on(style, "vanish"):
                continue
            for child in children(run):
                if child.tag in ("footnoteReference", "endnoteReference"):
                    note = child.tag.removesuffix("Reference"), child.get("id", "")
                    yield Run(f"({self._note_numbers.setdefault(note, len(self._note_numbers) + 1)})", 1, is_bold=True)
                elif child.tag == "ruby":
                    yield from self._runs(child, inherited, shift)
                else:
                    is_struck = _is_on(style, "strike") or _is_on(style, "dstrike")
                    yield Run(
                        _text(child), _SHIFTS.get(style.get("vertAlign", ""), shift), is_struck, _is_on(style, "b")
                    )

    def _table(self, table: Element) -> str:
        rows: list[list[Cell]] = []
        tops: dict[int, tuple[list[Cell], int]] = {}  # by column, where the latest cell is listed
        for row in _within(table, "tr"):
            about = _properties(row.find("trPr"))
            if "del" in about:
                continue
            column = int(about.get("gridBefore", 0))
            cells = [Cell("", column)] if column > 0 else []
            for cell in _within(row, "tc"):
                about, text = _properties(cell.find("tcPr")), self.write(cell, plain=True)
                span = max(int(about.get("gridSpan", 1)), 1)
                if about.get("vMerge", "restart") != "restart" and column in tops and not text:
                    listed, at = tops[column]
                    listed[at] = replace(listed[at], rows=listed[at].rows + 1)
                elif about.get("hMerge", "restart") != "restart" and cells and not text:
                    cells[-1] = replace(cells[-1], columns=cells[-1].columns + span)
                else:
                    tops[column] = cells, len(cells)
                    cells.append(Cell(text, span))
                column += span
            rows.append(cells)
        return write_table(rows, has_headers=table.find("tr/trPr/tblHeader") is not None)


def _text(element: Element) -> str:
    if element.tag == "sym":
        return (
            SYMBOL_FONT.get(int(element.get("char", "0"), 16) | 0xF000, " ") if element.get("font") == "Symbol" else " "
        )
    return (element.text or "").translate(SYMBOL_FONT) if element.tag == "t" else _CHARACTERS.get(element.tag, "")
