"""Tells new and changed documents from ones that are already stored, and keeps count."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from numseek.indexer.analysis import Embedded
from numseek.indexer.content_ids import has_content_id, id_with_units
from numseek.indexer.document import Document
from numseek.indexer.origins import joined_origins, origins_of, same_content, with_origins
from numseek.indexer.terms import key_of

Lookup = Callable[[Sequence[str]], dict[str, Embedded]]
Guard = Callable[[list[tuple[Document, Document]]], None]


class IdSet:
    """Ids as sorted keys, in a tenth of the memory of a set."""

    def __init__(self) -> None:
        self._keys = np.array([-1], np.int64)

    def holds(self, ids: Sequence[str]) -> list[bool]:
        """Whether each id is here."""
        keys = np.array([key_of(id_) for id_ in ids], np.int64)
        return list((self._keys[np.searchsorted(self._keys, keys, "right") - 1] == keys).tolist())

    def add(self, ids: Sequence[str]) -> None:
        """Take some more."""
        if ids:
            keys = np.sort([key_of(id_) for id_ in ids])
            self._keys = np.insert(self._keys, np.searchsorted(self._keys, keys), keys)


class Changes:
    """One run's account. `lookup` gives what the index held before it, and `seen` has every id that it has read.

    `guard` is shown each batch's documents that have a stored one, and may refuse.
    """

    def __init__(self, lookup: Lookup, guard: Guard = lambda pairs: None) -> None:
        self.read = 0
        self.seen = IdSet()
        self._lookup, self._guard = lookup, guard
        self.added = self.replaced = self.unchanged = 0
        self.duplicates: dict[str, None] = {}
        self._first_units = IdSet()  # the `id_with_units` of each record that took a content id

    def sift(self, batch: list[Document]) -> list[tuple[Document, Embedded | None]]:
        """The documents to write, each with the stored one that it replaces."""
        self.read += len(batch)
        stored = self._lookup(list({document.id: None for document in batch}))
        latest: dict[str, Document] = {}
        for document in self._units_apart(batch, stored):
            if earlier := latest.get(document.id):
                self.duplicates[document.id] = None
                if same_content(earlier, document):
                    document = with_origins(document, joined_origins(earlier, document))
            latest[document.id] = document
        self._guard([(new, old.document) for new in latest.values() if (old := stored.get(new.id))])
        changed = []
        for document, repeated in zip(latest.values(), self.seen.holds(list(latest)), strict=True):
            old = stored.get(document.id)
            same = old is not None and same_content(old.document, document)
            if old and same:
                document = with_origins(document, joined_origins(old.document, document))
            if repeated:
                self.duplicates[document.id] = None
            elif old is None:
                self.added += 1
            elif not same:
                self.replaced += 1
            else:
                self.unchanged += 1
                if origins_of(document) == origins_of(old.document):
                    continue
            changed.append((document, old))
        self.seen.add(list(latest))
        return changed

    def _units_apart(self, batch: list[Document], stored: dict[str, Embedded]) -> list[Document]:
        """Give another id to each record whose content id is taken by one in other units. Extends `stored`."""
        others = {place: other for place, document in enumerate(batch) if (other := id_with_units(document))}
        if not others:
            return batch
        batch, other_ids = list(batch), list(others.values())
        stored |= self._lookup(list(dict.fromkeys(other_ids)))
        seen, first = self.seen.holds([batch[place].id for place in others]), self._first_units.holds(other_ids)
        takers: dict[str, str] = {}
        for (place, other), was_seen, was_first in zip(others.items(), seen, first, strict=True):
            document = batch[place]
            if other in stored:
                taken = True
            elif old := stored.get(document.id):
                taken = id_with_units(old.document) != other
            else:
                taken = not was_first if was_seen else takers.setdefault(document.id, other) != other
            if taken and has_content_id(document):
                batch[place] = replace(document, id=other)
        self._first_units.add(list(takers.values()))
        return batch
