"""A segment's arrays: their names and types, and the one memory-mapped file that holds them."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numseek.indexer.dictionary import LONGEST_ENTRY
from numseek.indexer.label import Label
from numseek.indexer.storage.files import Chunk, map_file

Array = NDArray[Any]

# See analysis.Fact. The vectors are rows of the segment's NEKG file.
FACT = np.dtype(
    [("first", "<f8"), ("last", "<f8"), ("open", "<i2"), ("item", "<u2")]
    + [(name, "<i4") for name in ("label", "passage", "cell", "start", "end", "first_vector", "last_vector")]
)

# See records.values.FieldValue. The name is the key that a value is filed under.
FIELD_VALUE = np.dtype([("value", "<i8"), ("number", "<f8"), ("is_amount", "?")])

# An array called x_offsets has one more entry than it has owners: owner i's rows run from offsets[i] to offsets[i + 1].
SCHEMA: dict[str, np.dtype[Any]] = {
    name: np.dtype(dtype)
    for dtype, names in {
        "<i8": "id_keys sorted_id_keys record_offsets passage_offsets fact_offsets term_keys term_offsets "
        "value_keys value_offsets context_keys context_offsets field_keys field_offsets entry_offsets",
        "<i4": "sorted_id_documents passage_documents passage_starts passage_ends passage_lengths term_passages "
        "value_documents context_facts field_documents entry_documents",
        "u1": "term_counts labels context_places",
        f"S{LONGEST_ENTRY}": "entry_keys",
    }.items()
    for name in names.split()
} | {"facts": FACT, "field_values": FIELD_VALUE}

_ALIGNMENT = 64


def pack(arrays: Iterable[tuple[str, Array]], schema: dict[str, np.dtype[Any]] = SCHEMA) -> Iterator[Chunk]:
    """The file's bytes. The table of contents comes last, so that only one array need be in memory at a time."""
    contents = {}
    position = 0
    for name, array in arrays:
        data = np.ascontiguousarray(array, schema[name]).view(np.uint8).data
        padding = -len(data) % _ALIGNMENT
        contents[name] = position, len(array)
        position += len(data) + padding
        # Copying small arrays saves a system call each, which is most of a small commit.
        if len(data) < 1 << 16:
            yield bytes(data) + bytes(padding)
        else:
            yield data
            yield bytes(padding)
    table = json.dumps(contents).encode()
    yield table + len(table).to_bytes(8, "little")


def unpack(path: Path, schema: dict[str, np.dtype[Any]] = SCHEMA) -> dict[str, Array]:
    """Read-only views of the file's arrays."""
    data = map_file(path)
    contents = json.loads(data[-8 - int.from_bytes(data[-8:], "little") : -8])
    return {name: np.frombuffer(data, dtype, contents[name][1], contents[name][0]) for name, dtype in schema.items()}


def fit_together(arrays: dict[str, Array], passages: int, record_bytes: int) -> bool:
    """Whether a segment's documents lead to passages, records and facts that are there. It is cheap at any size."""
    documents = len(arrays["id_keys"])
    totals = {"passage_offsets": passages, "record_offsets": record_bytes, "fact_offsets": len(arrays["facts"])}
    return (
        documents > 0
        and all(len(arrays[f"passage_{name}"]) == passages for name in ("documents", "starts", "ends", "lengths"))
        and all(
            len(arrays[name]) == documents + 1 and arrays[name][0] == 0 and arrays[name][-1] == total
            for name, total in totals.items()
        )
        and bool((arrays["passage_offsets"][1:] > arrays["passage_offsets"][:-1]).all())
    )


def pack_labels(labels: Iterable[Label]) -> Array:
    """The attribute vocabulary as JSON bytes."""
    return np.frombuffer(json.dumps(list(labels)).encode(), np.uint8)


def unpack_labels(array: Array) -> list[Label]:
    """The inverse of `pack_labels`."""
    return [Label(*label) for label in json.loads(array.tobytes())]


def offsets_of(sizes: Array | list[int]) -> Array:
    """The offsets of runs with these sizes."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def rows_of(offsets: Array, owners: Array) -> tuple[Array, Array]:
    """The rows that belong to some owners, and for each row its owner's position among them."""
    stops = offsets[1:].take(owners)
    sizes = stops - offsets.take(owners)
    positions = np.arange(len(owners)).repeat(sizes)
    return np.arange(len(positions)) + (stops - sizes.cumsum()).take(positions), positions


def shared(few: Array, many: Array) -> tuple[Array, Array]:
    """The positions in each of the values that both have. `many` ascend, and are distinct."""
    positions = many.searchsorted(few)
    found = (many.take(positions, mode="clip") == few).nonzero()[0] if len(many) else positions[:0]
    return found, positions.take(found)


def run_of(keys: Array, offsets: Array, key: int | bytes) -> slice:
    """The rows filed under a key, which are none if the key is absent."""
    position = int(keys.searchsorted(key))
    if position == len(keys) or keys.item(position) != key:
        return slice(0, 0)
    return slice(offsets.item(position), offsets.item(position + 1))
