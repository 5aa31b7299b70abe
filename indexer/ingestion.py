"""Takes documents through splitting, embedding and analysis to a writer, a batch at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from numseek.indexer.analysis import Analysis, Embedded, analyse, passage_texts
from numseek.indexer.document import Document
from numseek.indexer.encoders.loading import CheckedEncoder
from numseek.indexer.errors import NumseekError
from numseek.indexer.header import Header
from numseek.indexer.passages import Span, split_passages
from numseek.indexer.terms import key_of

Vectors = NDArray[np.float32]
Progress = Callable[[int], None]

BATCH_DOCUMENTS = 512
_BATCH_CHARACTERS = 500_000


class Writer(Protocol):
    """A back end's side of one change to an index."""

    @property
    def header(self) -> Header:
        """The index's header, as it will be after the commit."""
        ...

    def lookup(self, ids: Sequence[str]) -> dict[str, Embedded]:
        """Those of the documents that the index held before this change."""
        ...

    def encode(self, texts: Sequence[str], encoder: CheckedEncoder) -> Vectors:
        """The passages' vectors. A writer may remember them, so that an interrupted run can resume."""
        ...

    def write(self, analyses: Sequence[Analysis], vectors: Vectors) -> None:
        """Add or replace documents with distinct ids. `vectors` has a row for each of their passages, in order."""
        ...

    def delete(self, ids: Sequence[str]) -> int:
        """Remove documents, and say how many of them were there."""
        ...

    def commit(self) -> None:
        """Make the change durable and visible."""
        ...


@dataclass(frozen=True)
class AddReport:
    """What one `add` did.

    Attributes:
        added: Documents with a new id.
        replaced: Documents that took the place of a different one with their id.
        unchanged: Documents that the index already held.
        duplicates: Ids given more than once. The last record with each was kept.
    """

    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    duplicates: tuple[str, ...] = ()


def batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Groups that are large enough to encode efficiently, and small enough to keep memory flat."""
    batch: list[Document] = []
    characters = 0
    for document in documents:
        batch.append(document)
        characters += len(document.text)
        if len(batch) == BATCH_DOCUMENTS or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def ingest(
    source: Iterable[list[Document]],
    writer: Writer,
    encoder: CheckedEncoder,
    progress: Progress,
    confirm_encoder: Callable[[], object] = lambda: None,
) -> AddReport:
    """Write batches of documents, embedding only the passages that the index does not hold.

    `confirm_encoder` is called before anything is embedded, and may refuse.
    """
    changes = _Changes(writer)
    finish_previous: Callable[[], None] = lambda: None  # noqa: E731
    pool = ThreadPoolExecutor(1)

    def encode(texts: list[str]) -> Vectors:
        confirm_encoder()
        vectors = writer.encode(texts, encoder)
        require_dimensions(writer.header, vectors)
        return vectors

    def finish(analyses: list[Analysis], embed: Callable[[], Vectors], done: int) -> None:
        if analyses:
            writer.write(analyses, embed())
        progress(done)

    try:
        for batch in source:
            documents, known = changes.sift(batch)
            spans = [split_passages(document.text) for document in documents]
            embed: Callable[[], Vectors] = partial(_embed, documents, spans, known, encode)
            # The caller's own encoder may not be safe in another thread; ours runs beside reading and analysis.
            if encoder.loadable and documents:
                embed = pool.submit(embed).result
            analyses = [analyse(*pair, writer.header.settings) for pair in zip(documents, spans, strict=True)]
            finish_previous()
            finish_previous = partial(finish, analyses, embed, changes.read)
        finish_previous()
    finally:
        pool.shutdown(cancel_futures=True)
    return changes.report()


def rewrite(source: Iterable[list[Embedded]], writer: Writer, progress: Progress) -> int:
    """Write documents that already have vectors, reading their quantities afresh. Returns how many there were."""
    done = 0
    for batch in source:
        analyses = [analyse(item.document, item.spans, writer.header.settings) for item in batch]
        writer.write(analyses, np.concatenate([item.vectors for item in batch]))
        done += len(batch)
        progress(done)
    return done


def _embed(
    documents: list[Document],
    spans: list[list[Span]],
    known: dict[str, Vectors],
    encode: Callable[[list[str]], Vectors],
) -> Vectors:
    texts = list(chain.from_iterable(map(passage_texts, documents, spans)))
    if missing := list(dict.fromkeys(text for text in texts if text not in known)):
        known = known | dict(zip(missing, encode(missing), strict=True))
    return np.stack([known[text] for text in texts])


def require_dimensions(header: Header, vectors: Vectors) -> None:
    """Refuse vectors that cannot be the index's encoder's."""
    if header.dimensions not in (0, vectors.shape[-1]):
        raise NumseekError(
            f"the encoder gave vectors of {vectors.shape[-1]} dimensions, "
            f"but the index was built with {header.dimensions} by {header.encoder}"
        )


class _Changes:
    """Tells new and changed documents from ones that are already stored, and keeps count."""

    def __init__(self, writer: Writer) -> None:
        self.read = 0
        self._writer = writer
        self._added = self._replaced = self._unchanged = 0
        self._duplicates: dict[str, None] = {}
        self._seen = np.array([-1], np.int64)  # sorted id keys: a tenth of the memory of a set

    def sift(self, batch: list[Document]) -> tuple[list[Document], dict[str, Vectors]]:
        """The documents to write, and the vectors of the passages that they replace, by text."""
        self.read += len(batch)
        latest: dict[str, Document] = {}
        for document in batch:
            if document.id in latest:
                self._duplicates[document.id] = None
            latest[document.id] = document
        stored = self._writer.lookup(list(latest))
        changed = []
        known: dict[str, Vectors] = {}
        for document, repeated in zip(latest.values(), self._mark_seen(list(latest)), strict=True):
            old = stored.get(document.id)
            if repeated:
                self._duplicates[document.id] = None
            elif old is None:
                self._added += 1
            elif _same(old.document, document):
                self._unchanged += 1
                continue
            else:
                self._replaced += 1
            if old is not None:
                known.update(zip(passage_texts(old.document, old.spans), old.vectors, strict=True))
            changed.append(document)
        return changed, known

    def report(self) -> AddReport:
        return AddReport(self._added, self._replaced, self._unchanged, tuple(self._duplicates))

    def _mark_seen(self, ids: list[str]) -> list[bool]:
        keys = np.array([key_of(id_) for id_ in ids], np.int64)
        repeated = self._seen[np.searchsorted(self._seen, keys, "right") - 1] == keys
        fresh = np.sort(keys[~repeated])
        self._seen = np.insert(self._seen, np.searchsorted(self._seen, fresh), fresh)
        return list(repeated.tolist())


def _same(old: Document, new: Document) -> bool:
    # Python takes True for 1, and a filter does not.
    return old == new and repr(sorted(old.fields.items())) == repr(sorted(new.fields.items()))
