"""Writes hits as short, numbered evidence for a language model's prompt."""

import json
import re
from collections.abc import Sequence
from numbers import Integral
from typing import TYPE_CHECKING

from numseek.engine.query.plan import Plan
from numseek.engine.search.excerpts import MAX_REACH, Excerpter, cut_before, sentences
from numseek.engine.search.surroundings import heading_at
from numseek.indexer.document import Document
from numseek.indexer.errors import NumseekError
from numseek.indexer.pages import page_at
from numseek.indexer.passages import Span
from numseek.indexer.reading.quantity import Quantity
from numseek.indexer.records.hidden import without_hidden
from numseek.indexer.terms import terms

if TYPE_CHECKING:
    from numseek.engine.search.results import Hit, Match

# How much text stands on each side of a number, from the most to the least that is worth citing.
_REACHES = (MAX_REACH, 250, 160, 100)
# For a budget that would otherwise hold no hit at all.
_SCANT_REACHES = (60, 30, 0)
_LONGEST_LABEL = 120
_NAMING_FIELDS = ("title", "source", "file_name")

_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_CITATION_MARK = re.compile(r"\[(\s*\d[\d\s,–-]*)\]")
_VERDICTS = {
    "met": "met by {}",
    "boundary": "not met, {} is exactly on the limit",
    "weak": "in doubt, {} may not be what was asked for",
    "missed": "not met, it states {}",
    "unstated": "not stated",
}


def context_of(hits: Sequence["Hit"], plan: Plan, max_chars: int = 4000) -> str:
    """The best hits that fit in `max_chars`, each with its source, its verdicts and the text around its numbers.

    Excerpts get shorter before hits are left out. The result is empty if not even the first hit's number fits.
    """
    if not isinstance(max_chars, Integral) or isinstance(max_chars, bool) or max_chars < 1:
        raise NumseekError(f"max_chars must be a whole number of at least 1, not {max_chars!r}")
    remarks = [f"Note: {one_line(note)}" for note in plan.notes]
    if not hits:
        return _first_fitting(max_chars, "\n".join([*remarks, "Nothing was found."]), "Nothing was found.")
    if plan.conditions and not any(hit.satisfied and hit.on_topic for hit in hits):
        remarks.append("None of these is known to meet the conditions.")

    def written(citations: Sequence[_Citation], reach: int) -> str:
        left_out = len(hits) - len(citations)
        closing = f"Left out for length: {left_out} more." if left_out else ""
        blocks = "\n".join(remarks), *(citation.at(reach) for citation in citations), closing
        return "\n\n".join(block for block in blocks if block)

    cited: list[_Citation] = []
    for number, hit in enumerate(hits, 1):
        citation = _Citation(number, hit, plan)
        if len(written([*cited, citation], _REACHES[-1])) > max_chars:
            break
        cited.append(citation)
    if cited:
        return _first_fitting(max_chars, *(written(cited, reach) for reach in _REACHES))
    return _first_fitting(max_chars, *(citation.at(reach) for reach in (_REACHES[-1], *_SCANT_REACHES)))


def lacking(hit: "Hit", plan: Plan) -> str:
    """What keeps a hit off the topic, in words: "Missing: acer"."""
    parts = {
        "Missing": [word for word in hit.missing if word not in plan.excluded],
        "Excluded, but has": [word for word in hit.missing if word in plan.excluded],
    }
    return ". ".join(f"{name}: {', '.join(words)}" for name, words in parts.items() if words)


def one_line(text: str) -> str:
    """A document's words for a line of a citation: short, and with nothing that could start or name another."""
    line = " ".join(_inert(text).split())
    end = cut_before(line, _LONGEST_LABEL)
    return line if end == len(line) else f"{line[:end].rstrip()} …"


class _Citation:
    """One hit, which can be written at several lengths."""

    def __init__(self, number: int, hit: "Hit", plan: Plan) -> None:
        deciding = [hit.answer, *(match.quantity for match in hit.matches), hit.sorted_by]
        places = [(found.start, found.end) for found in deciding if found and found.field is None]
        places = places or [_topical_place(hit, plan)]
        self._excerpter = Excerpter(hit.text, places)
        self._lines = [f"[{number}] {_source(hit, places)}", *_findings(hit, plan)]
        self._written: dict[int, str] = {}

    def at(self, reach: int) -> str:
        if reach not in self._written:
            lines = _inert(self._excerpter.at(reach)).splitlines()
            quoted = [f"> {line.rstrip()}" for line in lines if line.strip()]
            self._written[reach] = "\n".join(self._lines + quoted)
        return self._written[reach]


