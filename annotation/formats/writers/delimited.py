"""CSV and TSV in UTF-8, with no cell that a spreadsheet would run."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from annotation.formats.cells import escape_formula, to_cell
from annotation.formats.writers.dataset import Dataset, label_cell


def write(data: Dataset, separator: str = ",") -> Iterator[bytes]:
    header = _lines([map(escape_formula, data.header())], separator)
    for batch in data.batches():
        columns = map(_cells, data.types, zip(*batch, strict=True))
        yield header + _lines(zip(*columns, strict=True), separator)
        header = b""
    yield header


def _cells(kind: type, values: Sequence[Any]) -> Iterable[Any]:
    if kind is bool:
        return map(to_cell, values)
    if kind not in (str, tuple):
        return values
    cells = {
        value: escape_formula(label_cell(value) if kind is tuple else value or "") for value in set(values)
    }
    return map(cells.__getitem__, values)


def _lines(rows: Iterable[Iterable[Any]], separator: str) -> bytes:
    lines = io.StringIO()
    csv.writer(lines, delimiter=separator).writerows(rows)
    return lines.getvalue().encode()
