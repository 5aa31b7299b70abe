"""The documents that `where` lets through. All that is learned of a query's words is learned from these alone."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, TypeVar

from numseek.engine.backends.filters import EVERYTHING, Filter, all_of
from numseek.engine.backends.protocol import Snapshot
from numseek.engine.memo import Memo
from numseek.indexer import dictionary

_Finding = TypeVar("_Finding")
_FLAGS = dictionary.TITLED, dictionary.KNOWN_THING, dictionary.MODEL, dictionary.HAS_SUBJECT, dictionary.REPORT


class Scope:
    """Counts are asked for together where that can be done, since on a cluster each request is a round trip."""

    def __init__(self, snapshot: Snapshot, where: Filter, findings: Memo[str, Any]) -> None:
        self.snapshot, self.searcher, self.where = snapshot, snapshot.searcher(), where
        self._findings = findings
        self._tallies: dict[str, int] = {}

    @cached_property
    def size(self) -> int:
        """How many documents there are."""
        return self.snapshot.size if self.where is EVERYTHING else self.count(EVERYTHING)

    def count(self, filter_: Filter) -> int:
        """How many of them pass."""
        return self.counts(filter_)[0]

    def counts(self, *filters: Filter) -> list[int]:
        """`count` for each."""
        return self.searcher.counts([all_of(self.where, filter_) for filter_ in filters])

    def tallies(self, entries: Iterable[str]) -> dict[str, int]:
        """How many are filed under each of these entries, under the flags, and under any that were asked for before."""
        known = self._tallies
        if fresh := [entry for entry in dict.fromkeys([*entries, *_FLAGS]) if entry not in known]:
            known.update(zip(fresh, self.searcher.tally(fresh, self.where), strict=True))
        return known

    def tallies_among(self, filter_: Filter, entries: list[str]) -> dict[str, int]:
        """The tallies among those that pass."""
        return dict(zip(entries, self.searcher.tally(entries, all_of(self.where, filter_)), strict=True))

    def starting(self, prefix: str, among: Filter = EVERYTHING) -> dict[str, int]:
        """The words of the entries that begin with a prefix, and their tallies."""
        return self.searcher.entries(prefix, all_of(self.where, among))

    def remembered(self, name: str, find: Callable[[], _Finding]) -> _Finding:
        """What holds for these documents whatever the query. That of the whole index is kept for the next one."""
        finding: _Finding = self._findings.get(name, find) if self.where is EVERYTHING else find()
        return finding

    def share(self, flag: str) -> float:
        """The share of the documents that have one of the dictionary's flags."""
        return (self._tallies or self.tallies(()))[flag] / max(self.size, 1)
