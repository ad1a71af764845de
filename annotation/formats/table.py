"""The one shape that every reader produces: column names, and rows of strings with their line numbers."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from annotation.formats import limits
from annotation.formats.names import column_key, fold

SAMPLE_ROWS = 1000
SAMPLE_CHARACTERS = 4_000_000


class FormatError(ValueError):
    """The file as a whole cannot be read. The message is for the person who brought it."""


class Row(NamedTuple):
    line: int
    cells: list[str]


class Refusal(NamedTuple):
    """A row that cannot be used, with what it held."""

    line: int
    reason: str
    cells: list[str]


Rows = Iterator[Row | Refusal]


@dataclass(frozen=True)
class ReadOptions:
    """Corrections to what is otherwise worked out from the file."""

    sheet: str = ""  # a workbook's sheet, or a file in an archive
    encoding: str = ""
    delimiter: str = ""  # "none" makes each line one text
    header: bool | None = None


@dataclass(frozen=True)
class Source:
    """A file on disk, under the name that its owner knows. `stack` closes whatever a reader opens."""

    path: Path
    name: str
    options: ReadOptions
    stack: ExitStack

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()


@dataclass
class Table:
    """`rows` can be read once, and includes the rows of `sample`. Each Row has one cell per column."""

    format: str
    columns: list[str]
    rows: Rows
    progress: Callable[[], float] = lambda: 0.0  # the share read so far
    has_header: bool = True
    sheet: str = ""
    sheets: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # choices made for the user, to be shown to them
    preset: dict[str, Any] = field(default_factory=dict)  # the parts of the mapping that the format fixes
    sample: list[Row] = field(init=False)

    def __post_init__(self) -> None:
        check_width(len(self.columns))
        head = take_head(self.rows)
        self.sample = [row for row in head if isinstance(row, Row)]
        self.rows = chain(head, self.rows)

    def values(self, column: str) -> list[str]:
        """The column's filled cells in the sample."""
        index = self.columns.index(column)
        return [cell for row in self.sample if (cell := row.cells[index].strip())]

    def has(self, *names: str) -> bool:
        """Whether it has these columns, in any case. A name that ends in . or : stands for a prefix."""
        return all(any(_is_spelling(column, name) for column in self.columns) for name in names)

    def respell(self, *names: str) -> None:
        """Give columns, or their prefixes, the case that a tool writes them in."""
        for index, column in enumerate(self.columns):
            for name in names:
                if _is_spelling(column, name):
                    self.columns[index] = name + (column[len(name) :] if name.endswith((".", ":")) else "")

    def find(self, name: str) -> str:
        """The column that a person means by `name`: its name in any case, or its position from 1."""
        if name in self.columns:
            return name
        for column in self.columns:
            if column_key(column) == column_key(name):
                return column
        # Crowd files put a prefix before the names that the requester chose.
        for column in self.columns:
            if fold(name) in map(fold, column.replace(":", ".").split(".")[1:2]):
                return column
        if _is_position(name, self.columns):
            return self.columns[int(name) - 1]
        raise FormatError(f"There is no column “{name}”. The columns are: {listed(self.columns)}.")


def _is_position(name: str, choices: list[str]) -> bool:
    return name.isdecimal() and len(name) < 10 and 1 <= int(name) <= len(choices)


def _is_spelling(column: str, name: str) -> bool:
    return column_key(column[: len(name)] if name.endswith((".", ":")) else column) == column_key(name)


def take_head(rows: Rows) -> list[Row | Refusal]:
    head, size = [], 0
    for row in rows:
        head.append(row)
        size += sum(map(len, row.cells)) + len(row.cells)
        if len(head) == SAMPLE_ROWS or size > SAMPLE_CHARACTERS:
            break
    return head


def check_width(columns: int) -> None:
    if columns > limits.COLUMNS:
        raise FormatError(f"The file has more than {limits.COLUMNS:,} columns, which is the limit.")


def check_unpacked(size: int, packed_size: int) -> None:
    if size > limits.UNPACKED_BYTES:
        limit = limits.megabytes(limits.UNPACKED_BYTES)
        raise FormatError(f"The file unpacks to more than {limit}, which is the limit.")
    if size > max(limits.PACKING_RATIO_FROM_BYTES, limits.PACKING_RATIO * packed_size):
        raise FormatError(
            f"The file unpacks to more than {limits.PACKING_RATIO} times its size, which is the limit."
        )


def listed(names: Iterable[str], most: int = 20) -> str:
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(name[:60] for name in names[:most]) + more


def choose_sheet(wanted: str, sheets: list[str]) -> str:
    for sheet in sheets:
        if fold(wanted) in (fold(sheet), fold(Path(sheet).name)):
            return sheet
    if _is_position(wanted, sheets):
        return sheets[int(wanted) - 1]
    raise FormatError(f"There is no sheet or file “{wanted}”. The choices are: {listed(sheets)}.")
