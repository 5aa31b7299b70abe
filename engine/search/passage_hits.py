"""Makes each passage of some documents a candidate of its own."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from numseek.engine.backends.filters import AllOf, AnyOf, Filter, HasQuantity, all_of, any_of
from numseek.engine.backends.link import Occurrences, firsts_of
from numseek.engine.backends.protocol import Array, Candidates
from numseek.indexer.storage.arrays import offsets_of, rows_of


def by_passage(documents: Candidates) -> Candidates:
    """A passage has the facts in its own text, and those of its document's fields."""
    count, starts = len(documents.passage_owners), firsts_of(documents.passage_owners)
    in_text = documents.facts["passage"] >= 0
    copies = np.where(in_text, 1, np.diff(starts, append=count).take(documents.fact_owners))
    offsets = offsets_of(copies)
    sources = np.arange(len(copies)).repeat(copies)
    first_owners = starts.take(documents.fact_owners) + documents.facts["passage"] * in_text
    owners = (first_owners - offsets[:-1]).take(sources) + np.arange(len(sources))
    order = np.argsort(owners, kind="stable")
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    facts = documents.facts.take(sources.take(order))
    facts["passage"] = np.minimum(facts["passage"], 0)
    # A cut may fall inside a quantity, and a hit must hold the whole of it.
    ends = documents.passage_ends.copy()
    np.maximum.at(ends, first_owners[in_text], documents.facts["end"][in_text])

    def occurrences(words: Iterable[str]) -> Iterator[Occurrences]:
        for word, own, word_places in documents.occurrences(words):
            rows, positions = rows_of(offsets, own)
            yield Occurrences(word, places.take(rows), word_places.take(positions))

    return replace(
        documents,
        id_keys=documents.id_keys.take(documents.passage_owners),
        passage_owners=np.arange(count),
        passage_numbers=np.zeros(count, np.int64),
        passage_ends=ends,
        fact_owners=owners.take(order),
        facts=facts,
        occurrences=occurrences,
        are_passages=True,
    )


def documents_of(candidates: Candidates) -> Array:
    """Numbers the candidates' documents from 0. The passages of one document share a number."""
    starts = firsts_of(candidates.id_keys)
    return np.arange(len(starts)).repeat(np.diff(starts, append=len(candidates.id_keys)))


def in_some_passage(satisfying: Filter) -> Filter:
    """The documents in which a passage may pass: a fact that loses in its document may still decide its passage."""
    match satisfying:
        case AllOf(parts):
            return all_of(*map(in_some_passage, parts))
        case AnyOf(parts):
            return any_of(*map(in_some_passage, parts))
        case HasQuantity():
            return replace(satisfying, link=None)
    return satisfying
