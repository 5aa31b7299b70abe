"""Everything that is indexed about one document, whichever back end stores it."""

import json
from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from numseek.indexer.document import Document
from numseek.indexer.extraction import extract
from numseek.indexer.label import Label
from numseek.indexer.passages import Span, passage_at
from numseek.indexer.records.columns import field_quantities
from numseek.indexer.records.values import as_number, leaves, name_key, value_key
from numseek.indexer.settings import Settings
from numseek.indexer.terms import terms

IN_FIELD = -1
_LONGEST_SEARCHED_FIELD = 200
_LONGEST_TITLE = 200


class Fact(NamedTuple):
    """A quantity as it is stored: in its written unit, so that no conversion factor is baked into an index.

    `first` and `last` are the stated numbers, which differ only for a two-ended range. `open` is 1 for "at least",
    -1 for "at most" and otherwise 0. For a quantity in a field, `passage` is IN_FIELD and `cell` is its position in
    the record's cells.
    """

    first: float
    last: float
    open: int
    label: Label
    passage: int
    cell: int
    start: int
    end: int


class Record(NamedTuple):
    """A stored document, with the (field, text) of each quantity found in its fields."""

    document: Document
    cells: list[tuple[str, str]]

    def to_json(self) -> str:
        """One line of JSON."""
        values = self.document.to_dict() | {"cells": self.cells}
        return json.dumps(values, ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def from_json(cls, line: str) -> "Record":
        """The inverse of `to_json`."""
        return cls.from_dict(json.loads(line))

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> "Record":
        """The record that a parsed line holds."""
        return cls(Document(values["id"], values["text"], values["fields"]), values["cells"])


class Embedded(NamedTuple):
    """A document with its passages and their vectors: all that is costly to make again."""

    document: Document
    spans: list[Span]
    vectors: NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Analysis:
    """What is derived from a document's text and fields. `term_counts` has one entry per passage."""

    record: Record
    spans: list[Span]
    term_counts: list[Counter[str]]
    facts: list[Fact]
    field_keys: set[int]
    field_numbers: list[tuple[int, float]]


def passage_texts(document: Document, spans: list[Span]) -> list[str]:
    """What the encoder sees: each passage, after the document's title if it has one."""
    title = next((value for name, value in document.fields.items() if name.casefold() == "title"), None)
    heading = title.strip()[:_LONGEST_TITLE] if isinstance(title, str) else ""
    passages = [document.text[start:end] for start, end in spans]
    return [text if heading in text else f"{heading}\n{text}" for text in passages]


def analyse(document: Document, spans: list[Span], settings: Settings) -> Analysis:
    """Read a document's terms, quantities and filterable values."""
    values = list(leaves(document.fields))
    term_counts = [Counter(terms(document.text[start:end])) for start, end in spans]
    # Short fields, such as a brand or a city, can be searched as if they were in the opening passage.
    words = " ".join(value for _, value in values if isinstance(value, str) and len(value) <= _LONGEST_SEARCHED_FIELD)
    term_counts[0] |= Counter(set(terms(words)))

    facts: list[Fact] = []
    cells: list[tuple[str, str]] = []
    for quantity in (
        *extract(document.text, settings),
        *field_quantities(document.fields, settings, text=document.text),
    ):
        stated = [end for end in (quantity.low, quantity.high) if end is not None]
        opening = (quantity.high is None) - (quantity.low is None)
        label = Label(quantity.kind, quantity.unit or "", quantity.attribute or "")
        passage = passage_at(spans, quantity.start) if quantity.field is None else IN_FIELD
        facts.append(Fact(min(stated), max(stated), opening, label, passage, len(cells), quantity.start, quantity.end))
        if quantity.field is not None:
            cells.append((quantity.field, quantity.text))

    keys = {value_key(name, value) for name, value in [("id", document.id), *values]}
    numbers = [(name_key(name), number) for name, value in values if (number := as_number(value)) is not None]
    return Analysis(Record(document, cells), spans, term_counts, facts, keys, numbers)
