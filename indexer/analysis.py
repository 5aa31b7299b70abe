"""Everything that is indexed about one document, whichever back end stores it."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from numseek.indexer.dictionary import LONGEST_CODE, REPORT, code_key, hidden_key
from numseek.indexer.document import Document
from numseek.indexer.extraction import quantity_of
from numseek.indexer.label import Label
from numseek.indexer.origins import StoredOrigins, stored_document
from numseek.indexer.passages import HEADER_ROOM, Span, passage_at
from numseek.indexer.profile.entries import entries_of, title_of
from numseek.indexer.profile.prose import in_prose, prose_entries
from numseek.indexer.profile.reports import is_report, name_of_line, read_report
from numseek.indexer.profile.subject import profile_of
from numseek.indexer.reading.facts.context import OF_REPORT, Context, Place
from numseek.indexer.reading.facts.tags import PROSE
from numseek.indexer.reading.quantities.reading import About
from numseek.indexer.reading.quantity import Quantity
from numseek.indexer.reading.reader import read
from numseek.indexer.reading.text.markup import Plain
from numseek.indexer.reading.text.places import headers_at
from numseek.indexer.records.columns import field_quantities
from numseek.indexer.records.dates import date_quantities
from numseek.indexer.records.hidden import without_hidden
from numseek.indexer.records.meanings import is_ignored
from numseek.indexer.records.names import Role, role_of, without_bookkeeping
from numseek.indexer.records.relations import Listing, related
from numseek.indexer.records.text_fields import LONGEST_SEARCHED_FIELD
from numseek.indexer.records.values import leaves, value_key
from numseek.indexer.settings import Settings
from numseek.indexer.terms import WORD, terms

IN_FIELD = -1
_LONGEST_TITLE = 200
_LONGEST_HEADERS = 3 * HEADER_ROOM  # characters

Cell = Sequence[Any]
Stored = tuple[str, str, bytes]  # a record's id, its text, and the rest as JSON, which most hits never need


class Fact(NamedTuple):
    """A quantity as it is stored: in its written unit, so that no conversion factor is baked into an index.

    `first` and `last` are the stated numbers, which differ only for a two-ended range. `open` is 1 for "at least",
    -1 for "at most" and otherwise 0. `item` is as records/items.py numbers it. For a quantity in a field, `passage` is
    IN_FIELD. `cell` is the position of its details among the record's cells, or -1 if it has none.
    """

    first: float
    last: float
    open: int
    item: int
    label: Label
    passage: int
    cell: int
    start: int
    end: int


class Record(NamedTuple):
    """A stored document, with the details that only a hit needs.

    A cell is a field and a quantity's text there, or two Nones, and then its entity, time, status, event, item and
    derivation. Nones at the end are left out.
    """

    id: str
    text: str
    fields: Mapping[str, Any]
    cells: list[Cell]
    origins: StoredOrigins | None = None
    subject: str | None = None
    period: str | None = None

    @property
    def document(self) -> Document:
        """The document, which is built only on demand, since a search reads many records and needs none of these."""
        return stored_document(self.id, self.text, self.fields, self.origins)

    def stored(self) -> Stored:
        """The inverse of `from_stored`."""
        rest = {name: value for name, value in zip(self._fields[2:], self[2:], strict=True) if value is not None}
        return self.id, self.text, json.dumps(rest, ensure_ascii=False, separators=(",", ":")).encode()

    @classmethod
    def from_stored(cls, stored: Stored) -> "Record":
        """A record with its JSON parsed."""
        return cls(stored[0], stored[1], **json.loads(stored[2]))


class Embedded(NamedTuple):
    """A document with its passages and their vectors: all that is costly to make again."""

    document: Document
    spans: list[Span]
    vectors: NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Analysis:
    """What is derived from a document. `term_counts` has one entry per passage, and `contexts` one per fact."""

    record: Record
    spans: list[Span]
    term_counts: list[Counter[str]]
    facts: list[Fact]
    contexts: list[Context]
    field_keys: set[int]
    entries: set[str]


def passage_texts(document: Document, spans: list[Span]) -> list[str]:
    """What the encoder sees: each passage, after the document's title and the headers of any table it starts in."""
    title = next((value for name, value in without_hidden(document.fields).items() if name.casefold() == "title"), None)
    heading = title.strip()[:_LONGEST_TITLE] if isinstance(title, str) else ""
    passages = _with_headers(document.text, spans)
    return [text if heading in text else f"{heading}\n{text}" for text in passages]


