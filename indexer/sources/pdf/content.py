"""What is on a PDF's page, as PDFium reports it: words and ruled lines, upright and measured from the top."""

import ctypes
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from numseek.indexer.errors import require
from numseek.indexer.sources.scripts import SYMBOL_FONT

_BOLD = re.compile(rb"bold|black|heavy|demi|medi\b|-bd|cmbx|sfbx", re.IGNORECASE)
_ITALIC = re.compile(rb"ital|oblique|-it\b|cmti", re.IGNORECASE)
# PDFium gives the hyphen that ends a line as U+0002.
_CHARACTERS = {
    **dict.fromkeys([*range(32), 0x200B, 0xFEFF], ""),
    **dict.fromkeys([0x02, 0xAD, 0xFFFE], "-"),
    **dict(zip(range(0xFB00, 0xFB05), ["ff", "fi", "fl", "ffi", "ffl"], strict=True)),
    **SYMBOL_FONT,
}
_SPACES = frozenset([9, 10, 13, 32, 0xA0, *range(0x2000, 0x200B), 0x202F, 0x3000])
_THICKEST_RULE = 3.0
_MOST_SEGMENTS = 20_000  # more than that is a drawing

_Point = tuple[float, float]


@dataclass(slots=True)
class Word:
    """Characters that follow each other on one baseline. `order` is their place in the file."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool
    italic: bool
    order: int
    after_space: bool  # An italic f reaches over the space that follows it, so no gap shows one.


class Rule(NamedTuple):
    """A level or an upright line: where it lies across its direction, and from where to where it runs."""

    at: float
    start: float
    end: float


class Content(NamedTuple):
    """The words that run in one direction, with the page turned so that they read from left to right.

    Attributes:
        edges: The tops and bottoms of shaded areas.
    """

    words: list[Word]
    level: list[Rule]
    upright: list[Rule]
    edges: list[Rule]


def read_content(page: Any) -> list[Content]:
    """A page's content for each direction of writing on it, the commonest first."""
    pdfium = require("pypdfium2.raw", "files")
    by_angle = _words(pdfium, page.get_textpage())
    strokes = list(_strokes(pdfium, page)) if by_angle else []
    contents = []
    for angle, words in sorted(by_angle.items(), key=lambda item: -len(item[1])):
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        level: list[Rule] = []
        upright: list[Rule] = []
        edges: list[Rule] = []
        for *ends, is_edge in strokes if not angle % 90 else ():
            (x0, y0), (x1, y1) = ((x * cos + y * sin, x * sin - y * cos) for x, y in ends)
            if abs(y0 - y1) < 1 < abs(x0 - x1):
                (edges if is_edge else level).append(Rule(y0, min(x0, x1), max(x0, x1)))
            elif abs(x0 - x1) < 1 < abs(y0 - y1) and not is_edge:
                upright.append(Rule(x0, min(y0, y1), max(y0, y1)))
        contents.append(Content(words, _joined(level), _joined(upright), _joined(edges)))
    return contents


def _words(pdfium: Any, text_page: Any) -> dict[int, list[Word]]:
    by_angle: dict[int, list[Word]] = defaultdict(list)
    handle, box, matrix = text_page.raw, pdfium.FS_RECTF(), pdfium.FS_MATRIX()
    x, y, font = ctypes.c_double(), ctypes.c_double(), ctypes.create_string_buffer(256)
    get_code, get_box, get_origin = (
        pdfium.FPDFText_GetUnicode,
        pdfium.FPDFText_GetLooseCharBox,
        pdfium.FPDFText_GetCharOrigin,
    )
    word, cos, sin, space_at = None, 1.0, 0.0, -2

    def extent() -> tuple[float, float, float]:
        right = (box.right if cos > 0 else box.left) * cos + (box.top if sin > 0 else box.bottom) * sin
        return x.value * cos + y.value * sin, right, x.value * sin - y.value * cos

    for at in range(text_page.count_chars()):
        code = get_code(handle, at)
        if code in _SPACES or code > 0x10FFFF:
            word, space_at = None, space_at if code in (10, 13) else at
            continue
        get_box(handle, at, box)
        get_origin(handle, at, x, y)
        left, right, baseline = extent()
        if (
            word
            and abs(baseline - word.baseline) < 0.08 * word.size
            and word.left - 0.1 <= left < word.right + 0.25 * word.size
        ):
            word.text += chr(code)
            word.right = max(right, word.right)
            continue
        pdfium.FPDFText_GetMatrix(handle, at, matrix)
        signed_size = pdfium.FPDFText_GetFontSize(handle, at)
        angle = round(math.degrees(math.atan2(matrix.b * signed_size, matrix.a * signed_size)) / 15) * 15 % 360
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        size = abs(signed_size * (matrix.d * cos - matrix.c * sin)) or 1.0
        font.value = b""
        pdfium.FPDFText_GetFontInfo(handle, at, font, len(font), None)
        bold, italic = bool(_BOLD.search(font.value)), bool(_ITALIC.search(font.value))
        word = Word(chr(code), *extent(), size, bold, italic, at, after_space=space_at == at - 1)
        by_angle[angle].append(word)
    for words in by_angle.values():
        for each in words:
            if not (each.text.isascii() and each.text.isprintable()):  # Characters past U+FFFF come in two halves.
                whole = each.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
                each.text = whole.translate(_CHARACTERS)
    return {angle: kept for angle, words in by_angle.items() if (kept := [each for each in words if each.text])}


