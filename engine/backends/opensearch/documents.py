"""A document as the cluster stores it, and the way back. data/scores.painless reads `codes` and `postings`."""

import base64
import hashlib
import json
import sys
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from numseek.engine.backends.opensearch.client import Json
from numseek.engine.backends.protocol import Array, Vectors
from numseek.indexer.analysis import Analysis, Embedded, Fact, Record
from numseek.indexer.label import Label
from numseek.indexer.origins import origin_key, origins_of
from numseek.indexer.reading.facts.context import Context
from numseek.indexer.records.values import field_names, field_values, leaves, value_key
from numseek.indexer.storage.arrays import FIELD_VALUE
from numseek.indexer.terms import key_of

# As storage.arrays.FACT, but a label is known by its key, since writers share no numbering.
STORED_FACT = np.dtype(
    [("first", "<f8"), ("last", "<f8"), ("open", "<i4"), ("label", "<i8")]
    + [(name, "<i4") for name in ("passage", "cell", "start", "end")]
)
SPAN = np.dtype(("<i4", (2,)))
STORED_VALUE = np.dtype([("name", "<i8"), *FIELD_VALUE.descr])
PACKED_FIELDS = ("spans", "facts", "postings", "codes", "vectors", "contexts", "fields")
CODE_BLOCK = 8  # codes are padded to a multiple of this many dimensions

# The first word is 48 bits of the term's key and the passage's length, the second the passage and the term's count.
# In `contexts`, the fact and the word's place take the second word.
POSTING = np.dtype([("term", ">u8"), ("place", ">u4")])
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


def amounts_token(key: int) -> str:
    """The keyword under which a field's amounts are filed, apart from its plain numbers."""
    return f"${token(key)}"


def stored_values(fields: Mapping[str, Any]) -> Array:
    """A record's values, as they are packed."""
    return np.array(field_values(fields), STORED_VALUE)


def unshown_keys(record: Record) -> Array:
    """The keys that a record is filed under beside those of its packed values: of its id, blanks and files."""
    blanks = [(name, value) for name, value in leaves(record.fields) if isinstance(value, str) and not value.strip()]
    files = [origin_key(origin.file, origin.part) for origin in origins_of(record.document)]
    return np.array([value_key(*pair) for pair in [("id", record.id), *blanks]] + files, np.int64)


def term_code(term: str) -> int:
    """What stands for a term in `postings`."""
    return key_of(term) >> 15


@lru_cache(maxsize=1 << 16)
def label_name(label: Label) -> tuple[str, int]:
    """A label as one string, from which the vocabulary is gathered, and its key."""
    name = json.dumps(label, ensure_ascii=False, separators=(",", ":"))
    return name, key_of(name)


def finite(number: float) -> float:
    """JSON has no infinity, and Lucene takes -0.0 for less than 0.0."""
    return min(max(number, -sys.float_info.max), sys.float_info.max) + 0.0


def checksum(record: str, packed: Iterable[bytes] = ()) -> int:
    """Tells one version of a document from another, and a damaged one from both."""
    running = zlib.crc32(record.encode("utf-8", "surrogatepass"))
    for part in packed:
        running = zlib.crc32(part, running)
    return running % (1 << _CHECKSUM_BITS)


def to_source(analysis: Analysis, vectors: Vectors) -> Json:
    """The JSON to index. `vectors` has a row for each passage."""
    record = analysis.record.to_json()
    facts = [(*fact[:3], label_name(fact.label)[1], *fact[4:]) for fact in analysis.facts]
    fields = analysis.record.document.fields
    values = stored_values(fields)
    numbers = {(token(key), value) for key, value in analysis.field_numbers}
    numbers |= {(amounts_token(key), value) for key, _, value, _ in values[values["is_amount"]].tolist()}
    packed = {
        "spans": np.array(analysis.spans, "<i4").tobytes(),
        "facts": np.array(facts, STORED_FACT).tobytes(),
        "postings": _postings(analysis.term_counts),
        "codes": _codes(vectors),
        "vectors": vectors.astype("<f4").tobytes(),
        "contexts": _contexts(analysis.contexts),
        "fields": values.tobytes(),
    }
    return {
        "key": key_of(analysis.record.document.id),
        "record": record,
        "checksum": checksum(record, (packed[name] for name in PACKED_FIELDS)),
        "passages": len(analysis.spans),
        "length": sum(counts.total() for counts in analysis.term_counts),
        "terms": list(set().union(*analysis.term_counts)),
        "values": list(map(token, analysis.field_keys)),
        "names": [json.dumps(name[:_LONGEST_NAME]) for name in {"id", *field_names(fields)}],
        "numbers": [{"name": name, "value": finite(value)} for name, value in numbers],
        "quantities": list(map(_quantity, analysis.facts)),
        **{name: base64.b64encode(data).decode() for name, data in packed.items() if data},
    }


def unpacked(hit: Json, name: str) -> bytes:
    """One of a hit's packed fields."""
    values = hit.get("fields", {}).get(name)
    return base64.b64decode(values[0] + "==") if values else b""  # OpenSearch leaves out the padding


def spans_of(hit: Json) -> Array:
    """A row for each of a hit's passages: where it starts, and where it ends."""
    return np.frombuffer(unpacked(hit, "spans"), SPAN)


def record_of(hit: Json) -> Record:
    """The record of a hit that was fetched with its source."""
    return Record.from_json(hit["_source"]["record"])


def embedded_of(hit: Json) -> Embedded:
    """A hit that was fetched with its source, spans and vectors."""
    spans = [(start, end) for start, end in spans_of(hit).tolist()]
    vectors = np.frombuffer(unpacked(hit, "vectors"), "<f4").reshape(len(spans), -1)
    return Embedded(record_of(hit).document, spans, vectors)


def _quantity(fact: Fact) -> Json:
    name, key = label_name(fact.label)
    first, last = finite(fact.first), finite(fact.last)
    quantity = {
        "label": token(key),
        "name": name,
        "interval": {"gte": first, "lte": last},
        "first": first,
        "last": last,
    }
    return quantity | {"open": str(fact.open)} if fact.open else quantity


def _postings(term_counts: list[Counter[str]]) -> bytes:
    rows = []
    for passage, counts in enumerate(term_counts):
        length = min(counts.total(), _MAX_LENGTH)
        rows += [
            (term_code(term) << 16 | length, passage << 8 | min(count, _MAX_TERM_COUNT))
            for term, count in counts.items()
        ]
    return np.array(sorted(rows), POSTING).tobytes()


def _contexts(contexts: list[Context]) -> bytes:
    rows = [
        (term_code(word) << 16, fact << 8 | place)
        for fact, context in enumerate(contexts)
        for word, place in context.items()
    ]
    return np.array(sorted(rows), POSTING).tobytes()


def _codes(vectors: Vectors) -> bytes:
    """For each passage, a float32 scale and then its vector in int8, padded to whole blocks."""
    passages, dimensions = vectors.shape
    scales = (np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-30) / 127).astype("<f4")
    rows = np.zeros((passages, 4 + dimensions + -dimensions % CODE_BLOCK), np.int8)
    rows[:, :4] = scales.view(np.int8)
    rows[:, 4 : 4 + dimensions] = np.rint(vectors / scales)
    return rows.tobytes()
