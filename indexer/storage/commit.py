"""One commit of an embedded index, open for reading."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from numseek.indexer.analysis import Embedded
from numseek.indexer.ingestion import BATCH_DOCUMENTS
from numseek.indexer.storage.arrays import Array
from numseek.indexer.storage.files import reporting
from numseek.indexer.storage.manifest import Manifest
from numseek.indexer.storage.segment import Segment
from numseek.indexer.terms import key_of

_BATCH_PASSAGES = 2048


def id_keys_of(ids: Sequence[str]) -> Array:
    """The keys under which these ids are stored."""
    return np.array([key_of(id_) for id_ in ids], np.int64)


@dataclass(frozen=True, eq=False)
class Commit:
    """Later commits do not change what this one shows."""

    manifest: Manifest
    segments: tuple[Segment, ...] = ()

    def lookup(self, ids: Sequence[str]) -> dict[str, Embedded]:
        """Those of the documents that are here."""
        keys = id_keys_of(ids)
        found = {}
        for segment in self.segments:
            documents = segment.find(keys)
            found.update({item.document.id: item for item in segment.embedded(documents[documents >= 0])})
        return found

    def scan(self) -> Iterator[list[Embedded]]:
        """Every document, in batches. A scan that reaches its end has read nothing damaged."""
        for segment in self.segments:
            documents = np.flatnonzero(segment.live)
            stretches = segment.arrays["passage_offsets"][documents] // _BATCH_PASSAGES
            for stretch in np.split(documents, np.flatnonzero(np.diff(stretches)) + 1):
                for start in range(0, len(stretch), BATCH_DOCUMENTS):
                    yield segment.embedded(stretch[start : start + BATCH_DOCUMENTS])
            # If the files have gone, a later commit verified them as it merged them.
            with reporting(segment.directory, "read"), suppress(FileNotFoundError):
                segment.verify()
