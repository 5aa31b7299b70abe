"""What is on a PDF's page, as PDFium reports it: words and ruled lines, upright and measured from the top."""

import ctypes
import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import Any, NamedTuple

from numseek.indexer.errors import require
from numseek.indexer.sources.pdf.annotations import Entry, read_annotations
from numseek.indexer.sources.pdf.rules import Rule, page_objects, read_strokes, rules_between, turned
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
_VALUE_STARTS = frozenset(map(ord, "$€£¥0123456789"))


@dataclass(slots=True)
class Word:
    """Characters that follow each other on one baseline. `order` counts words as the file has them."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool
    italic: bool
    order: int
    after_space: bool  # An italic f reaches over the space that follows it, so no gap shows one.
    stroke: Rule | None = None  # the line that strikes it out


class Content(NamedTuple):
    """The words that run in one direction, with the page turned so that they read from left to right.

    Attributes:
        edges: The tops and bottoms of shaded areas.
    """

    words: list[Word]
    level: list[Rule]
    upright: list[Rule]
    edges: list[Rule]


def estimate_characters(page: Any) -> int:
    """How many would fit in a page's pieces of text. To count them, PDFium takes a hundred bytes for each."""
    pdfium = require("pypdfium2.raw", "files")
    left, low, right, high, size = (ctypes.c_float() for _ in range(5))
    matrix, ems = pdfium.FS_MATRIX(), 0.0
    for piece, _ in page_objects(pdfium, page, pdfium.FPDF_PAGEOBJ_TEXT):
        pdfium.FPDFPageObj_GetBounds(piece, left, low, right, high)
        length = max(right.value - left.value, high.value - low.value)
        if 0 < length < 2 * min(right.value - left.value, high.value - low.value):  # a single letter, as browsers write
            ems += 0.5
            continue
        pdfium.FPDFPageObj_GetMatrix(piece, matrix)
        pdfium.FPDFTextObj_GetFontSize(piece, size)
        em = abs(size.value) * math.hypot(matrix.a, matrix.b) or 1.0
        ems += max(length, em / 2) / em
    return round(min(2 * ems, 1e12))


def read_content(page: Any) -> list[Content]:
    """A page's content for each direction of writing on it, the commonest first."""
    pdfium = require("pypdfium2.raw", "files")
    entries, strokes = read_annotations(pdfium, page)
    text_page = page.get_textpage()
    strokes += read_strokes(pdfium, page) if text_page.count_chars() else ()
    rules = cache(lambda angle: turned(strokes, *_direction(angle)))
    by_angle = _words(pdfium, text_page, lambda angle: rules(angle)[0])
    angles = sorted(by_angle, key=lambda angle: -len(by_angle[angle])) or [0] * bool(entries)
    if entries:
        words = by_angle.setdefault(angles[0], [])
        words += [_as_word(entry, words, *_direction(angles[0])) for entry in entries]
    contents = []
    for angle in angles:
        level, upright, edges = rules(angle)
        striking = _confirm_strokes(by_angle[angle])
        contents.append(Content(by_angle[angle], [rule for rule in level if rule not in striking], upright, edges))
    return contents


def _direction(angle: int) -> tuple[float, float]:
    return math.cos(math.radians(angle)), math.sin(math.radians(angle))


def _as_word(entry: Entry, words: list[Word], cos: float, sin: float) -> Word:
    """A form's value takes the line and the type of the nearest word beside its box."""
    corners = [(x * cos + y * sin, x * sin - y * cos) for x, y in ((entry.left, entry.low), (entry.right, entry.high))]
    (left, right), (top, bottom) = map(sorted, zip(*corners, strict=True))
    beside = [word for word in words if top < word.baseline - 0.3 * word.size < bottom]
    label = min(beside, key=lambda word: min(abs(left - word.right), abs(word.left - right) + 20), default=None)
    size = label.size if label else words[0].size if words else 10.0
    baseline = label.baseline if label else min(top + size, bottom)
    right = min(right, left + 1 + 0.5 * size * len(entry.text))
    return Word(entry.text, left + 1, right, baseline, size, False, False, label.order if label else 0, True)


