"""Parquet files."""

from collections.abc import Iterator
from typing import Any

from numseek.indexer.errors import require
from numseek.indexer.sources.source import Row, Source
from numseek.indexer.sources.streams import check_expansion

_BATCH_ROWS = 256


def read_parquet(source: Source) -> Iterator[Row]:
    """The records of a Parquet file, without their binary values."""
    arrow = require("pyarrow", "files")
    with source.path.open("rb") as stream:
        file = require("pyarrow.parquet", "files").ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        expanded = sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
        check_expansion(source.name, expanded, source.path.stat().st_size)
        names = []
        for field in file.schema_arrow:
            if _is_binary(arrow, field.type):
                source.note(f"left out the binary column {field.name!r}")
            elif not field.name.startswith("__index_level_"):  # pandas' row labels
                names.append(field.name)
                if _has_binary(arrow, field.type):
                    source.note(f"left out the binary parts of the column {field.name!r}")
        number = 0
        for batch in file.iter_batches(_BATCH_ROWS, columns=names, use_threads=False):
            for values in zip(*(_values(arrow, column) for column in batch.columns), strict=True):
                number += 1
                yield Row("row", number, dict(zip(batch.schema.names, values, strict=True)))


def _values(arrow: Any, column: Any) -> Any:
    if arrow.types.is_float32(column.type):
        column = column.cast(arrow.string()).cast(arrow.float64())  # keeps 1.3 from becoming 1.2999999523
    elif arrow.types.is_timestamp(column.type):
        column = column.cast(arrow.timestamp("us", column.type.tz), safe=False)  # nanoseconds need pandas
    values = column.to_pylist(maps_as_pydicts="lossy")
    return [_without_bytes(value) for value in values] if _has_binary(arrow, column.type) else values


def _parts(kind: Any) -> list[Any]:
    """The types that a struct, a list, a map or a dictionary is made of."""
    if hasattr(kind, "item_type"):
        return [kind.item_type]
    return [kind.value_type] if hasattr(kind, "value_type") else [kind.field(at).type for at in range(kind.num_fields)]


def _is_binary(arrow: Any, kind: Any) -> bool:
    """Whether a type holds nothing but bytes, or a file's bytes and its path."""
    if parts := _parts(kind):
        is_file = arrow.types.is_struct(kind) and {field.name for field in kind} == {"bytes", "path"}
        return is_file or all(_is_binary(arrow, part) for part in parts)
    types = arrow.types
    tests = (types.is_binary, types.is_large_binary, types.is_fixed_size_binary, types.is_binary_view)
    return any(test(kind) for test in tests)


def _has_binary(arrow: Any, kind: Any) -> bool:
    return _is_binary(arrow, kind) or any(_has_binary(arrow, part) for part in _parts(kind))


def _without_bytes(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_bytes(item) for name, item in value.items() if not isinstance(item, bytes)}
    if isinstance(value, list):
        return [_without_bytes(item) for item in value if not isinstance(item, bytes)]
    return value
