"""What people add to a PDF's page: the values of a form, typed notes, and strokes through text."""

import ctypes
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from numseek.indexer.sources.pdf.rules import Stroke

_PASSWORD_FIELD = 1 << 13


class Entry(NamedTuple):
    """Some text, and the box that shows it, on the page as it is stored."""

    text: str
    left: float
    right: float
    low: float
    high: float


def read_annotations(pdfium: Any, page: Any) -> tuple[list[Entry], list[Stroke]]:
    """Those that are shown. The form's values need `init_forms` to have been called on the document."""
    entries: list[Entry] = []
    strokes: list[Stroke] = []
    box = pdfium.FS_RECTF()
    for at in range(pdfium.FPDFPage_GetAnnotCount(page.raw)):
        annotation, text = pdfium.FPDFPage_GetAnnot(page.raw, at), ""
        is_hidden = pdfium.FPDFAnnot_GetFlags(annotation) & (
            pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
        )
        kind = None if is_hidden else pdfium.FPDFAnnot_GetSubtype(annotation)
        if kind == pdfium.FPDF_ANNOT_WIDGET and page.pdf.formenv:
            text = _field_value(pdfium, page.pdf.formenv.raw, annotation)
        elif kind == pdfium.FPDF_ANNOT_FREETEXT:
            text = _string(partial(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents"))
        elif kind == pdfium.FPDF_ANNOT_STRIKEOUT:
            strokes += _strokes(pdfium, annotation)
        if text.strip() and pdfium.FPDFAnnot_GetRect(annotation, box):
            entries.append(
                Entry(" ".join(text.split()), *sorted((box.left, box.right)), *sorted((box.bottom, box.top)))
            )
        pdfium.FPDFPage_CloseAnnot(annotation)
    return entries, strokes


def _field_value(pdfium: Any, form: Any, field: Any) -> str:
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, field)
    if kind in (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON):
        return "☒" if pdfium.FPDFAnnot_IsChecked(form, field) else "☐"
    if kind in (pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX):
        options = range(pdfium.FPDFAnnot_GetOptionCount(form, field))
        if chosen := [at for at in options if pdfium.FPDFAnnot_IsOptionSelected(form, field, at)]:
            return ", ".join(_string(partial(pdfium.FPDFAnnot_GetOptionLabel, form, field, at)) for at in chosen)
    elif kind != pdfium.FPDF_FORMFIELD_TEXTFIELD or pdfium.FPDFAnnot_GetFormFieldFlags(form, field) & _PASSWORD_FIELD:
        return ""
    return _string(partial(pdfium.FPDFAnnot_GetFormFieldValue, form, field))


def _string(get: Callable[[Any, int], int]) -> str:
    size = get(None, 0)
    units = (ctypes.c_ushort * (size // 2))()
    get(units, size)
    return bytes(units)[:-2].decode("utf-16-le", "replace")


def _strokes(pdfium: Any, annotation: Any) -> Iterator[Stroke]:
    quad = pdfium.FS_QUADPOINTSF()
    for at in range(pdfium.FPDFAnnot_CountAttachmentPoints(annotation)):
        pdfium.FPDFAnnot_GetAttachmentPoints(annotation, at, quad)
        xs, middle = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1 + quad.y2 + quad.y3 + quad.y4) / 4
        yield Stroke((min(xs), middle), (max(xs), middle))
