"""An index in a local folder, behind the back-end protocol."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from numseek.engine.backends.embedded.fields import FieldColumns
from numseek.engine.backends.embedded.searcher import EmbeddedSearcher, Layout
from numseek.engine.backends.embedded.view import SegmentView
from numseek.engine.backends.protocol import REMEMBERED_VALUES, SAMPLE_SIZE, Array, TextQuery, Vectors
from numseek.engine.memo import Memo
from numseek.indexer.analysis import Embedded
from numseek.indexer.errors import NumseekError
from numseek.indexer.header import Header
from numseek.indexer.label import Label
from numseek.indexer.storage.commit import Commit
from numseek.indexer.storage.directory import IndexDirectory
from numseek.indexer.storage.writer import SegmentWriter


class EmbeddedSnapshot:
    """One commit, with the statistics that span its segments. They count live documents only."""

    def __init__(self, commit: Commit) -> None:
        self.commit = commit
        self.header = commit.manifest.header
        self.size = sum(int(np.count_nonzero(segment.live)) for segment in commit.segments)
        self.spellings: Memo[int, Any] = Memo(REMEMBERED_VALUES)
        self._fields = FieldColumns(commit.segments)

    @cached_property
    def labels(self) -> list[Label]:
        # Sorted, so that nothing depends on how the documents are split into segments.
        return sorted({label for segment in self.commit.segments for label in segment.labels})

    @cached_property
    def label_counts(self) -> Array:
        counts = np.zeros(len(self.labels), np.int64)
        for view in self._views:
            counts[view.labels] += view.label_counts()
        return counts

    @cached_property
    def label_sizes(self) -> Array:
        sizes = np.zeros((len(self.labels), 3))
        for view in self._views:
            sizes[view.labels] += view.label_sizes()
        return sizes

    @cached_property
    def sample(self) -> Vectors:
        keys, vectors = [np.empty(0, np.int64)], [np.empty((0, self.header.dimensions), np.float32)]
        for segment in self.commit.segments:
            by_key = segment.arrays["sorted_id_documents"]
            documents = by_key[segment.live[by_key]][:SAMPLE_SIZE]
            keys.append(segment.arrays["id_keys"][documents])
            vectors.append(segment.passage_vectors.take(segment.arrays["passage_offsets"][documents]))
        return np.concatenate(vectors)[np.argsort(np.concatenate(keys))[:SAMPLE_SIZE]]

    @cached_property
    def _views(self) -> list[SegmentView]:
        numbering = {label: number for number, label in enumerate(self.labels)}
        lengths = [segment.arrays["passage_lengths"][segment.live_passages] for segment in self.commit.segments]
        mean_length = max(sum(int(part.sum()) for part in lengths), 1) / max(sum(map(len, lengths)), 1)
        return [SegmentView(segment, numbering, mean_length) for segment in self.commit.segments]

    @cached_property
    def _layout(self) -> Layout:
        return Layout(self._views)

    def field_names(self) -> Iterator[str]:
        return self._fields.names()

    def searcher(self, text: TextQuery) -> EmbeddedSearcher:
        return EmbeddedSearcher(self._layout, self._fields, text)

    def lookup(self, ids: Sequence[str]) -> dict[str, Embedded]:
        return self.commit.lookup(ids)

    def scan(self) -> Iterator[list[Embedded]]:
        return self.commit.scan()

    def storage(self) -> dict[str, Any]:
        return {
            "passages": sum(view.passages for view in self._views),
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
        self._snapshot: EmbeddedSnapshot | None = None

    def snapshot(self) -> EmbeddedSnapshot | None:
        commit, snapshot = self._directory.latest(), self._snapshot
        if commit is None:
            self._snapshot = None
            return None
        if snapshot is None or snapshot.commit is not commit:
            snapshot = self._snapshot = EmbeddedSnapshot(commit)
        return snapshot

    def writer(self, choose_header: Callable[[Header | None], Header]) -> AbstractContextManager[SegmentWriter]:
        return self._directory.writer(choose_header)

    def compact(self) -> None:
        def keep(stored: Header | None) -> Header:
            if stored is None:
                raise NumseekError(f"there is no index at {self.location}")
            return stored

        with self._directory.writer(keep) as writer:
            writer.commit(compact=True)
            self._directory.discard_journals()
        self.snapshot()  # the old files take up disk for as long as they are mapped

    def check(self) -> None:
        self._directory.check()

    def close(self) -> None:
        self._snapshot = None
        self._directory.release()
