"""An index's side of adding files: what it knows of their sources, and removing what they no longer hold."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from numseek.engine.backends.filters import HasValue
from numseek.engine.backends.protocol import NO_TEXT, Snapshot
from numseek.indexer.analysis import Embedded, Record
from numseek.indexer.changes import IdSet
from numseek.indexer.document import Document
from numseek.indexer.ingestion import Writer, rewrite
from numseek.indexer.origins import Home, Origin, origins_of, with_origins
from numseek.indexer.sources.scope import Scope


class Swept(NamedTuple):
    """How many documents a sync removed, and how many it left alone because they have no recorded source.

    `lost` counts those that it left alone though their file is gone, by file.
    """

    removed: int = 0
    unsourced: int = 0
    lost: Mapping[str, int] = {}


class Holdings:
    """A snapshot, as the choice of ids consults it."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def lookup(self, ids: Sequence[str]) -> dict[str, Embedded]:
        """Those of the documents that are there."""
        return self._snapshot.lookup(ids)

    def one_with(self, keys: Sequence[int]) -> Document | None:
        """Any document that has a field value with one of these keys."""
        searcher = self._snapshot.searcher()
        handles = searcher.best(HasValue(tuple(keys)), NO_TEXT, 1)
        return Record.from_stored(*searcher.records(handles)).document if len(handles) else None


def sweep(stored: Iterable[list[Embedded]], seen: IdSet, scope: Scope, writer: Writer) -> Swept:
    """Remove the scope's documents that the run did not see. One that another source also holds passes to that."""
    gone, unsourced, lost = [], 0, Counter[str]()
    for batch in stored:
        passed_on = []
        for item, was_seen in zip(batch, seen.holds([item.document.id for item in batch]), strict=True):
            if was_seen:
                continue
            origins = origins_of(item.document)
            left = _still_holding(origins, scope)
            if not origins:
                unsourced += 1
            elif not left:
                gone.append(item.document.id)
            elif left != origins:
                passed_on.append(item._replace(document=with_origins(item.document, left)))
            elif all(map(scope.is_lost, origins)):
                lost[scope.home.path_of(origins[-1].file).as_posix()] += 1
        if passed_on:
            rewrite([passed_on], writer)
    return Swept(writer.delete(gone), unsourced, lost)


def _still_holding(origins: tuple[Origin, ...], scope: Scope) -> tuple[Origin, ...]:
    """A record that one source has lost is not kept for a missing file, or for an unnamed part of the same one."""
    files = {origin.file for origin in origins if scope.drops(origin)}
    return tuple(
        origin
        for origin in origins
        if not files or not (scope.drops(origin) or scope.is_lost(origin) or (origin.file in files and not origin.part))
    )


def rehomed(stored: Iterable[list[Embedded]], old: Home, new: Home) -> Iterator[list[Embedded]]:
    """Documents with their files named as an index in another place names them."""
    names: dict[str, str] = {}

    def moved(document: Document) -> Document:
        origins = origins_of(document)
        names.update({file: new.name_of(old.path_of(file)) for file, *_ in origins if file not in names})
        return with_origins(document, tuple(origin._replace(file=names[origin.file]) for origin in origins))

    return ([item._replace(document=moved(item.document)) for item in batch] for batch in stored)
