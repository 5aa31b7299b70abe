"""A document as the cluster stores it, and the way back. docs/opensearch.md describes the fields."""

import base64
import binascii
import hashlib
import json
import math
import struct
import zlib
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from numseek.engine.backends.opensearch.client import Json
from numseek.engine.backends.opensearch.schema import FORMAT_VERSION, PACKED_FIELDS
from numseek.engine.backends.protocol import Array, Vectors
from numseek.indexer.analysis import Analysis, Embedded, Record
from numseek.indexer.dictionary import fitted
from numseek.indexer.label import Label
from numseek.indexer.records.values import field_names, field_values
from numseek.indexer.storage.arrays import FACT, FIELD_VALUE
from numseek.indexer.terms import key_of

# A label is known by its key, since writers share no numbering.
STORED_FACT = np.dtype(
    [(name, "<i8" if name == "label" else FACT[name]) for name in FACT.names or () if not name.endswith("_vector")]
)
STORED_VALUE = np.dtype([("name", "<i8"), *FIELD_VALUE.descr])
SPAN = np.dtype(("<i4", (2,)))
# `word` is a term's code over 16 bits of the passage's length, and `place` the passage over 8 bits of the term's count.
# In `contexts`, `place` is the fact over the word's place there.
POSTING = np.dtype([("word", "<u8"), ("place", "<u4")])
_MAX_TERM_COUNT, _MAX_LENGTH = 0xFF, 0xFFFF
# The sum of these over 268 million documents is still exact in the double that an aggregation gives.
_CHECKSUM_BITS = 25
_LONGEST_NAME = 2_000  # so that, escaped, it is within Lucene's limit for a keyword


def stored_id(id_: str) -> str:
    """OpenSearch limits an _id to 512 bytes, and a digest is also safe wherever it is put."""
    return hashlib.blake2b(id_.encode("utf-8", "surrogatepass"), digest_size=16).hexdigest()


def token(key: int) -> str:
    """A key as a keyword."""
    return f"{key:x}"


def entry_token(entry: str) -> str:
    """An entry of the dictionary as a keyword, with a character for each of its bytes."""
    return fitted(entry).decode("latin-1")


def point(key: int, number: float) -> str:
    """A key and a number as an IPv6 address: OpenSearch's only type of 128 bits, with ranges in their joint order."""
    (bits,) = struct.unpack(">q", struct.pack(">d", number + 0.0))
    return struct.pack(">QQ", key, ~bits if bits < 0 else bits | 1 << 63).hex(":", 2)


def term_code(term: str) -> int:
    """What stands for a term in `postings`, or for a word in `contexts`."""
    return key_of(term) >> 15


@lru_cache(maxsize=1 << 16)
def label_name(label: Label) -> tuple[str, int]:
    """A label as one string, from which the vocabulary is gathered, and its key."""
    name = json.dumps(label, ensure_ascii=False, separators=(",", ":"))
    return name, key_of(name)


def unit_key(label: Label) -> int:
    """The key that a label's facts have in `sizes`. The nouns that are counted are too many to keep apart."""
    return key_of(label.kind if label.kind == "count" else f"{label.kind} {label.unit}")


def word_cue(word: str) -> str:
    """What a document has in `cues` if the word is in the context of one of its facts."""
    return token(term_code(word))


def kind_cue(kind: str) -> str:
    """What it has there if its facts of a kind are anything but one plain number outside any list."""
    return f"kind:{kind}"


def checksum(record: str, packed: Iterable[bytes]) -> int:
    """Tells one version of a document from another, and a damaged one from both."""
    running = zlib.crc32(record.encode("utf-8", "surrogatepass"))
    for part in packed:
        running = zlib.crc32(part, running)
    return running % (1 << _CHECKSUM_BITS)


def to_source(analysis: Analysis, vectors: Vectors, cells: Array) -> Json:
    """The JSON to index. `vectors` and `cells` have a row for each passage."""
    record, facts, values = analysis.record, analysis.facts, field_values(analysis.record.fields)
    stated = {name: value for name, value in record._asdict().items() if value is not None}
    line = json.dumps(stated, ensure_ascii=False, separators=(",", ":"))
    lengths = [counts.total() for counts in analysis.term_counts]
    postings = [
        (term_code(term) << 16 | min(lengths[passage], _MAX_LENGTH), passage << 8 | min(count, _MAX_TERM_COUNT))
        for passage, counts in enumerate(analysis.term_counts)
        for term, count in counts.items()
    ]
    contexts = [
        (term_code(word) << 16, fact << 8 | place)
        for fact, context in enumerate(analysis.contexts)
        for word, place in context.items()
    ]
    scales = (np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-30) / 127).astype("<f4")
    packed = {
        "spans": np.array(analysis.spans, "<i4"),
        "facts": np.array([(*fact[:4], label_name(fact.label)[1], *fact[5:]) for fact in facts], STORED_FACT),
        "postings": np.array(sorted(postings), POSTING),
        "codes": np.hstack([scales.view(np.int8), np.rint(vectors / scales).astype(np.int8)]),
        "vectors": vectors.astype("<f4"),
        "contexts": np.array(sorted(contexts), POSTING),
        "fields": np.array(values, STORED_VALUE),
    }
    # A range or a bound may meet any condition, so it is filed where every search of its unit looks.
    sizes = {(unit_key(own.label), math.nan if own.open or own.first < own.last else own.first) for own in facts}
    kinds = Counter(own.label.kind for own in facts)
    tangled = {
        own.label.kind for own in facts if kinds[own.label.kind] > 1 or own.open or own.first < own.last or own.item
    }
    return {
        "key": key_of(record.id),
        "record": line,
        "format": FORMAT_VERSION,
        "checksum": checksum(line, (packed[name].tobytes() for name in PACKED_FIELDS)),
        "passages": len(lengths),
        "length": sum(lengths),
        "entries": sorted(set(map(entry_token, analysis.entries))),
        "terms": sorted(set().union(*analysis.term_counts)),
        "values": sorted(map(token, analysis.field_keys)),
        "names": sorted(json.dumps(name[:_LONGEST_NAME]) for name in field_names(record.fields)),
        "labels": [f"{key:016x}{name}" for name, key in sorted({label_name(fact.label) for fact in facts})],
        "sizes": sorted(point(*size) for size in sizes),
        "cues": sorted([*map(word_cue, set().union(*analysis.contexts)), *map(kind_cue, tangled)]),
        "cells": sorted(set(cells.tolist())),
        "points": sorted({point(value.name, value.number) for value in values}),
        "amounts": sorted({point(value.name, value.number) for value in values if value.is_amount}),
        **{name: base64.b64encode(rows.tobytes()).decode() for name, rows in packed.items() if len(rows)},
    }


def unpacked(hit: Json, name: str) -> bytes:
    """One of a hit's packed fields."""
    values = hit.get("fields", {}).get(name)
    return binascii.a2b_base64(values[0] + "==") if values else b""  # OpenSearch leaves out the padding


def record_of(hit: Json) -> Record:
    """The record of a hit that was fetched with its source. Every format has it, the spans and the vectors alike."""
    return Record(**json.loads(hit["_source"]["record"]))


def embedded_of(hit: Json) -> Embedded:
    """A hit that was fetched with its source, spans and vectors."""
    spans = [(start, end) for start, end in np.frombuffer(unpacked(hit, "spans"), SPAN).tolist()]
    vectors = np.frombuffer(unpacked(hit, "vectors"), "<f4").reshape(len(spans), -1)
    return Embedded(record_of(hit).document, spans, vectors)