def _confirm_strokes(words: list[Word]) -> set[Rule]:
    """The lines that start and end with the words that they cross. Any other is part of a drawing."""
    crossed: dict[Rule, list[Word]] = defaultdict(list)
    for word in words:
        if word.stroke:
            crossed[word.stroke].append(word)
    for rule, under in list(crossed.items()):
        overhang = max(min(word.left for word in under) - rule.start, rule.end - max(word.right for word in under))
        if overhang > under[0].size or not any(map(str.isalnum, "".join(word.text for word in under))):
            for word in crossed.pop(rule):
                word.stroke = None
    return set(crossed)


def _crossing(rules: Sequence[Rule], left: float, right: float) -> Rule | None:
    return next((rule for rule in rules if rule.start < (left + right) / 2 < rule.end), None)


def _words(pdfium: Any, text_page: Any, level: Callable[[int], list[Rule]]) -> dict[int, list[Word]]:
    by_angle: dict[int, list[Word]] = defaultdict(list)
    handle, box, matrix = text_page.raw, pdfium.FS_RECTF(), pdfium.FS_MATRIX()
    x, y, font = ctypes.c_double(), ctypes.c_double(), ctypes.create_string_buffer(256)
    get_code, get_box, get_origin = (
        pdfium.FPDFText_GetUnicode,
        pdfium.FPDFText_GetLooseCharBox,
        pdfium.FPDFText_GetCharOrigin,
    )
    word, cos, sin, space_at = None, 1.0, 0.0, -2
    orders = count()
    through: Sequence[Rule] = ()  # the rules at the height of the word's letters

    def extent() -> tuple[float, float, float]:
        right = (box.right if cos > 0 else box.left) * cos + (box.top if sin > 0 else box.bottom) * sin
        return x.value * cos + y.value * sin, right, x.value * sin - y.value * cos

    def starts_value(before: Word, at: int, left: float) -> bool:
        """Whether a digit or a sign that touches a word is in the next cell."""
        if chr(get_code(handle, at)) in "$€£¥" and before.text[-1] in "0123456789)%—":
            return True
        if not before.text[-1].isalpha() and left > before.right - 0.3 * before.size:
            return False
        first, second = (pdfium.FPDFText_GetTextObject(handle, each) for each in (at - 1, at))
        return ctypes.cast(first, ctypes.c_void_p).value != ctypes.cast(second, ctypes.c_void_p).value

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
            and not (code in _VALUE_STARTS and starts_value(word, at, left))
            and not (through and _crossing(through, left, right) != word.stroke)
        ):
            word.text += chr(code)
            word.right = max(right, word.right)
            continue
        pdfium.FPDFText_GetMatrix(handle, at, matrix)
        signed_size = pdfium.FPDFText_GetFontSize(handle, at)
        angle = round(math.degrees(math.atan2(matrix.b * signed_size, matrix.a * signed_size)) / 15) * 15 % 360
        cos, sin = _direction(angle)
        size = abs(signed_size * (matrix.d * cos - matrix.c * sin)) or 1.0
        font.value = b""
        pdfium.FPDFText_GetFontInfo(handle, at, font, len(font), None)
        bold, italic = bool(_BOLD.search(font.value)), bool(_ITALIC.search(font.value))
        word = Word(chr(code), *extent(), size, bold, italic, next(orders), after_space=space_at == at - 1)
        if through := rules_between(level(angle), word.baseline - 0.48 * size, word.baseline - 0.17 * size):
            word.stroke = _crossing(through, word.left, word.right)
        by_angle[angle].append(word)
    for words in by_angle.values():
        for each in words:
            if not (each.text.isascii() and each.text.isprintable()):  # Characters past U+FFFF come in two halves.
                whole = each.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
                each.text = whole.translate(_CHARACTERS)
    return {angle: kept for angle, words in by_angle.items() if (kept := [each for each in words if each.text])}
