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
from numseek.indexer.changes import Changes
from numseek.indexer.document import Document
from numseek.indexer.encoders.loading import CheckedEncoder
from numseek.indexer.errors import NumseekError
from numseek.indexer.header import Header
from numseek.indexer.origins import origin_key, origins_of
from numseek.indexer.passages import Span, split_passages

Vectors = NDArray[np.float32]
Progress = Callable[[int], None]
# The documents to write, each with the stored one that it replaces, and how many records have been read.
Sifted = tuple[list[tuple[Document, Embedded | None]], int]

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

    def claim(self, ids: Sequence[str]) -> dict[str, Embedded]:
        """As `lookup`, for documents that will be written back. That never undoes what another writer did since."""
        ...

    def overtaken(self) -> list[str]:
        """The ids that were not written back because another writer came first, since the last call."""
        ...

    def scan(self) -> Iterator[list[Embedded]]:
        """Every document that it held, in batches. Each batch is claimed until the next is taken."""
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
    changes: Changes,
    writer: Writer,
    encoder: CheckedEncoder,
    progress: Progress,
    confirm_encoder: Callable[[], object] = lambda: None,
) -> AddReport:
    """Write those of some batches of documents that are new or changed."""
    store(((changes.sift(batch), changes.read) for batch in source), writer, encoder, progress, confirm_encoder)
    return AddReport(changes.added, changes.replaced, changes.unchanged, tuple(changes.duplicates))


def store(
    source: Iterable[Sifted],
    writer: Writer,
    encoder: CheckedEncoder,
    progress: Progress,
    confirm_encoder: Callable[[], object],
) -> None:
    """Write batches of documents, embedding only the passages that the index does not hold.

    `confirm_encoder` is called before anything is embedded, and may refuse.
    """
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
        for changed, done in source:
            documents = [document for document, _ in changed]
            spans = [_spans(document, old, encoder) for document, old in changed]
            known = _vectors_by_text(old for _, old in changed if old)
            embed: Callable[[], Vectors] = partial(_embed, documents, spans, known, encode)
            # The caller's own encoder may not be safe in another thread; ours runs beside reading and analysis.
            if encoder.loadable and documents:
                embed = pool.submit(embed).result
            analyses = [_analyse(*pair, writer.header) for pair in zip(documents, spans, strict=True)]
            finish_previous()
            finish_previous = partial(finish, analyses, embed, done)
        finish_previous()
    finally:
        pool.shutdown(cancel_futures=True)


def rewrite(source: Iterable[list[Embedded]], writer: Writer, progress: Progress = lambda done: None) -> int:
    """Write documents that already have vectors, reading their quantities afresh. Returns how many there were."""
    done = 0
    for batch in source:
        analyses = [_analyse(item.document, item.spans, writer.header) for item in batch]
        writer.write(analyses, np.concatenate([item.vectors for item in batch]))
        done += len(batch)
        progress(done)
    return done


def _spans(document: Document, old: Embedded | None, encoder: CheckedEncoder) -> list[Span]:
    """A text that is stored keeps its passages, however they were cut, and so its vectors."""
    title = _title(document)
    if old and (old.document.text, _title(old.document)) == (document.text, title):
        return old.spans
    return split_passages(document.text, encoder.window, title)


def _title(document: Document) -> str:
    """What the encoder reads in front of a passage."""
    return passage_texts(document, [(0, 0)])[0]


def _analyse(document: Document, spans: list[Span], header: Header) -> Analysis:
    analysis = analyse(document, spans, header.settings)
    analysis.field_keys.update(origin_key(origin.file, origin.part) for origin in origins_of(document))
    return analysis


def _vectors_by_text(stored: Iterable[Embedded]) -> dict[str, Vectors]:
    pairs = (zip(passage_texts(item.document, item.spans), item.vectors, strict=True) for item in stored)
    return dict(chain.from_iterable(pairs))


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
