"""What the page shows of a hit and of a whole document, as JSON values."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import PurePath
from typing import Any, Literal, cast

from pydantic import BaseModel

from numseek.engine.query.plan import Plan
from numseek.engine.search.citations import lacking
from numseek.engine.search.results import Hit, Verdict
from numseek.indexer.document import Document
from numseek.indexer.pages import page_at
from numseek.indexer.passages import Span
from numseek.indexer.reading.dates.period import describe_time
from numseek.indexer.reading.quantity import Quantity
from numseek.indexer.records.columns import field_quantities
from numseek.indexer.records.hidden import without_hidden
from numseek.indexer.settings import Settings
from numseek.server import fields, verdicts
from numseek.server.amounts import scale_of, stated
from numseek.server.excerpts import excerpt, topical_place
from numseek.server.layout import Layout, Piece, layout_around, layout_of
from numseek.server.shape import Shape

_LONGEST_TITLE = 200
_MOST_DIFFERENCES = 3
_JOINED_WITHIN = 400  # characters
_SHORT = 1500  # a text up to this long is shown from its start, wherever its numbers are
_FIRST_WORDS = re.compile(r"\w[^\n|]{0,40}\b")


class Mark(BaseModel):
    """A span of a document's source to open it at. `text` tells whether the document has changed since."""

    start: int
    text: str
    verdict: Verdict | Literal["answer", "sorted", "here"]


def card(hit: Hit, plan: Plan, shape: Shape) -> dict[str, Any]:
    """Everything in a hit's box."""
    own, layout = fields.visible(hit.fields, shape.settings), layout_for(hit)
    quantities, is_joined = field_quantities(own, shape.settings, hit.text), _is_joined(hit, own)
    prices, deciding = fields.prices_of(quantities, _items(hit)), _deciding(hit)
    title, skipped = _title(hit, own, layout, is_joined=is_joined)
    first = passage(hit, plan, layout, skipped)
    if (order := hit.sorted_by) and (order.field is not None or scale_of(order)) and order not in (*deciding, *prices):
        figure = hit.figure(order)
        label = ": ".join(filter(None, [figure.label, stated(order)]))
        first["verdicts"].append({"verdict": "sorted", "label": label, "about": [figure.period] * bool(figure.period)})
    said = {each.field for each in (*deciding, *prices, hit.sorted_by, hit.answer) if each} | shape.constant
    others = {name: value for name, value in own.items() if name not in said}
    shown = "".join(piece.get("text") or "" for block in first["blocks"] for piece in block.get("pieces", ()))
    period, is_long = hit.period and describe_time(hit.period), len(hit.passage) < len(hit.text) > _SHORT and not prices
    heading = layout.pieces(0, skipped, _placed(layout, _marks(hit))) if skipped else title and [{"text": title}]
    return {
        "id": hit.id,
        "title": heading,
        "about": [each for each in (hit.subject, period) if each and each not in (title or "")],
        "link": fields.link_of(own),
        "picture": fields.picture_of(own),
        "prices": [fields.price_words(price) for price in prices],
        "variant": fields.variant_of(own, quantities, prices[0]) if prices else None,
        "standing": verdicts.standing(hit),
        "missing": lacking(hit, plan),
        "run_on": is_joined,
        "passages": [first],
        "more_passages": is_long,
        "has_similar": not (is_long or period),
        "fields": fields.at_a_glance(
            others, quantities, {title, hit.subject, PurePath(hit.id).stem, *shown.splitlines()}, shape.facets
        ),
        "has_fields": bool(own),
    }


def alike(hit: Hit, shape: Shape) -> dict[str, Any]:
    """A line for an item that is like another, with the numbers in which it differs."""
    own = fields.visible(hit.fields, shape.settings)
    prices = fields.prices_of(field_quantities(own, shape.settings, hit.text), _items(hit))
    differences = sorted(hit.differences, key=lambda each: each.measure != "price")
    differing = (replace(each, quantity=replace(each.quantity, text=stated(each.quantity))) for each in differences)
    return {
        "id": hit.id,
        "title": fields.cut(fields.title_of(own) or _first_line(hit.text) or hit.id, 140),
        "link": fields.link_of(own),
        "picture": fields.picture_of(own),
        "prices": [fields.price_words(price) for price in prices],
        "differences": [str(each) for each in differing if each.change][:_MOST_DIFFERENCES],
    }


