"""Parquet files."""

from collections.abc import Iterator
from typing import Any

from numseek.indexer.errors import require
from numseek.indexer.sources.source import Row, Source
from numseek.indexer.sources.streams import check_expansion

_BATCH_ROWS = 256


def read_parquet(source: Source) -> Iterator[Row]:
    """The records of a Parquet file, without its binary columns."""
    arrow = require("pyarrow", "files")
    with source.path.open("rb") as stream:
        file = require("pyarrow.parquet", "files").ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        expanded = sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
        check_expansion(source.name, expanded, source.path.stat().st_size)
        names = []
        for field in file.schema_arrow:
            if "binary" in str(field.type):
                source.note(f"left out the binary column {field.name!r}")
            elif not field.name.startswith("__index_level_"):  # pandas' row labels
                names.append(field.name)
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
    return column.to_pylist(maps_as_pydicts="lossy")
