"""CSV and TSV, with any usual separator."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import chain, islice

from annotation.formats import limits
from annotation.formats.cells import unescape_formula
from annotation.formats.header import known_names, table_from_grid
from annotation.formats.table import FormatError, Refusal, Row, Rows, Source, Table
from annotation.formats.text import TextFile, row_too_long

SUFFIXES = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
_DELIMITERS = "\t,;|"
_SPOKEN = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}
_ONE_COLUMN = "\x1f"
_EXCEL_HINT = re.compile(r"sep=(.)\r?\n")

csv.field_size_limit(limits.ROW_CHARACTERS)


def find_delimiter(source: Source, head: str) -> str | None:
    """The separator that makes a table of the file's start, or None if it reads as plain lines."""
    if chosen := source.options.delimiter:
        chosen = _SPOKEN.get(chosen, chosen)
        if chosen != "none" and (len(chosen) != 1 or chosen in '"\r\n'):
            raise FormatError(f"“{chosen}” cannot separate cells. Give one character, “tab” or “none”.")
        return None if chosen == "none" else chosen
    if hint := _EXCEL_HINT.match(head):
        return hint[1]
    expected = SUFFIXES.get(source.suffix)
    scores = {delimiter: _score(head, delimiter, expected) for delimiter in _DELIMITERS}
    best = max(scores, key=scores.__getitem__)
    if scores[best]:
        return best
    return _ONE_COLUMN if expected else None


def _score(head: str, delimiter: str, expected: str | None) -> float:
    parsed = _parse(io.StringIO(head, newline=""), delimiter, spaced=False)
    rows = [row.cells for row in islice(parsed, 200) if any(map(str.strip, row.cells))]
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    if not widths:
        return 0
    width, count = widths.most_common(1)[0]
    regular = count / len(rows)
    named = max((known_names(cells) for cells in rows[:30] if len(cells) > 1), default=0)
    first_wide = next(cells for cells in rows if len(cells) > 1)
    if named >= 2 or (known_names(first_wide) and (first_wide is rows[0] or regular > 0.6)):
        return 2 + named + regular
    if len(rows[0]) == 1 and known_names(rows[0]):
        return 0
    if expected or delimiter == "\t":
        fits = regular > 0.6 or (delimiter == expected and widths.total() > 0.9 * len(rows))
        return regular + 0.05 * (delimiter in (expected, "\t")) if fits else 0
    # In a file that does not claim to be a table, commas are usually just prose.
    prose = all(cells[1].startswith(" ") for cells in rows if len(cells) > 1) and (width < 5 or count < 3)
    return regular if regular > 0.9 and count > 1 and not prose else 0


def read(source: Source, text: TextFile, delimiter: str) -> Table:
    head = text.head()
    spaced = _is_spaced(head, delimiter)
    lines = text.lines()
    if _EXCEL_HINT.match(head):
        lines = chain(["\n"], islice(lines, 1, None))
    rows = _parse(lines, delimiter, spaced=spaced)
    format = "TSV" if delimiter == "\t" else "CSV"
    return table_from_grid(format, rows, source.options.header, progress=text.progress)


def _is_spaced(head: str, delimiter: str) -> bool:
    """Whether the file was typed with a space after every separator."""
    lines = [line for line in head.splitlines()[:5] if delimiter in line]
    lines[1:] = [line.replace(delimiter + '"', "") for line in lines[1:2]]  # a quote may follow it directly
    return bool(lines) and all(line.count(delimiter) == line.count(delimiter + " ") for line in lines)


def _parse(lines: Iterator[str], delimiter: str, *, spaced: bool) -> Rows:
    """Rows by the rules of CSV. Where a stray quote breaks those, its line is read literally and alone."""
    again: deque[str] = deque()
    taken: list[str] = []
    number, width = 1, 0

    def feed() -> Iterator[str]:
        size = 0
        while line := (again.popleft() if again else next(lines, "")):
            size = size + len(line) if taken else 0
            if size > 2 * limits.ROW_CHARACTERS:
                raise row_too_long(number)
            taken.append(line)
            yield line

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=delimiter, strict=True, skipinitialspace=spaced):
                if len(taken) > 1 and _swallowed_rows(taken, delimiter, width):
                    break
                if len(taken) > 1 or "'" in taken[0]:
                    cells = [unescape_formula(cell) for cell in cells]
                yield Row(number, cells)
                width = len(cells) or width
                number += len(taken)
                taken.clear()
            else:
                return
        except csv.Error:
            pass
        cells = taken[0].rstrip("\r\n").split(delimiter)
        if delimiter in ("\t", _ONE_COLUMN) or len(cells) == width or not width:
            yield Row(number, cells)
        else:
            yield Refusal(number, 'A quote (") opens a cell and does not close it.', cells)
        number += 1
        again.extendleft(reversed(taken[1:]))
        taken.clear()


def _swallowed_rows(lines: list[str], delimiter: str, width: int) -> bool:
    """Two stray quotes in a TSV can pass for one quoted cell, but each line between is then a whole row."""
    filled = [line for line in lines if line.strip("\r\n")]
    return (
        delimiter == "\t"
        and width != 1
        and {line.count("\t") for line in filled} == {width - 1 if width else max(lines[0].count("\t"), 1)}
    )
