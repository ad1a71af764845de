"""Parquet, sent a row group at a time."""

import io
from collections.abc import Iterator

from annotation.formats.writers.dataset import Dataset


class _Outbox(io.BytesIO):
    def take(self) -> bytes:
        written = self.getvalue()
        self.seek(0)
        self.truncate()
        return written


def write(data: Dataset) -> Iterator[bytes]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    arrow = {
        str: pa.string(),
        int: pa.int64(),
        float: pa.float64(),
        bool: pa.bool_(),
        tuple: pa.list_(pa.string()),
    }
    schema = pa.schema(zip(data.names(), map(arrow.get, data.types), strict=True))
    outbox = _Outbox()
    # Statistics would keep two texts per row group in memory until the end.
    with pq.ParquetWriter(outbox, schema, write_statistics=False) as writer:
        for batch in data.batches():
            writer.write_batch(pa.record_batch(list(zip(*batch, strict=True)), schema=schema))
            yield outbox.take()
    yield outbox.take()