def passage(hit: Hit, plan: Plan, layout: Layout, skipped: int = 0) -> dict[str, Any]:
    """The excerpt of a hit, with its verdicts and where to cite it. `skipped` characters are in the card's title."""
    marks = _marks(hit)
    placed = _placed(layout, marks)
    opened = [
        Mark(start=start, text=hit.text[start:end], verdict=cast(Verdict, mark["verdict"]))
        for (start, end), mark in marks.items()
    ]
    opening: int | None = None if marks else layout.place(hit.passage_start)
    if len(hit.text) <= _SHORT:
        opening = 0
    elif skipped:
        opening = layout.place(hit.passage_start)
    elif not marks:
        opening = topical_place(
            layout, layout.span((hit.passage_start, hit.passage_start + len(hit.passage))), plan.topic
        )
        if words := _FIRST_WORDS.search(hit.text, layout.in_source(opening)):
            opened = [Mark(start=words.start(), text=words[0], verdict="here")]
    stretches, at = excerpt(layout, opening, placed, skipped), opened[0].start if opened else hit.passage_start
    page = page_at(Document(hit.id, hit.text, without_hidden(hit.fields)), at)
    headings = [fields.cut(heading, _LONGEST_TITLE) for heading in layout.outline.at(layout.place(at))[-1:]]
    blocks = layout.blocks(stretches, placed)
    if blocks[1:] and blocks[0]["kind"] == "heading" and blocks[0]["pieces"] == [{"text": each} for each in headings]:
        del blocks[0]  # the citation has it
    return {
        "start": hit.passage_start,
        "citation": " · ".join([f"page {page}"] * bool(page) + headings),
        "blocks": blocks,
        "whole": not layout.text[skipped:].strip() or stretches == [(skipped, len(layout.text))],
        "marks": [mark.model_dump() for mark in opened],
        "answer": verdicts.answer(hit, layout),
        "verdicts": verdicts.verdicts(hit, layout),
    }


def layout_for(hit: Hit) -> Layout:
    """All that a hit's card may show or refer to: the title, the passage, its numbers and their runners-up."""
    title = [] if hit.subject and hit.period else [0]
    ends = hit.passage_start, hit.passage_start + len(hit.passage)
    return layout_around(hit.text, chain(title, ends, *_marks(hit), verdicts.rival_offsets(hit)))


def whole_document(document: Document, marks: Sequence[Mark], settings: Settings) -> dict[str, Any]:
    """All of its text, with its pages and the marks that still fit it, and all of its fields."""
    text, layout, own = document.text, layout_of(document.text), fields.visible(document.fields, settings)
    fitting = (mark for mark in marks if mark.start >= 0 and text.startswith(mark.text, mark.start))
    placed = _placed(layout, {(each.start, each.start + len(each.text)): {"verdict": each.verdict} for each in fitting})
    page = page_at(Document(document.id, text, own), 0)
    blocks = layout.blocks([(0, len(layout.text))], placed, page)
    return {"blocks": [{"kind": "page", "number": page}] * bool(page) + blocks, "fields": fields.in_full(own)}


def _first_line(text: str) -> str:
    return layout_around(text, [0]).text.strip().partition("\n")[0]


def _deciding(hit: Hit) -> list[Quantity]:
    return [match.quantity for match in verdicts.needed(hit).values() if match.quantity]


def _items(hit: Hit) -> set[str]:
    """The items of the record's lists that it was judged or sorted by."""
    return {each.item for each in (*_deciding(hit), hit.sorted_by) if each and each.item}


def _marks(hit: Hit) -> dict[Span, Piece]:
    """The quantities to highlight in the text. One that decides two alternatives is marked by the one that it meets."""
    matches = sorted(verdicts.needed(hit).values(), key=lambda match: match.verdict != "met")
    marked = [(match.quantity, match.verdict, verdicts.converted(match)) for match in matches]
    marks: dict[Span, Piece] = {}
    for quantity, verdict, converted in [(hit.answer, "answer", None), *marked, (hit.sorted_by, "sorted", None)]:
        if quantity and quantity.field is None:
            converted = converted or (stated(quantity) if scale_of(quantity) else None)
            marks.setdefault((quantity.start, quantity.end), {"verdict": verdict, "converted": converted})
    return marks


def _placed(layout: Layout, marks: Mapping[Span, Piece]) -> dict[Span, Piece]:
    return {layout.span(span): marks[span] for span in sorted(marks)}


def _is_joined(hit: Hit, own: fields.Fields) -> bool:
    """Whether the text was put together from fields, a line for each. It then reads better run on than as a column."""
    opening = hit.text[:_JOINED_WITHIN].split("\n")
    return len(opening) > 1 and any(line and line in own.values() for line in opening[:3]) and hit.page is None


def _title(hit: Hit, own: fields.Fields, layout: Layout, *, is_joined: bool) -> tuple[str | None, int]:
    """The card's heading, and how much of the text's start is that heading."""
    if hit.subject and hit.period:
        return hit.subject, 0
    title = fields.title_of(own) or (hit.text.partition("\n")[0] if is_joined else hit.subject)
    if title and len(title) <= _LONGEST_TITLE and (hit.text == title or hit.text.startswith(f"{title}\n")):
        return title, layout.place(len(title))
    return title and fields.cut(title, _LONGEST_TITLE), 0
