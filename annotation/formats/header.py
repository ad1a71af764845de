"""Finds the header in a grid of cells (CSV or a sheet), and gives each row one cell per column."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import Any

from annotation.formats import names
from annotation.formats.numbers import is_number
from annotation.formats.table import FormatError, Refusal, Row, Rows, Table, check_width, take_head

_TITLE_ROWS = 30
_NUMBER = re.compile(r"\s*[-+]?[\d.,]*\d(e[-+]?\d+)?\s*", re.IGNORECASE)


def table_from_grid(format: str, grid: Rows, header: bool | None, **details: Any) -> Table:
    """`header` says whether the first row of the table names its columns; None leaves it to the evidence."""
    grid = (row for row in grid if any(map(str.strip, row.cells)))
    head = take_head(grid)
    rows = [row for row in head if isinstance(row, Row)]
    if not rows:
        reasons = (f"Line {row.line}: {row.reason}" for row in head if isinstance(row, Refusal))
        raise FormatError(next(reasons, "The file is empty."))
    check_width(max(len(row.cells) for row in rows[:_TITLE_ROWS]))
    start = _first_row(rows)
    first = rows[start]
    if header is None:
        header = _is_header(first.cells, [row.cells for row in rows[start + 1 :]])
    if not header:
        usual = _commonest(len(row.cells) for row in rows)
        columns = name_columns([""] * usual)
        return Table(format, columns, _fitted(chain(head, grid), columns), has_header=False, **details)
    columns = name_columns(first.cells)
    body = [row for row in head if row.line > first.line]
    if body and _describes_columns(columns, body[0].cells, [row.cells for row in body[1:]]):
        body[0] = Refusal(body[0].line, "This row holds units or a second row of headings.", body[0].cells)
    table = Table(format, columns, _fitted(chain(body, grid), columns, first.cells), **details)
    if start:
        table.notes.append(f"The column names are on line {first.line}; the lines above it are left out.")
    return table


def name_columns(cells: Iterable[str]) -> list[str]:
    """Tidy, distinct names: `column 3` for a blank one, `text 2` for a second `text`."""
    columns: dict[str, None] = {}
    for position, cell in enumerate(cells, 1):
        name = base = names.tidy(cell).encode(errors="replace").decode() or f"column {position}"
        copy = 1
        while name in columns:
            copy += 1
            name = f"{base} {copy}"
        columns[name] = None
    return list(columns)


def known_names(cells: list[str]) -> int:
    return len({names.words(cell) for cell in cells if len(cell) < 30} & names.KNOWN)


def _commonest(counts: Iterable[int]) -> int:
    tally = Counter(counts)
    return max(tally, key=lambda count: (tally[count], count))


def _filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _first_row(rows: list[Row]) -> int:
    """Where the table starts, below any title or export details."""
    top = [row.cells for row in rows[:_TITLE_ROWS]]
    usual = _commonest(_filled(row.cells) for row in rows)
    for index, cells in enumerate(top):
        if known_names(cells) >= 2 and (
            _filled(cells) >= usual or "text" in map(names.fold, cells) or not index
        ):
            return index
    for index, cells in enumerate(top):
        narrower_above = all(_filled(above) < _filled(cells) for above in top[:index])
        # pandas leaves the name above its index blank.
        if known_names(cells) and narrower_above and _filled(cells) + (not cells[0]) >= usual:
            return index
    if usual == 1:
        return next((index for index, cells in enumerate(top[:3]) if names.fold(cells[0]) == "text"), 0)
    return next((index for index, cells in enumerate(top) if _filled(cells) > max(1, usual / 2)), 0)


def _is_header(cells: list[str], body: list[list[str]]) -> bool:
    if known_names(cells) >= 2:
        return True
    like_data = False
    for index, cell in enumerate(cells):
        below = [row[index] for row in body if index < len(row) and row[index].strip()]
        if not cell.strip():
            continue
        if _NUMBER.fullmatch(cell):
            like_data = True
        elif cell in below:
            return known_names(cells) > known_names([cell])
        elif known_names([cell]) or (len(below) > 1 and all(map(_NUMBER.fullmatch, below))):
            return True
        elif len(cells) <= 3 and (len(cell.split()) > 3 or (len(cells) == 1 and not cell.isidentifier())):
            like_data = True
    return not like_data


def _describes_columns(columns: list[str], cells: list[str], body: list[list[str]]) -> bool:
    """Whether the row below the header is a survey tool's `Response` row, or has only words above numbers."""
    filled = {index: cell.strip() for index, cell in enumerate(cells[: len(columns)]) if cell.strip()}
    if not filled or any(names.words(columns[index]) == "text" for index in filled):
        return False
    if 0 not in filled and {"Response", "Open-Ended Response"} & set(filled.values()):
        return names.words(columns[0]) == "respondent id"
    for index, cell in filled.items():
        below = [row[index] for row in body if index < len(row) and row[index].strip()]
        if _NUMBER.fullmatch(cell) or cell in below or sum(map(is_number, below)) * 2 <= max(len(below), 2):
            return False
    return True


def _fitted(rows: Rows, columns: list[str], header: list[str] | None = None) -> Rows:
    width = len(columns)
    for row in rows:
        cells = row.cells
        if isinstance(row, Refusal) or (len(cells) == width and cells != header):
            yield row
        elif cells == header:
            yield Refusal(row.line, "This row repeats the column names.", cells)
        elif any(map(str.strip, cells[width:])):
            reason = (
                f"The row has {len(cells)} cells but the table has {width}. Is a text missing its quotes?"
            )
            yield Refusal(row.line, reason, cells)
        else:
            yield Row(row.line, cells[:width] + [""] * (width - len(cells)))