def _strokes(pdfium: Any, page: Any) -> Iterator[tuple[_Point, _Point, bool]]:
    """The ends of each straight line, and whether it is only the edge of a shaded area."""
    fills, strokes, budget = ctypes.c_int(), ctypes.c_int(), _MOST_SEGMENTS
    colour = [ctypes.c_uint() for _ in "rgba"]
    for path in page.get_objects([pdfium.FPDF_PAGEOBJ_PATH]):
        count = pdfium.FPDFPath_CountSegments(path.raw)
        if (budget := budget - count) < 0:
            return
        pdfium.FPDFPath_GetDrawMode(path.raw, fills, strokes)
        pdfium.FPDFPageObj_GetFillColor(path.raw, *colour)
        darkest = min(part.value for part in colour[:3])
        is_shaded, is_pale = fills.value and colour[3].value and darkest < 255, darkest > 150 and not strokes.value
        for points in _outlines(pdfium, path, count) if strokes.value or is_shaded else ():
            (left, right), (low, high) = ((min(values), max(values)) for values in zip(*points, strict=True))
            thickest = _THICKEST_RULE / 2 if is_pale else _THICKEST_RULE  # A pale strip is a narrow cell's shade.
            if high - low <= min(thickest, right - left):
                yield (left, (low + high) / 2), (right, (low + high) / 2), False
            elif right - left <= thickest:
                yield ((left + right) / 2, low), ((left + right) / 2, high), False
            else:
                yield from ((start, end, not strokes.value) for start, end in pairwise(points))


def _outlines(pdfium: Any, path: Any, count: int) -> list[list[_Point]]:
    """The points of each part of a path, on the page."""
    matrix, holder = path.get_matrix(), path.container
    while holder:
        matrix, holder = matrix.multiply(holder.get_matrix()), holder.container
    x, y = ctypes.c_float(), ctypes.c_float()
    outlines: list[list[_Point]] = []
    for at in range(count):
        segment = pdfium.FPDFPath_GetPathSegment(path.raw, at)
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        if not outlines or pdfium.FPDFPathSegment_GetType(segment) != pdfium.FPDF_SEGMENT_LINETO:
            outlines.append([])
        outlines[-1].append(matrix.on_point(x.value, y.value))
    return [points for points in outlines if len(points) > 1]


def _joined(rules: list[Rule]) -> list[Rule]:
    """Programs draw a line cell by cell. This gives whole lines, in order across the page."""
    tracks: list[list[Rule]] = []
    for rule in sorted(rules):
        if not tracks or rule.at - tracks[-1][0].at > 1.2:
            tracks.append([])
        tracks[-1].append(rule)
    joined: list[Rule] = []
    for track in tracks:
        at = track[0].at
        for _, start, end in sorted(track, key=lambda rule: rule.start):
            if joined and joined[-1].at == at and start <= joined[-1].end + 1.6:
                joined[-1] = Rule(at, joined[-1].start, max(end, joined[-1].end))
            else:
                joined.append(Rule(at, start, end))
    return joined
