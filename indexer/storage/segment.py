"""Reads one stored segment. Its files never change; deletions are marked in a file of their own."""

import copy
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from numseek.indexer.analysis import Embedded, Record, Stored
from numseek.indexer.document import Document
from numseek.indexer.header import Header
from numseek.indexer.nekg import scales
from numseek.indexer.storage.arrays import SCHEMA, Array, fit_together, rows_of, unpack, unpack_labels
from numseek.indexer.storage.codes import CompressedVectors
from numseek.indexer.storage.contents import SEPARATOR, Contents
from numseek.indexer.storage.files import damaged, map_file, verify, verify_all
from numseek.indexer.storage.manifest import SegmentEntry
from numseek.indexer.storage.number_vectors import RebuiltVectors
from numseek.indexer.storage.vectors import FlatVectors, Vectors

# Opening checks the whole of files up to this size. Larger ones would make it slow, and are left to `check`.
CHECKED_WHOLE_UP_TO = 64 << 20


class Segment(Contents):
    """Every file is opened at once, so that the segment outlives a compaction that removes them."""

    _SCHEMA, _RECORDS = SCHEMA, "records"

    def __init__(self, directory: Path, entry: SegmentEntry, header: Header, *, just_written: bool = False) -> None:
        self.entry = entry
        self.directory = directory
        if not just_written:
            verify_all(directory, entry.files, whole_up_to=CHECKED_WHOLE_UP_TO)
        try:
            self.arrays = unpack(self._path("arrays"), self._SCHEMA)
            self.labels = unpack_labels(self.arrays["labels"])
            self._records = map_file(self._path(self._RECORDS))
            self.passage_vectors = FlatVectors(self._path("passages.faiss"))
            self.number_vectors: FlatVectors | RebuiltVectors = FlatVectors(self._path("numbers.faiss"))
        except (ValueError, LookupError, TypeError, OverflowError, RecursionError) as error:
            raise damaged(directory / entry.stem, "cannot be read as a segment") from error
        if self.has_other_nekg:
            self.arrays["facts"] = self.arrays["facts"].copy()
            self.number_vectors = RebuiltVectors(self.arrays["facts"], self.labels, header.settings)
        # FAISS is handed row numbers and pointers, and checks neither.
        lengths = self.passage_vectors.dimensions, self.number_vectors.dimensions
        if lengths != (header.dimensions, scales.DIMENSIONS) or not (
            just_written or fit_together(self.arrays, self.passage_vectors.rows, len(self._records))
        ):
            raise damaged(directory / entry.stem, "has files that do not fit together")
        has_codes = f"{entry.stem}.codes" in entry.files
        self.codes = CompressedVectors(self._path("codes"), self.passage_vectors) if has_codes else None
        self.live = self._read_live()

    @property
    def has_other_nekg(self) -> bool:
        """Whether another table made the stored NEKG vectors. They are then made again, until a merge stores them."""
        return self.entry.nekg_version != scales.TABLE_VERSION

    def verify(self) -> None:
        """Check every byte. Whatever copies from a segment must, or it would give damage a fresh checksum."""
        verify_all(self.directory, self.entry.files)

    def _path(self, suffix: str) -> Path:
        name = f"{self.entry.stem}.{suffix}"
        if name not in self.entry.files:
            raise damaged(self.directory / name, "is not in the manifest")
        return self.directory / name

    def _read_live(self) -> Array:
        size = len(self.arrays["id_keys"])
        if self.entry.deleted is None:
            return np.ones(size, bool)
        marks = np.frombuffer((self.directory / self.entry.deleted).read_bytes(), np.uint8)
        return ~np.unpackbits(marks, count=size, bitorder="little").view(bool)

    def at(self, entry: SegmentEntry) -> "Segment":
        """This segment with another commit's deletions. The open files are shared."""
        if entry == self.entry:
            return self
        if entry.deleted is not None:
            verify(self.directory / entry.deleted, entry.files[entry.deleted], whole=True)
        segment = copy.copy(self)
        segment.entry = entry
        segment.live = segment._read_live()
        return segment

    def records(self, documents: Array) -> list[Stored]:
        """Some stored documents."""
        offsets, data = self.arrays["record_offsets"], self._records
        spans = zip(offsets.take(documents).tolist(), offsets[1:].take(documents).tolist(), strict=True)
        parts = [data[start:stop].split(SEPARATOR) for start, stop in spans]
        return [(id_.decode(), text.decode(), rest) for id_, text, rest in parts]

    def _document(self, number: int) -> Document:
        try:
            return self._record(number).document
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise damaged(self._path(self._RECORDS), f"has a broken record {number + 1}") from error

    def _record(self, number: int) -> Record:
        return Record.from_stored(*self.records(np.array([number])))

    def embedded(self, documents: Array) -> list[Embedded]:
        """Some documents with their passages and vectors."""
        passages, owners = rows_of(self.arrays["passage_offsets"], documents)
        vectors = self.passage_vectors.take(passages)
        starts, ends = self.arrays["passage_starts"][passages].tolist(), self.arrays["passage_ends"][passages].tolist()
        spans = list(zip(starts, ends, strict=True))
        edges = owners.searchsorted(np.arange(len(documents) + 1)).tolist()
        return [
            Embedded(self._document(document), spans[start:stop], vectors[start:stop])
            for document, start, stop in zip(documents.tolist(), edges, edges[1:], strict=False)
        ]

    def vector_blocks(self) -> Iterator[Vectors]:
        return self.passage_vectors.blocks()

    def record_bytes(self, start: int, stop: int) -> bytes:
        offsets = self.arrays["record_offsets"]
        return self._records[offsets[start] : offsets[stop]]


class OlderSegment(Segment):
    """A segment of format 1 or 2. It gives its documents and their vectors to a migration, and is never searched."""

    _SCHEMA = {  # noqa: RUF012
        name: dtype for name, dtype in SCHEMA.items() if not name.startswith(("entry", "context", "field"))
    }
    _RECORDS = "jsonl"

    def _record(self, number: int) -> Record:
        return Record(**json.loads(self.record_bytes(number, number + 1)))
