"""Writes one segment from the live documents of drafts and other segments."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from numseek.indexer.header import Header
from numseek.indexer.label import Label
from numseek.indexer.nekg import scales
from numseek.indexer.storage import codes
from numseek.indexer.storage.arrays import Array, offsets_of, pack, pack_labels
from numseek.indexer.storage.contents import POSTINGS, Contents
from numseek.indexer.storage.files import write_file
from numseek.indexer.storage.manifest import SegmentEntry, new_stem
from numseek.indexer.storage.number_vectors import NumberVectors
from numseek.indexer.storage.postings import merge
from numseek.indexer.storage.segment import Segment
from numseek.indexer.storage.vectors import FlatVectors, Vectors, flat_file

_DOCUMENTS_PER_WRITE = 1024


def write_segment(directory: Path, sources: Sequence[Contents], header: Header, *, final: bool) -> Segment:
    """Write and open a segment. One that is not `final` will be merged before the commit, and needs no codes."""
    stem = new_stem()
    files = {}
    passages = sum(int(source.live_passages.sum()) for source in sources)
    numbers = NumberVectors(header.settings)

    files["arrays"] = write_file(directory / f"{stem}.arrays", pack(_arrays(sources, numbers)))
    files["records"] = write_file(directory / f"{stem}.records", _records(sources))
    chunks = flat_file(numbers.blocks(), numbers.rows, scales.DIMENSIONS, inner_product=False)
    files["numbers.faiss"] = write_file(directory / f"{stem}.numbers.faiss", chunks)
    vectors_path = directory / f"{stem}.passages.faiss"
    chunks = flat_file(_vectors(sources), passages, header.dimensions, inner_product=True)
    files["passages.faiss"] = write_file(vectors_path, chunks)
    if final and passages >= codes.MIN_PASSAGES:
        files["codes"] = write_file(directory / f"{stem}.codes", codes.build(FlatVectors(vectors_path)))

    entry = SegmentEntry(stem, {f"{stem}.{suffix}": file for suffix, file in files.items()}, scales.TABLE_VERSION)
    return Segment(directory, entry, header, just_written=True)


def _arrays(sources: Sequence[Contents], numbers: NumberVectors) -> Iterator[tuple[str, Array]]:
    documents = [source.live for source in sources]
    passages = [source.live_passages for source in sources]

    def kept(name: str, masks: list[Array]) -> Array:
        return np.concatenate([source.arrays[name][mask] for source, mask in zip(sources, masks, strict=True)])

    def sizes(name: str) -> Array:
        return np.concatenate([np.diff(source.arrays[name])[source.live] for source in sources])

    id_keys = kept("id_keys", documents)
    numbering = np.arange(len(id_keys), dtype=np.int32)
    yield "id_keys", id_keys
    yield "sorted_id_keys", np.sort(id_keys)
    yield "sorted_id_documents", np.argsort(id_keys)
    for name in "record_offsets", "passage_offsets", "fact_offsets":
        yield name, offsets_of(sizes(name))
    yield "passage_documents", np.repeat(numbering, sizes("passage_offsets"))
    for name in "passage_starts", "passage_ends", "passage_lengths":
        yield name, kept(name, passages)
    owners = {"term": passages, "context": [source.live_facts for source in sources]}
    for name, parts in POSTINGS.items():
        renumberings = _renumberings(owners.get(name, documents))
        merged = merge([source.postings(name) for source in sources], renumberings)
        yield from zip(parts, (part for part in merged if part is not None), strict=True)
        del merged

    facts, labels = _facts(sources)
    numbers.assign(facts, labels)
    yield "labels", pack_labels(labels)
    yield "facts", facts


def _renumberings(masks: list[Array]) -> list[Array]:
    """Each kept row's number in the merged segment, and -1 for the others."""
    kept = np.concatenate(masks)
    numbers = np.where(kept, np.cumsum(kept, dtype=np.int32) - 1, -1)
    return np.split(numbers, np.cumsum([len(mask) for mask in masks[:-1]], dtype=np.int64))


def _facts(sources: Sequence[Contents]) -> tuple[Array, list[Label]]:
    """The live facts, under one vocabulary that has only the labels still in use."""
    masks = [source.live_facts for source in sources]
    edges = offsets_of([int(mask.sum()) for mask in masks])
    facts = np.empty(edges[-1], sources[0].arrays["facts"].dtype)
    numbering: dict[Label, int] = {}
    for source, mask, start, stop in zip(sources, masks, edges, edges[1:], strict=False):
        part = source.arrays["facts"].compress(mask, out=facts[start:stop])
        renumbering = np.zeros(len(source.labels), np.int32)
        used = np.unique(part["label"])
        renumbering[used] = [numbering.setdefault(source.labels[label], len(numbering)) for label in used.tolist()]
        part["label"] = renumbering[part["label"]]
    return facts, list(numbering)


def _records(sources: Sequence[Contents]) -> Iterator[bytes]:
    for source in sources:
        edges = np.flatnonzero(np.diff(source.live, prepend=False, append=False)).tolist()
        for first, stop in zip(edges[::2], edges[1::2], strict=True):
            for start in range(first, stop, _DOCUMENTS_PER_WRITE):
                yield source.record_bytes(start, min(start + _DOCUMENTS_PER_WRITE, stop))


def _vectors(sources: Sequence[Contents]) -> Iterator[Vectors]:
    for source in sources:
        live, start = source.live_passages, 0
        for block in source.vector_blocks():
            yield block[live[start : start + len(block)]]
            start += len(block)
