"""Parquet files, a batch of rows at a time."""

import json
import os
from collections.abc import Iterator
from typing import Any

from annotation.formats import confined, limits
from annotation.formats.cells import to_cell
from annotation.formats.header import name_columns
from annotation.formats.table import Row, Rows, Source, Table, check_unpacked

_BATCH_ROWS = 128  # small, because a batch of cells at the length limit must fit in memory


def read(source: Source) -> Table:
    contents = confined.run(_contents, source, kind="Parquet file", advice="Leave out any very long values.")
    about, line = next(contents), 0

    def rows() -> Rows:
        nonlocal line
        for line, cells in enumerate(contents, 1):
            yield Row(line, cells)

    return Table("Parquet", name_columns(about["fields"]), rows(), lambda: line / max(about["height"], 1))


def _contents(path: str, sheet: str) -> Iterator[Any]:
    """What the file holds, then each row."""
    import pyarrow.parquet as pq  # slow to load

    file = pq.ParquetFile(path, buffer_size=limits.MB, pre_buffer=False)
    fields = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
    class_names = _class_names(file.schema_arrow.metadata or {})
    yield {"fields": fields, "height": file.metadata.num_rows}
    # Counted as it is read: the stated sizes leave out the repeats of a value.
    size, packed_size = 0, os.path.getsize(path)
    for batch in file.iter_batches(_BATCH_ROWS, columns=fields, use_threads=False):
        size += batch.nbytes
        check_unpacked(size, packed_size)
        columns = [
            [to_cell(_named(value, known) if known else value) for value in column.to_pylist()]
            for column, known in zip(batch.columns, map(class_names.get, fields), strict=True)
        ]
        yield from map(list, zip(*columns, strict=True))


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
