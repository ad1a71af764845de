"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from annotation.formats import confined, limits
from annotation.formats.cells import to_cell
from annotation.formats.header import known_names, table_from_grid
from annotation.formats.table import FormatError, Row, Rows, Source, Table, choose_sheet, listed

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_ADVICE = "Delete any stray cells far from the table, or save the sheet as CSV."


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return not {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}.isdisjoint(archive.namelist())


def check_size(archive: zipfile.ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_UNPACKED_BYTES:
        raise FormatError(
            f"The workbook unpacks to more than {limits.megabytes(limits.WORKBOOK_UNPACKED_BYTES)}, "
            "which is the limit. Save the sheet as CSV."
        )


def _likeliest(sheets: Iterable[CalamineSheet]) -> CalamineSheet:
    """The first sheet with column names that we know, else the longest: others are covers and notes."""
    longest = None
    for sheet in sheets:
        top = sheet.to_python(nrows=30) if sheet.height > 1 else []
        if any(known_names([to_cell(value) for value in row]) for row in top):
            return sheet
        if longest is None or sheet.height > longest.height:
            longest = sheet
    if longest is None:
        raise FormatError("The workbook is empty.")
    return longest


def _contents(path: str, wanted: str) -> Iterator[Any]:
    """What the workbook holds, then each row of one sheet."""
    with open(path, "rb") as file:
        workbook = CalamineWorkbook.from_filelike(file)
    load = partial(workbook.get_sheet_by_name, load_merged_cells=False)
    about = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    sheets = [sheet.name for sheet in about]
    if wanted:
        sheet = load(choose_sheet(wanted, sheets))
    else:
        sheet = _likeliest(load(each.name) for each in about if each.visible == SheetVisibleEnum.Visible)
    if not sheet.end:
        raise FormatError(f"The sheet “{sheet.name}” is empty.")
    height, width = (last + 1 for last in sheet.end)
    if height * width > limits.WORKBOOK_CELLS:
        raise FormatError(
            f"The sheet reaches to row {height:,} and column {width:,}, past the limit of "
            f"{limits.WORKBOOK_CELLS:,} cells. {_ADVICE}"
        )
    yield {"sheet": sheet.name, "sheets": sheets, "height": height}
    for values in sheet.iter_rows():
        yield [to_cell(value) for value in values]


def read(source: Source) -> Table:
    contents = confined.run(_contents, source, kind="workbook", advice=_ADVICE)
    about = next(contents)
    line, height = 0, about.pop("height")

    def rows() -> Rows:
        nonlocal line
        for line, cells in enumerate(contents, 1):
            yield Row(line, cells)

    table = table_from_grid("Excel", rows(), source.options.header, progress=lambda: line / height, **about)
    if len(table.sheets) > 1 and not source.options.sheet:
        table.notes.append(f"Read the sheet “{table.sheet}”. The workbook has: {listed(table.sheets)}.")
    return table