def _topical_place(hit: "Hit", plan: Plan) -> Span:
    """Where the passage's sentence with most of the topic's words starts."""
    wanted = set(terms(plan.topic))
    spans = sentences(hit.text, hit.passage_start, hit.passage_start + len(hit.passage))
    start, _ = max(spans, key=lambda span: len(wanted.intersection(terms(hit.text[span[0] : span[1]]))))
    return start, start


def _source(hit: "Hit", places: Sequence[Span]) -> str:
    # The id is never shortened, since it is what fetches the document.
    plain = hit.id.isprintable() and hit.id == hit.id.strip() and not re.search(r'[\[|"]', hit.id)
    parts = [hit.id if plain else json.dumps(hit.id).replace("[", "\\u005b")]
    fields = {name.casefold(): value for name, value in without_hidden(hit.fields).items()}
    names = [value for name in _NAMING_FIELDS if isinstance(value := fields.get(name), str) and value not in hit.id]
    document = Document(hit.id, hit.text, without_hidden(hit.fields))
    pages = sorted({page for start, _ in places if (page := page_at(document, start))})
    heading = heading_at(hit.text, places[0][0])
    parts += [one_line(name) for name in dict.fromkeys(filter(None, (hit.subject, *names))) if name not in hit.id]
    parts += [f"page{'s' * (len(pages) > 1)} {', '.join(map(str, pages))}"] if pages else []
    parts += [one_line(heading)] if heading and heading not in names else []
    return " | ".join(parts)


def _findings(hit: "Hit", plan: Plan) -> list[str]:
    lines = [] if hit.on_topic else [f"NOT A MATCH. {one_line(lacking(hit, plan))}."]
    if hit.matches:
        lines.append(f"{_standing(hit, plan)}: {'; '.join(_verdict(hit, match) for match in hit.matches)}.")
    if hit.answer:
        lines.append(f"Likely answer: {_stated(hit, hit.answer)}.")
    if hit.sorted_by:
        lines.append(f"Ranked by: {_stated(hit, hit.sorted_by)}.")
    if hit.differences:
        lines.append(f"Compared: {'; '.join(one_line(str(each)) for each in hit.differences)}.")
    return lines


def _standing(hit: "Hit", plan: Plan) -> str:
    if hit.satisfied:
        return "MEETS the conditions" if hit.on_topic else "Its numbers"
    groups = [{hit.matches[position].verdict for position in group} for group in plan.groups]
    if any(verdicts <= {"missed", "boundary"} for verdicts in groups):
        return "DOES NOT MEET the conditions"
    return "NOT KNOWN to meet the conditions"


def _verdict(hit: "Hit", match: "Match") -> str:
    stated = _stated(hit, match.quantity) if match.quantity else "its number"
    period = f", taken as per {match.period}" if match.period else ""
    return f"{one_line(str(match.condition))} {_VERDICTS[match.verdict].format(stated)}{period}"


def _stated(hit: "Hit", quantity: Quantity) -> str:
    """A quantity as it is written, with what its own words may not say: a cell's scale, a field's name, a status."""
    figure = hit.figure(quantity)
    amount = figure.amount if figure.amount != quantity.text and not quantity.field else None
    details = [quantity.item, quantity.field, quantity.derivation or amount, quantity.status]
    details += [figure.label, figure.period] if quantity.line else []
    aside = ", ".join(one_line(detail) for detail in details if detail)
    return f'"{one_line(quantity.text)}"' + (f" ({aside})" if aside else "")


def _inert(text: str) -> str:
    """A document's own "[2]" would read as one of these citations."""
    return _CITATION_MARK.sub(r"⟦\1⟧", _CONTROL.sub(" ", text))


def _first_fitting(max_chars: int, *texts: str) -> str:
    return next((text for text in texts if len(text) <= max_chars), "")
