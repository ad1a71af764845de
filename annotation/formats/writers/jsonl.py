"""One JSON object per line. Every line has the same keys, because readers take the schema from the first."""

from collections.abc import Iterator

import orjson

from annotation.formats.writers.dataset import Dataset


def write(data: Dataset) -> Iterator[bytes]:
    names = list(data.fields)
    for batch in data.batches():
        records = [dict(zip(names, row, strict=False)) for row in batch]
        if data.own_columns:
            for record, row in zip(records, batch, strict=True):
                record["columns"] = dict(zip(data.own_columns, row[len(names) :], strict=True))
        lines = b"\n".join(map(orjson.dumps, records)) + b"\n"
        yield lines if lines.isascii() else _escape_line_breaks(lines)


def _escape_line_breaks(lines: bytes) -> bytes:
    """JSON allows these in a string, but readers such as `str.splitlines` would end the line there."""
    for character in "\x85\u2028\u2029":
        lines = lines.replace(character.encode(), b"\\u%04x" % ord(character))
    return lines
