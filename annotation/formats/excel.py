"""Excel and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Iterable
from functools import partial

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from annotation.formats import limits
from annotation.formats.cells import to_cell
from annotation.formats.header import known_names, table_from_grid
from annotation.formats.table import FormatError, Row, Rows, Source, Table, choose_sheet, listed

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_COLUMN = re.compile(rb'c r="([A-Z]{1,3})')
_ROW = re.compile(rb'c r="[A-Z]{1,3}(\d+)"[^>/]*>')


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return not {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}.isdisjoint(archive.namelist())


def check_size(archive: zipfile.ZipFile) -> None:
    """The reader holds a sheet as a full rectangle, so one stray cell far away could exhaust the memory."""
    if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_UNPACKED_BYTES:
        raise FormatError(
            f"The workbook unpacks to more than {limits.megabytes(limits.WORKBOOK_UNPACKED_BYTES)}, "
            "which is the limit. Save the sheet as CSV."
        )
    for name in archive.namelist():
        if not name.startswith("xl/worksheets/"):
            continue
        letters, height = {b"A"}, 0
        with archive.open(name) as sheet:
            while block := sheet.read(limits.MB):
                letters.update(_COLUMN.findall(block))
                height = max([height, *map(int, _ROW.findall(block)[-1:])])
        last = max(letters, key=lambda column: (len(column), column))
        width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last)))
        if width * height > limits.WORKBOOK_CELLS:
            raise FormatError(
                f"A sheet reaches to column {last.decode()} and row {height:,}, past the limit of "
                f"{limits.WORKBOOK_CELLS:,} cells. Delete any stray cells, or save the sheet as CSV."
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


def read(source: Source) -> Table:
    try:
        with source.path.open("rb") as file:
            workbook = source.stack.enter_context(CalamineWorkbook.from_filelike(file))
        load = partial(workbook.get_sheet_by_name, load_merged_cells=False)
        about = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        sheets = [sheet.name for sheet in about]
        if source.options.sheet:
            sheet = load(choose_sheet(source.options.sheet, sheets))
        else:
            visible = (each.name for each in about if each.visible == SheetVisibleEnum.Visible)
            sheet = _likeliest(map(load, visible))
    except CalamineError as error:
        raise FormatError(f"The workbook cannot be read: {error}.") from None
    if not sheet.height:
        raise FormatError(f"The sheet “{sheet.name}” is empty.")
    line = 0

    def rows() -> Rows:
        nonlocal line
        for line, values in enumerate(sheet.iter_rows(), 1):
            yield Row(line, [to_cell(value) for value in values])

    table = table_from_grid(
        "Excel",
        rows(),
        source.options.header,
        progress=lambda: min(line / sheet.height, 1),
        sheet=sheet.name,
        sheets=sheets,
    )
    if len(sheets) > 1 and not source.options.sheet:
        table.notes.append(f"Read the sheet “{sheet.name}”. The workbook has: {listed(sheets)}.")
    return table
