"""Builds one commit of an embedded index. The caller holds the write lock."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from numseek.indexer.analysis import Analysis, Embedded
from numseek.indexer.encoders.loading import CheckedEncoder
from numseek.indexer.extraction import EXTRACTOR_VERSION
from numseek.indexer.header import Header
from numseek.indexer.ingestion import require_dimensions
from numseek.indexer.storage.arrays import Array
from numseek.indexer.storage.commit import Commit, id_keys_of
from numseek.indexer.storage.contents import Contents, Draft
from numseek.indexer.storage.files import reporting, sync_directory, write_file
from numseek.indexer.storage.journal import Journal
from numseek.indexer.storage.manifest import Manifest, SegmentEntry, new_stem, publish
from numseek.indexer.storage.merging import write_segment
from numseek.indexer.storage.segment import Segment
from numseek.indexer.storage.vectors import Vectors

# Sizes are in passages.
SPILL_SIZE = 16_384  # drafts beyond this go to disk, which keeps memory flat
SPILLS_PER_MERGE = 16  # each holds four open files, of which a process may have as few as 256
ALWAYS_MERGED = 128
GROWTH = 8  # each segment is this many times the size of all later ones, so there are few
_NEVER_MERGED = 4_000_000
_MAX_DELETED_SHARE = 0.3


class SegmentWriter:
    """Nothing that it writes is visible until `commit` swaps the manifest."""

    def __init__(self, directory: Path, base: Commit, header: Header) -> None:
        self.header = header
        self._directory = directory
        self._base = base
        self._old = [copy.copy(segment) for segment in base.segments]
        self._spilled: list[Segment] = []
        self._spills = 0
        self._drafts: list[Draft] = []
        self._journal = Journal(directory, header.encoder)
        self._changed = base.manifest.generation == 0 or header != base.manifest.header

    def start_afresh(self) -> None:
        """Keep nothing of what the index held."""
        self._old, self._changed = [], True

    def lookup(self, ids: Sequence[str]) -> dict[str, Embedded]:
        """Those of the documents that the index held before this change."""
        return self._base.lookup(ids)

    claim = lookup

    def overtaken(self) -> list[str]:
        """There are none, since the lock keeps other writers out."""
        return []

    def scan(self) -> Iterator[list[Embedded]]:
        """Every document that it held."""
        return self._base.scan()

    def encode(self, texts: Sequence[str], encoder: CheckedEncoder) -> Vectors:
        """The passages' vectors, which are remembered until the commit."""
        return self._journal.encode(texts, encoder)

    def write(self, analyses: Sequence[Analysis], vectors: Vectors) -> None:
        """Add or replace documents."""
        require_dimensions(self.header, vectors)
        oldest = min(self.header.extractor_version, EXTRACTOR_VERSION)
        self.header = replace(self.header, dimensions=vectors.shape[1], extractor_version=oldest)
        draft = Draft(analyses, vectors)
        self._remove(draft.arrays["id_keys"])
        self._drafts.append(draft)
        self._changed = True
        if sum(map(_size, self._drafts)) >= SPILL_SIZE:
            with reporting(self._directory, "write"):
                self._spill()

    def delete(self, ids: Sequence[str]) -> int:
        """Remove documents, and say how many of them were there."""
        removed = self._remove(np.unique(id_keys_of(ids)))
        self._changed |= removed > 0
        return removed

    def commit(self, *, compact: bool = False) -> None:
        """Merge what is new with the segments that are small beside it, or with all of them, and publish."""
        with reporting(self._directory, "write"):
            self._commit(compact)
        self._journal.retire()

    def _commit(self, compact: bool) -> None:
        kept = [segment for segment in self._old if segment.live.any()]
        merging: list[Contents] = [part for part in (*self._spilled, *self._drafts) if part.live.any()]
        compact &= len(kept) + len(merging) > 1 or any(part.has_other_nekg or not part.live.all() for part in kept)
        if self._changed or compact:
            for segment in sorted(kept, key=_size):
                if compact or _should_merge(segment, sum(map(_size, merging))):
                    segment.verify()
                    kept.remove(segment)
                    merging.insert(0, segment)
            entries = [self._with_deletions(segment) for segment in kept]
            if merging:
                entries.append(write_segment(self._directory, merging, self.header, final=True).entry)
            publish(self._directory, Manifest(self._base.manifest.generation + 1, self.header, tuple(entries)))
        else:
            sync_directory(self._directory)  # the writer that made this very change may have died before it synced

    def _spill(self) -> None:
        """Write the drafts out. Like a carry in counting, every so many spills of one size become one."""
        self._spills += 1
        count, carried = self._spills, 0
        while count % SPILLS_PER_MERGE == 0:
            count, carried = count // SPILLS_PER_MERGE, carried + SPILLS_PER_MERGE - 1
        merged = self._spilled[len(self._spilled) - carried :]
        segment = write_segment(self._directory, [*merged, *self._drafts], self.header, final=False)
        self._spilled[len(self._spilled) - carried :] = [segment]
        self._drafts = []
        for name in (name for part in merged for name in part.entry.files):
            with suppress(OSError):  # swept after the commit
                (self._directory / name).unlink()

    def _remove(self, id_keys: Array) -> int:
        return sum(part.remove(id_keys) for part in (*self._old, *self._spilled, *self._drafts))

    def _with_deletions(self, segment: Segment) -> SegmentEntry:
        entry = segment.entry
        if any(segment.live is original.live for original in self._base.segments):
            return entry
        name = f"{new_stem()}.deleted"
        marks = write_file(self._directory / name, [np.packbits(~segment.live, bitorder="little").tobytes()])
        files = {other: fingerprint for other, fingerprint in entry.files.items() if other != entry.deleted}
        return replace(entry, files=files | {name: marks}, deleted=name)


def _size(part: Contents) -> int:
    return len(part.arrays["passage_lengths"])


def _should_merge(segment: Segment, incoming: int) -> bool:
    if np.count_nonzero(segment.live) < (1 - _MAX_DELETED_SHARE) * len(segment.live):
        return True
    return incoming > 0 and _size(segment) < min(max(ALWAYS_MERGED, GROWTH * incoming), _NEVER_MERGED)
