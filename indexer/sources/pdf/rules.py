"""The straight lines on a PDF's page, and the edges of its shaded areas."""

import ctypes
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

_THICKEST_RULE = 3.0
_MOST_SEGMENTS = 20_000  # more than that is a drawing

Point = tuple[float, float]


class Stroke(NamedTuple):
    """A straight line on the page as it is stored."""

    start: Point
    end: Point
    is_edge: bool = False


class Rule(NamedTuple):
    """A level or an upright line: where it lies across its direction, and from where to where it runs."""

    at: float
    start: float
    end: float


def rules_between(rules: Sequence[Rule], start: float, end: float) -> Sequence[Rule]:
    """Those of some sorted rules that lie between two places."""
    return rules[bisect_left(rules, (start,)) : bisect_right(rules, (end,))]


def page_objects(pdfium: Any, page: Any, kind: int) -> Iterator[tuple[Any, tuple[Any, ...]]]:
    """Each object of a kind, with the forms that hold it from the inside out. pypdfium2's own walk is far slower."""
    pending: list[tuple[Any, ...]] = [()]
    while pending:
        forms = pending.pop()
        holder = forms[0] if forms else page.raw
        count = pdfium.FPDFFormObj_CountObjects if forms else pdfium.FPDFPage_CountObjects
        get = pdfium.FPDFFormObj_GetObject if forms else pdfium.FPDFPage_GetObject
        for at in range(count(holder)):
            found = pdfium.FPDFPageObj_GetType(each := get(holder, at))
            if found == kind:
                yield each, forms
            elif found == pdfium.FPDF_PAGEOBJ_FORM:
                pending.append((each, *forms))


def read_strokes(pdfium: Any, page: Any) -> Iterator[Stroke]:
    """A thin filled shape is a line, unless it is a narrow cell in a shaded row."""
    shapes = [
        (points, colour, min(xs), max(xs), min(ys), max(ys))
        for points, colour in _shapes(pdfium, page)
        for xs, ys in [zip(*points, strict=True)]
    ]
    shades = {
        (colour, round(low), round(high))
        for _, colour, left, right, low, high in shapes
        if colour and min(right - left, high - low) > _THICKEST_RULE
    }
    for points, colour, left, right, low, high in shapes:
        thickest = _THICKEST_RULE / 2 if colour and min(colour) > 150 else _THICKEST_RULE  # A pale strip is a shade.
        if high - low <= min(thickest, right - left):
            yield Stroke((left, (low + high) / 2), (right, (low + high) / 2))
        elif right - left <= thickest and (colour, round(low), round(high)) not in shades:
            yield Stroke(((left + right) / 2, low), ((left + right) / 2, high))
        else:
            yield from (Stroke(start, end, bool(colour)) for start, end in pairwise(points))


def turned(strokes: Sequence[Stroke], cos: float, sin: float) -> tuple[list[Rule], list[Rule], list[Rule]]:
    """For one direction of writing: the level rules, the upright ones, and the tops and bottoms of shaded areas."""
    level: list[Rule] = []
    upright: list[Rule] = []
    edges: list[Rule] = []
    for start, end, is_edge in strokes if abs(cos * sin) < 0.01 else ():
        (x0, y0), (x1, y1) = ((x * cos + y * sin, x * sin - y * cos) for x, y in (start, end))
        if abs(y0 - y1) < 1 < abs(x0 - x1):
            (edges if is_edge else level).append(Rule(y0, min(x0, x1), max(x0, x1)))
        elif abs(x0 - x1) < 1 < abs(y0 - y1) and not is_edge:
            upright.append(Rule(x0, min(y0, y1), max(y0, y1)))
    return _joined(level), _joined(upright), _joined(edges)


def _shapes(pdfium: Any, page: Any) -> Iterator[tuple[list[Point], tuple[int, ...] | None]]:
    """The points of each visible shape, and its colour if it is only filled."""
    fills, strokes, budget = ctypes.c_int(), ctypes.c_int(), _MOST_SEGMENTS
    parts = [ctypes.c_uint() for _ in "rgba"]
    for path, forms in page_objects(pdfium, page, pdfium.FPDF_PAGEOBJ_PATH):
        count = pdfium.FPDFPath_CountSegments(path)
        if (budget := budget - count) < 0:
            return
        pdfium.FPDFPath_GetDrawMode(path, fills, strokes)
        pdfium.FPDFPageObj_GetFillColor(path, *parts)
        colour = tuple(part.value for part in parts[:3])
        if strokes.value or (fills.value and parts[3].value and min(colour) < 255):
            yield from ((points, None if strokes.value else colour) for points in _outlines(pdfium, path, forms, count))


def _outlines(pdfium: Any, path: Any, forms: tuple[Any, ...], count: int) -> list[list[Point]]:
    """The points of each part of a path, on the page."""
    stored, matrices = pdfium.FS_MATRIX(), []
    for each in path, *forms:
        pdfium.FPDFPageObj_GetMatrix(each, stored)
        matrices.append((stored.a, stored.b, stored.c, stored.d, stored.e, stored.f))
    x, y = ctypes.c_float(), ctypes.c_float()
    outlines: list[list[Point]] = []
    for at in range(count):
        segment = pdfium.FPDFPath_GetPathSegment(path, at)
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        if not outlines or pdfium.FPDFPathSegment_GetType(segment) != pdfium.FPDF_SEGMENT_LINETO:
            outlines.append([])
        across, up = x.value, y.value
        for a, b, c, d, e, f in matrices:
            across, up = a * across + c * up + e, b * across + d * up + f
        outlines[-1].append((across, up))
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
