"""PowerPoint presentations as Markdown, with each slide as a page."""

from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from numseek.indexer.errors import NumseekError
from numseek.indexer.pages import join_pages
from numseek.indexer.sources.grids import Cell, write_table
from numseek.indexer.sources.office.package import Link, Package, children, open_package
from numseek.indexer.sources.prose import heading, literal
from numseek.indexer.sources.scripts import SYMBOL_FONT, Run, join_runs
from numseek.indexer.sources.source import Source

_TITLES = ("title", "ctrTitle")
_FURNITURE = ("sldNum", "dt", "hdr", "sldImg")
_ON = ("1", "true")


def read_slides(source: Source) -> dict[str, Any]:
    """Each slide's title, its shapes and its notes. A hidden slide is a blank page, to keep the numbering."""
    with open_package(source) as (package, main):
        links = package.links(main)
        listed = package.read(main).iterfind("sldIdLst/sldId")
        pages = [_slide(package, links[slide.attrib["link"]].part) for slide in listed]
    if not any(pages):
        raise NumseekError(f"{source.name}: it has no text. If its slides are pictures, run OCR on them first")
    return {"text": join_pages(pages)}


def _slide(package: Package, part: str) -> str:
    slide = package.read(part)
    if slide.get("show", "1") not in _ON:
        return ""
    links = package.links(part)
    sheets = [slide, *(package.read(link.part) for link in links.values() if link.kind == "notesSlide")]
    trees = (tree for sheet in sheets for tree in sheet.iterfind("cSld/spTree"))
    return "\n\n".join(text for tree in trees for text in _shapes(package, links, tree) if text)


def _shapes(package: Package, links: dict[str, Link], group: Element) -> Iterator[str]:
    for shape in sorted(children(group), key=_reading_order):
        if _value(shape, "*/cNvPr", "hidden") in _ON or _role(shape) in _FURNITURE:
            continue
        if shape.tag == "grpSp":
            yield from _shapes(package, links, shape)
        elif shape.tag == "sp":
            yield heading(1, _text(shape)) if _role(shape) in _TITLES else literal(_text(shape))
        for content in shape.iterfind("graphic/graphicData/*"):
            if content.tag == "tbl":
                yield _table(content)
            elif link := links.get(content.get("link", "")):
                if link.kind == "chart":
                    yield from _chart(package, package.read(link.part))
                elif link.kind == "diagramData":
                    yield literal(_text(package.read(link.part)))


def _value(element: Element, path: str, attribute: str) -> str:
    found = element.find(path)
    return "" if found is None else found.get(attribute, "")


def _role(shape: Element) -> str:
    return _value(shape, "*/nvPr/ph", "type")


def _reading_order(shape: Element) -> tuple[bool, int, int]:
    """The title, then from the top down. A shape that its layout places has no position, and comes early."""
    path = "xfrm/off" if shape.tag == "graphicFrame" else "*/xfrm/off"
    top, left = (int(_value(shape, path, axis) or 0) for axis in "yx")
    return _role(shape) not in _TITLES, top, left


def _text(holder: Element) -> str:
    paragraphs = (join_runs(map(_run, children(paragraph))).strip() for paragraph in holder.iter("p"))
    return "\n".join(filter(None, paragraphs))


def _run(run: Element) -> Run:
    rise = float(_value(run, "rPr", "baseline").rstrip("%") or 0)
    text = "\n" if run.tag == "br" else "".join(each.text or "" for each in run.iter("t"))
    is_struck = _value(run, "rPr", "strike") in ("sngStrike", "dblStrike")
    return Run(text.translate(SYMBOL_FONT), (rise > 0) - (rise < 0), is_struck)


def _table(table: Element) -> str:
    rows = [
        [
            Cell(_text(cell), max(int(cell.get("gridSpan", 1)), 1), max(int(cell.get("rowSpan", 1)), 1))
            for cell in row.iterfind("tc")
            if cell.get("hMerge") not in _ON and cell.get("vMerge") not in _ON
        ]
        for row in table.iterfind("tr")
    ]
    return write_table(rows, has_headers=True)


def _chart(package: Package, chart: Element) -> Iterator[str]:
    """A chart's titles, then its values as a table with a row for each series."""
    yield from (literal(_text(title)) for title in chart.iter("title"))
    categories: dict[str, str] = {}
    series = []
    for each in chart.iter("ser"):
        categories |= {at: name for at, name in _points(each, "cat").items() if at not in categories}
        is_percent = "%" in each.findtext("val//formatCode", "")
        values = {at: _plotted(value, is_percent) for at, value in _points(each, "val").items()}
        series.append((each.findtext("tx//v", ""), values))
    package.count(len(categories) * len(series))
    rows = [[name, *(values.get(at, "") for at in categories)] for name, values in [("", categories), *series]]
    yield write_table([list(map(Cell, row)) for row in rows], has_headers=True)


def _points(series: Element, tag: str) -> dict[str, str]:
    return {point.get("idx", ""): point.findtext("v", "") for point in series.iterfind(f"{tag}//pt")}


def _plotted(value: str, is_percent: bool) -> str:
    try:
        return f"{float(value) * 100:.12g}%" if is_percent else f"{float(value):.15g}"
    except ValueError:
        return value
