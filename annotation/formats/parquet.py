"""Parquet files, a batch of rows at a time."""

import json
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from annotation.formats import limits
from annotation.formats.cells import to_cell
from annotation.formats.header import name_columns
from annotation.formats.table import FormatError, Row, Rows, Source, Table

_BATCH_ROWS = 128  # small, because a batch of cells at the length limit must fit in memory


def read(source: Source) -> Table:
    try:
        file = source.stack.enter_context(
            pq.ParquetFile(source.path, buffer_size=limits.MB, pre_buffer=False)
        )
    except (pa.ArrowException, OSError) as error:
        raise _unreadable(error) from None
    _check_size(file.metadata)
    fields = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
    class_names = _class_names(file.schema_arrow.metadata or {})
    line = 0

    def rows() -> Rows:
        nonlocal line
        try:
            for batch in file.iter_batches(_BATCH_ROWS, columns=fields, use_threads=False):
                columns = [
                    [to_cell(_named(value, known) if known else value) for value in column.to_pylist()]
                    for column, known in zip(batch.columns, map(class_names.get, fields), strict=True)
                ]
                for cells in zip(*columns, strict=True):
                    line += 1
                    yield Row(line, list(cells))
        except (pa.ArrowException, OSError, ValueError) as error:
            raise _unreadable(error) from None

    return Table("Parquet", name_columns(fields), rows(), lambda: line / max(file.metadata.num_rows, 1))


def _unreadable(error: Exception) -> FormatError:
    return FormatError(f"The Parquet file cannot be read: {str(error).splitlines()[0]}")


def _check_size(metadata: Any) -> None:
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    if sum(group.total_byte_size for group in groups) > limits.UNPACKED_BYTES:
        limit = limits.megabytes(limits.UNPACKED_BYTES)
        raise FormatError(f"The Parquet file unpacks to more than {limit}, which is the limit.")
    for group in groups:
        if group.total_byte_size > (group.num_rows + 1) * limits.ROW_CHARACTERS:
            raise FormatError(f"The file has rows past the limit of {limits.ROW_CHARACTERS:,} characters.")


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, list[str]]:
    """Hugging Face stores labels as numbers, and their names in the file's metadata."""
    try:
        features = json.loads(metadata[b"huggingface"])["info"]["features"]
        return {name: each.get("feature", each).get("names") for name, each in features.items()}
    except (KeyError, ValueError, AttributeError, TypeError):
        return {}


def _named(value: Any, class_names: list[str]) -> Any:
    if isinstance(value, list):
        return [_named(each, class_names) for each in value]
    return class_names[value] if isinstance(value, int) and 0 <= value < len(class_names) else None