def analyse(document: Document, spans: list[Span], settings: Settings) -> Analysis:
    """Read a document's terms, quantities and filterable values."""
    term_counts = [Counter(terms(passage)) for passage in _with_headers(document.text, spans)]
    # Short fields, such as a brand or a city, can be searched as if they were in the opening passage.
    shown = without_hidden(document.fields)
    searched = [(name, value) for name, value in leaves(shown) if not is_ignored(name, settings)]
    words = " ".join(value for _, value in searched if isinstance(value, str) and len(value) <= LONGEST_SEARCHED_FIELD)
    term_counts[0] |= Counter(set(terms(words)))

    profile = profile_of(document, settings)
    mentions = read(document.text, settings, about=About(calendar=profile.calendar))
    lines = read_report(document, mentions, profile) if is_report(mentions, profile) else []
    found = [(quantity_of(document.text, mention), mention.context) for mention in mentions]
    in_fields = field_quantities(shown, settings, text=document.text)
    found += [(quantity, {}) for quantity in (*in_fields, *date_quantities(without_bookkeeping(shown), settings))]
    cells: dict[Cell, int] = {}
    listing = Listing(document.text, title_of(document.text, searched, settings)[0], shown)
    quantities, contexts, tags, items = related(found, None if lines else listing, settings)
    lines += [""] * (len(quantities) - len(lines))
    facts = [_fact(*own, spans, cells) for own in zip(quantities, items, lines, strict=True)]
    # The reader of prose would not see the whole labels and periods of a report's facts, nor what ties an item's.
    prose = [] if any(lines) or any(items) else [at for at, one in enumerate(mentions) if in_prose(document.text, one)]
    for at in prose:
        tags[at] += (PROSE,)
    contexts = [
        context | dict.fromkeys(own, Place.TAG + OF_REPORT * bool(line))
        for context, own, line in zip(contexts, tags, lines, strict=True)
    ]

    origins = document.to_dict().get("origins")
    record = Record(document.id, document.text, document.fields, list(cells), origins, profile.subject, profile.period)
    entries = entries_of(document.text, searched, quantities, profile, settings) | ({REPORT} if any(lines) else set())
    entries |= prose_entries([quantities[at] for at in prose], [each for each in quantities if each.field])
    return Analysis(record, spans, term_counts, facts, contexts, _field_keys(document, searched), entries)


def stored_quantity(fact: Fact, record: Record) -> Quantity:
    """The quantity that a fact was made from."""
    cell = record.cells[fact.cell] if fact.cell >= 0 else ()
    padded: tuple[Any, ...] = (*cell, *(None,) * (8 - len(cell)))
    field, text, entity, time, status, event, item, derivation = padded
    kind, unit, attribute, line = fact.label
    return Quantity(
        low=None if fact.open < 0 else fact.first,
        high=None if fact.open > 0 else fact.last,
        unit=unit or None,
        kind=kind,
        attribute="year" if event else attribute or None,
        text=text if fact.passage == IN_FIELD else record.text[fact.start : fact.end],
        start=fact.start,
        end=fact.end,
        field=field if fact.passage == IN_FIELD else None,
        entity=entity,
        time=time,
        status=status,
        event=event,
        item=item,
        derivation=derivation,
        line=(line and name_of_line(line)) or None,
    )


def _field_keys(document: Document, searched: list[tuple[str, Any]]) -> set[int]:
    """The keys that find a document: by its values, by its codes, and by the fields that it hides."""
    keys = {value_key(name, value) for name, value in [("id", document.id), *leaves(document.fields)]}
    codes = [str(value) for name, value in searched if role_of(name) is Role.CODE]
    keys.update(code_key(code) for code in (document.id, *codes) if len(code) <= LONGEST_CODE)
    if (shown := without_hidden(document.fields)) is not document.fields:
        keys.update(map(hidden_key, dict(leaves(document.fields)).keys() - dict(leaves(shown)).keys()))
    return keys


def _with_headers(text: str, spans: list[Span]) -> list[str]:
    """The passages. One that starts among a table's rows gets the words of its caption and headers."""
    passages = [text[start:end] for start, end in spans]
    for at, (start, _) in enumerate(spans):
        if start and (headers := headers_at(text, start)) and headers not in passages[at]:
            words = " ".join(dict.fromkeys(WORD.findall(Plain(headers).text)))
            passages[at] = f"{words[-_LONGEST_HEADERS:]}\n{passages[at]}"
    return passages


def _fact(quantity: Quantity, item: int, line: str, spans: list[Span], cells: dict[Cell, int]) -> Fact:
    stated = [end for end in (quantity.low, quantity.high) if end is not None]
    opening = (quantity.high is None) - (quantity.low is None)
    label = Label(quantity.kind, quantity.unit or "", quantity.event or quantity.attribute or "", line)
    passage = passage_at(spans, quantity.start) if quantity.field is None else IN_FIELD
    written = None if quantity.field is None else quantity.text
    details = [quantity.field, written, quantity.entity, quantity.time, quantity.status, quantity.event]
    details += quantity.item, quantity.derivation
    while details and details[-1] is None:
        details.pop()
    cell = cells.setdefault(tuple(details), len(cells)) if details else -1
    return Fact(min(stated), max(stated), opening, item, label, passage, cell, quantity.start, quantity.end)
