"""Excel workbooks. Every text is stored as a string, so none is ever run as a formula."""

import io
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from annotation.formats.table import FormatError
from annotation.formats.writers.dataset import Dataset, label_cell

CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
MAX_ROWS = 1_048_575
MAX_CHARACTERS = 32_767
_INSTEAD = "Export CSV, JSONL or Parquet instead."


def write(data: Dataset) -> Iterator[bytes]:
    if data.count and (count := data.count()) > MAX_ROWS:
        raise FormatError(f"An Excel sheet holds {MAX_ROWS:,} rows, and this would be {count:,}. {_INSTEAD}")
    return workbook(partial(add_sheet, title="Labels", data=data))


def workbook(fill: Callable[[Any], object]) -> Iterator[bytes]:
    """The bytes of the XlsxWriter workbook that `fill` writes, row by row."""
    import xlsxwriter

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "book.xlsx")
        with xlsxwriter.Workbook(
            path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        ) as book:
            fill(book)
        with path.open("rb") as file:
            yield from iter(partial(file.read, 64 * io.DEFAULT_BUFFER_SIZE), b"")


def add_sheet(book: Any, *, title: str, data: Dataset, wrap: bool = False) -> Any:
    sheet = book.add_worksheet(title)
    sheet.freeze_panes(1, 0)
    # Formatted as text, a cell stays text even after someone edits it.
    as_text = book.add_format({"num_format": "@", "text_wrap": wrap, "valign": "top"})
    bold = book.add_format({"num_format": "@", "bold": True, "bottom": 1})
    types = data.types
    for column, name in enumerate(data.header()):
        width = 80 if name in ("text", "definition") else 20
        sheet.set_column(column, column, width, as_text if types[column] in (str, tuple) else None)
        _write_text(sheet, 0, column, name, bold)
    for line, row in enumerate(data.rows, 1):
        for column, (kind, value) in enumerate(zip(types, row, strict=True)):
            if value is None or value == "":
                continue
            if kind is str or kind is tuple:
                _write_text(sheet, line, column, value if kind is str else label_cell(value), as_text)
            else:
                sheet.write(line, column, value)
    return sheet


def _write_text(sheet: Any, line: int, column: int, text: str, style: Any) -> None:
    if len(text) > MAX_CHARACTERS:
        raise FormatError(
            f"An Excel cell holds {MAX_CHARACTERS:,} characters, and “{text[:40]}…” has {len(text):,}. {_INSTEAD}"
        )
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy such a string into the sheet as XML.
        sheet.write_rich_string(line, column, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(line, column, text, style)
