"""An index in a local folder, behind the back-end protocol."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from numseek.engine.backends.embedded.facts import FactTable
from numseek.engine.backends.embedded.fields import FieldColumns
from numseek.engine.backends.embedded.layout import Layout
from numseek.engine.backends.embedded.lexical import SegmentText
from numseek.engine.backends.embedded.lookups import Lookups
from numseek.engine.backends.embedded.searcher import EmbeddedSearcher
from numseek.engine.backends.embedded.tables import Tables
from numseek.engine.backends.protocol import REMEMBERED_VALUES, Array
from numseek.engine.memo import Memo
from numseek.indexer.analysis import Embedded
from numseek.indexer.errors import NumseekError
from numseek.indexer.header import Header
from numseek.indexer.label import Label, size_moments
from numseek.indexer.storage.commit import Commit
from numseek.indexer.storage.directory import IndexDirectory
from numseek.indexer.storage.migration import is_older, is_writable, migrate, migrated_copy
from numseek.indexer.storage.writer import SegmentWriter


class EmbeddedSnapshot:
    """One commit, with the statistics that span its segments. They count live documents only."""

    def __init__(self, commit: Commit) -> None:
        self.commit = commit
        self.header = commit.manifest.header
        self._layout = Layout(commit.segments)
        self.size = self._layout.size
        self.spellings: Memo[int, Any] = Memo(REMEMBERED_VALUES)
        self._fields = FieldColumns(commit.segments)

    @property
    def passages(self) -> int:
        return self._layout.passages

    @cached_property
    def labels(self) -> list[Label]:
        # Sorted, so that nothing depends on how the documents are split into segments.
        return sorted({label for segment in self.commit.segments for label in segment.labels})

    @cached_property
    def label_counts(self) -> Array:
        counts = (np.bincount(labels, minlength=len(self.labels)) for labels, _ in self._facts.live())
        return sum(counts, np.zeros(len(self.labels), np.int64))

    @cached_property
    def label_sizes(self) -> Array:
        sizes = (size_moments(labels, firsts, len(self.labels)) for labels, firsts in self._facts.live())
        return sum(sizes, np.zeros((len(self.labels), 3)))

    @cached_property
    def _facts(self) -> FactTable:
        return FactTable(self._layout, self.labels)

    @cached_property
    def _tables(self) -> Tables:
        return Tables(self._layout, self._facts)

    @cached_property
    def _lookups(self) -> Lookups:
        return Lookups(self._layout, self._facts)

    @cached_property
    def _texts(self) -> list[SegmentText]:
        return [SegmentText(segment, self._layout.mean_length) for segment in self.commit.segments]

    def field_names(self) -> Iterator[str]:
        return self._fields.names()

    def searcher(self, *, passages: bool = False) -> EmbeddedSearcher:
        return EmbeddedSearcher(self._layout, self._lookups, self._tables, self._texts, self._fields, passages=passages)

    def lookup(self, ids: Sequence[str]) -> dict[str, Embedded]:
        return self.commit.lookup(ids)

    def scan(self) -> Iterator[list[Embedded]]:
        return self.commit.scan()

    def storage(self) -> dict[str, Any]:
        return {
            "passages": self.passages,
            "bytes": sum(file.size for file in self.commit.manifest.files.values()),
            "segments": len(self.commit.segments),
            "format": self.commit.manifest.format,
        }


class EmbeddedBackend:
    """Every call sees the newest commit, whichever process made it."""

    def __init__(self, path: Path) -> None:
        self.location = str(path)
        # Absolute, since the working directory may change while the index is open.
        try:
            self._directory = IndexDirectory(path.expanduser().absolute())
        except (RuntimeError, OSError) as error:  # an unknown ~user, or a working directory that has gone
            raise NumseekError(f"cannot find the folder {path}: {error}") from error
        self._directory.require_usable()
        self._opened: tuple[Commit | None, EmbeddedSnapshot | None] = None, None

    def snapshot(self) -> EmbeddedSnapshot | None:
        commit, (known, snapshot) = self._directory.latest(), self._opened
        if commit is not known:
            searched = commit
            if commit and is_older(commit):
                if is_writable(self._directory):
                    migrate(self._directory)
                    return self.snapshot()
                searched = migrated_copy(commit)
            _, snapshot = self._opened = commit, EmbeddedSnapshot(searched) if searched else None
        return snapshot

    def writer(
        self, choose_header: Callable[[Header | None], Header], *, rereading: bool = False
    ) -> AbstractContextManager[SegmentWriter]:
        if is_older(self._directory.latest()):
            migrate(self._directory)
        return self._directory.writer(choose_header)

    def compact(self) -> None:
        def keep(stored: Header | None) -> Header:
            if stored is None:
                raise NumseekError(f"there is no index at {self.location}")
            return stored

        with self.writer(keep) as writer:
            writer.commit(compact=True)
            self._directory.discard_journals()
        self.snapshot()  # the old files take up disk for as long as they are mapped

    def check(self) -> None:
        self._directory.check()

    def close(self) -> None:
        self._opened = None, None
        self._directory.release()
