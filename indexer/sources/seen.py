"""The ids and contents of a run's records, as hashes, to find records that would overwrite each other."""

from array import array
from collections.abc import Sequence

import numpy as np

from numseek.indexer.document import Document


class Seen:
    """Records in the order in which they were read."""

    def __init__(self) -> None:
        self.ids, self._texts, self._contents = array("q"), array("q"), array("q")
        self._may_replace = array("b")

    def add(self, document: Document, *, may_replace: bool = False) -> None:
        """`may_replace` says that this record is known to be the same thing as any earlier one with its id."""
        self.ids.append(hash(document.id))
        self._texts.append(hash((document.id, document.text)))
        self._contents.append(hash((document.id, document.text, repr(sorted(document.fields.items())))))
        self._may_replace.append(may_replace)

    def differs_from(self, other: "Seen") -> bool:
        """Whether the two have different records under some id."""
        return bool((np.isin(self.ids, other.ids) & ~np.isin(self._contents, other._contents)).any())

    def shares_text(self, other: "Seen") -> bool:
        """Whether the two have the same text under some id."""
        return bool(np.isin(self._texts, other._texts).any())

    def clash(self, starts: Sequence[int]) -> tuple[int, int] | None:
        """The positions of two different records with one id, from different tables. Those begin at `starts`."""
        order = np.argsort(self.ids, kind="stable")
        ids, contents, may_replace = (np.array(each)[order] for each in (self.ids, self._contents, self._may_replace))
        tables = np.searchsorted(starts, order, "right")
        clashes = (ids[1:] == ids[:-1]) & (contents[1:] != contents[:-1]) & (tables[1:] != tables[:-1])
        found = np.flatnonzero(clashes & (may_replace[1:] == 0))
        return (int(order[found[0]]), int(order[found[0] + 1])) if len(found) else None
