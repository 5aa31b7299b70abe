"""The standing of a segment's facts under one link.

Most records of a catalogue have one price, and its label settles that it decides, so the sorted columns can answer for
them. Only the facts of the other, *unsettled* documents are scored.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.filters import HasQuantity
from numseek.engine.backends.link import LabelSet, Link, Occurrences, distinct
from numseek.engine.backends.protocol import Array
from numseek.engine.memo import Memo
from numseek.indexer.storage.arrays import rows_of, run_of
from numseek.indexer.terms import key_of

_SCORED_TOGETHER = 32_768  # documents. A common word may unsettle a whole segment, and scoring takes 150 bytes a fact


class _Standing(NamedTuple):
    """Facts that have a standing, and their documents."""

    owners: Array
    facts: Array
    standings: Array

    def passing(self, leaf: HasQuantity) -> tuple[Array, Array]:
        facts = self.facts
        kept = (self.standings >= leaf.standing.value) & leaf.labels.mask.take(facts["label"])
        kept &= (
            (facts["first"] >= leaf.first_min) & (facts["first"] <= leaf.first_max) & (facts["last"] >= leaf.last_min)
        )
        if leaf.open:
            kept &= facts["open"] == leaf.open
        return facts[kept], self.owners[kept]


class Unsettled(NamedTuple):
    """Some documents, and those of their facts that have a standing."""

    documents: Array
    blocks: list[_Standing]

    def passing(self, leaf: HasQuantity) -> Iterator[tuple[Array, Array]]:
        """The facts that a leaf holds for, and their documents, a block at a time."""
        return (block.passing(leaf) for block in self.blocks)


class LinkedFacts:
    """`labels` gives each of the segment's labels its number in the snapshot."""

    def __init__(self, arrays: dict[str, Array], labels: Array) -> None:
        self._arrays, self._labels = arrays, labels
        self._contested: Memo[tuple[LabelSet, LabelSet], Array] = Memo(16)
        self._penalised: Memo[tuple[str, bytes], Array] = Memo(512)
        self._known_postings: Memo[str, tuple[Array, Array]] = Memo(2048)
        self._unsettled: Memo[Link, Unsettled] = Memo(8)

    def occurrences(self, words: Iterable[str], rows: Array) -> Iterator[Occurrences]:
        """Where words stand in the contexts of some facts, whose rows ascend."""
        for word in words:
            facts, places = self._postings(word)
            if len(facts) and len(rows):
                if len(facts) < len(rows):
                    found, positions = _matches(facts, rows)
                else:
                    positions, found = _matches(rows, facts)
                yield Occurrences(word, positions, places.take(found))

    def unsettled(self, link: Link) -> Unsettled:
        """The documents that a label alone does not decide."""
        return self._unsettled.get(link, lambda: self._score(link))

    def _score(self, link: Link) -> Unsettled:
        key = link.labels, link.unsure
        documents = self._contested.get(key, lambda: self._contested_under(*key))
        penalised = [
            self._penalised.get((word, scores.tobytes()), partial(self._penalised_by, word, scores))
            for word, scores in link.words.items()
        ]
        if any(map(len, penalised)):
            documents = distinct(np.concatenate([documents, *penalised]))
        blocks = (documents[at : at + _SCORED_TOGETHER] for at in range(0, len(documents), _SCORED_TOGETHER))
        return Unsettled(documents, [self._standing(link, block) for block in blocks])

    def _standing(self, link: Link, documents: Array) -> _Standing:
        offsets, stored = self._arrays["fact_offsets"], self._arrays["facts"]
        rows, owners = rows_of(offsets, documents)
        labels = self._labels.take(stored["label"][rows])
        comparable = link.labels.mask.take(labels)
        rows, owners, facts = rows[comparable], documents.take(owners[comparable]), stored.take(rows[comparable])
        facts["label"] = labels[comparable]
        scores = link.fact_scores(facts["label"], facts["first"], self.occurrences(link.words, rows))
        standings = link.standings(scores, owners)
        kept = standings.nonzero()[0]
        return _Standing(owners[kept], facts[kept], standings[kept])

    def _contested_under(self, comparable: LabelSet, unsure: LabelSet) -> Array:
        """The documents with several comparable facts, or one whose label leaves doubt."""
        weights = (comparable.mask.astype(np.int8) + unsure.mask).take(self._labels).take(self._arrays["column_labels"])
        return (np.bincount(self._arrays["column_documents"], weights) > 1).nonzero()[0]

    def _penalised_by(self, word: str, scores: Array) -> Array:
        """The documents with a fact that a word or tag counts against, given its score in each place."""
        facts, places = self._postings(word)
        rows = facts.compress((scores < 0).take(places))
        return distinct(self._arrays["fact_offsets"].searchsorted(rows, "right") - 1) if len(rows) else rows

    def _postings(self, word: str) -> tuple[Array, Array]:
        def find() -> tuple[Array, Array]:
            run = run_of(self._arrays["context_keys"], self._arrays["context_offsets"], key_of(word))
            return self._arrays["context_facts"][run], self._arrays["context_places"][run]

        return self._known_postings.get(word, find)


def _matches(few: Array, many: Array) -> tuple[Array, Array]:
    """The positions, in each of two ascending arrays, of the values that both have."""
    positions = many.searchsorted(few.astype(many.dtype))
    found = (many.take(positions, mode="clip") == few).nonzero()[0]
    return found, positions.take(found)
