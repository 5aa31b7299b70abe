"""The standing of a segment's facts under one link.

Most records of a catalogue have one price, and its label settles that it decides, so the sorted columns can answer for
them. Only the facts of the other, *unsettled* documents are scored.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from numseek.engine.backends.filters import HasQuantity
from numseek.engine.backends.link import LabelSet, Link, Occurrences
from numseek.engine.backends.protocol import Array
from numseek.engine.memo import Memo
from numseek.indexer.storage.arrays import rows_of, run_of
from numseek.indexer.terms import key_of


class Unsettled:
    """Some documents, and those of their facts that have a standing."""

    def __init__(self, documents: Array, owners: Array, facts: Array, standings: Array) -> None:
        self.documents = documents
        self._owners, self._facts, self._standings = owners, facts, standings

    def passing(self, leaf: HasQuantity) -> tuple[Array, Array]:
        """The facts that a leaf holds for, and their documents."""
        facts = self._facts
        kept = (self._standings >= leaf.standing.value) & leaf.labels.mask.take(facts["label"])
        kept &= (
            (facts["first"] >= leaf.first_min) & (facts["first"] <= leaf.first_max) & (facts["last"] >= leaf.last_min)
        )
        if leaf.open:
            kept &= facts["open"] == leaf.open
        return facts[kept], self._owners[kept]


class LinkedFacts:
    """`labels` gives each of the segment's labels its number in the snapshot."""

    def __init__(self, arrays: dict[str, Array], labels: Array) -> None:
        self._arrays, self._labels = arrays, labels
        self._contested: Memo[tuple[LabelSet, LabelSet], Array] = Memo(16)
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
        offsets, stored = self._arrays["fact_offsets"], self._arrays["facts"]
        unsure = link.scores < 0 if link.sizes is None else (link.scores < 0) | np.isfinite(link.sizes[:, 1])
        key = link.labels, LabelSet(unsure & link.labels.mask)
        documents = self._contested.get(key, lambda: self._contested_under(*key))
        if len(penalised := self._penalised(link)):
            documents = np.union1d(documents, offsets.searchsorted(penalised, "right") - 1)
        rows, owners = rows_of(offsets, documents)
        labels = self._labels.take(stored["label"][rows])
        comparable = link.labels.mask.take(labels)
        rows, owners, facts = rows[comparable], documents.take(owners[comparable]), stored.take(rows[comparable])
        facts["label"] = labels[comparable]
        scores = link.fact_scores(facts["label"], facts["first"], self.occurrences(link.words, rows))
        standings = link.standings(scores, owners)
        kept = standings.nonzero()[0]
        return Unsettled(documents, owners[kept], facts[kept], standings[kept])

    def _contested_under(self, comparable: LabelSet, unsure: LabelSet) -> Array:
        """The documents with several comparable facts, or one whose label leaves doubt."""
        weights = (comparable.mask.astype(np.int8) + unsure.mask).take(self._labels).take(self._arrays["column_labels"])
        return (np.bincount(self._arrays["column_documents"], weights) > 1).nonzero()[0]

    def _penalised(self, link: Link) -> Array:
        """The facts that a word or tag counts against."""
        rows = [np.empty(0, np.int32)]
        for word, scores in link.words.items():
            facts, places = self._postings(word)
            if len(facts) and scores.min() < 0:
                rows.append(facts[(scores < 0).take(places)])
        return np.concatenate(rows)

    def _postings(self, word: str) -> tuple[Array, Array]:
        run = run_of(self._arrays["context_keys"], self._arrays["context_offsets"], key_of(word))
        return self._arrays["context_facts"][run], self._arrays["context_places"][run]


def _matches(few: Array, many: Array) -> tuple[Array, Array]:
    """The positions, in each of two ascending arrays, of the values that both have."""
    positions = np.minimum(many.searchsorted(few.astype(many.dtype)), len(many) - 1)
    found = (many.take(positions) == few).nonzero()[0]
    return found, positions.take(found)
