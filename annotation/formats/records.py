"""Turns a table's rows into records under a mapping, or into refusals that say why not."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache, partial
from typing import NamedTuple

from annotation.formats import limits, names
from annotation.formats.cells import is_true, split_labels
from annotation.formats.mapping import ONE_COLUMN, Mapping
from annotation.formats.masking import mask, mask_identifier
from annotation.formats.numbers import plain_number
from annotation.formats.table import FormatError, Refusal, Table
from annotation.formats.times import AmbiguousDate, parse_time

Labels = tuple[str, ...]

SIDES = dict.fromkeys(("train", "training", "dev", "val", "valid", "validation"), "train") | dict.fromkeys(
    ("test", "testing", "holdout", "hold-out"), "test"
)
_POINTED = re.compile(r"\d+\.0")
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)
_NOT_COUNTED = ("rejected", "expired", "skipped", "active", "false")


class Vote(NamedTuple):
    annotator: str
    labels: Labels  # empty for "none of these", and for a skip
    skip: bool = False
    seconds: float | None = None
    assignment: str = ""
    rejected: bool = False


@dataclass(slots=True)
class Record:
    """One row. `labels` is the row's own answer: None if it has none, () for "none of these"."""

    line: int = 0
    cells: list[str] = field(default_factory=list)  # the row as read, for the list of refused rows
    text: str = ""
    columns: dict[str, str] = field(default_factory=dict)  # filled cells with no role
    id: str = ""
    key: str = ""
    labels: Labels | None = None
    gold: Labels | None = None
    votes: tuple[Vote, ...] = ()
    confidence: float | None = None
    group: str = ""
    time: datetime | None = None
    split: str = ""  # "train", "test" or ""


class Unusable(Exception):
    """One row cannot be used; the message says why."""


def read_records(table: Table, mapping: Mapping) -> Iterator[Record | Refusal]:
    """Exactly one record or refusal for each row of the table."""
    reader = RecordReader(table, mapping)
    for row in table.rows:
        yield refusal(*row, masked=mapping.mask) if isinstance(row, Refusal) else reader.read(*row)


def refusal(line: int, reason: str, cells: list[str], *, masked: bool) -> Refusal:
    """A refusal that is safe to store."""
    kept = [cell[: limits.CELL_CHARACTERS].encode(errors="replace").decode() for cell in (reason, *cells)]
    reason, *cells = [(mask(cell) if masked else cell).replace("\0", "") for cell in kept]
    return Refusal(line, reason, cells)


class RecordReader:
    def __init__(self, table: Table, mapping: Mapping) -> None:
        self.mapping = mapping
        position = {name: index for index, name in enumerate(table.columns)}
        self.at = {role: position[name] for role in ONE_COLUMN if (name := getattr(mapping, role))}
        self.text = [position[name] for name in mapping.text]
        self.flags = [(name, position[name]) for name in mapping.label_columns]
        self.voters = [(name, position[name]) for name in mapping.vote_columns]
        # pandas saves 12 as 12.0 in a column that has an empty cell.
        self.pointed = {
            role
            for role in self.at.keys() & {"id", "annotator", "group"}
            if (values := table.values(getattr(mapping, role))) and all(map(_POINTED.fullmatch, values))
        }
        used = mapping.used_columns()
        self.others = [(name, index) for name, index in position.items() if name not in used]
        self.labels_in = lru_cache(4096)(partial(_labels, separator=mapping.separator))
        self.has_extras = not self.at.keys().isdisjoint(
            ("key", "gold", "confidence", "group", "time", "split")
        )

    def read(self, line: int, cells: list[str]) -> Record | Refusal:
        try:
            return self._record(line, _storable(cells))
        except Unusable as problem:
            return refusal(line, str(problem), cells, masked=self.mapping.mask)

    def _cell(self, role: str, cells: list[str]) -> str:
        value = cells[self.at[role]].strip() if role in self.at else ""
        return value.removesuffix(".0") if role in self.pointed else value

    def _record(self, line: int, cells: list[str]) -> Record:
        mapping = self.mapping
        if len(self.text) == 1:
            text = cells[self.text[0]]
        else:
            text = "\n\n".join(cells[index] for index in self.text if cells[index].strip())
        columns = {name: cell for name, index in self.others if (cell := cells[index].strip())}
        for name, mark in mapping.decimal_marks.items():
            if name in columns:
                columns[name] = plain_number(columns[name], mark)
        record = Record(line, cells, text, columns, self._identifier("id", cells) if mapping.id else "")
        if self.has_extras:
            self._add_extras(record, cells)
        if not text or text.isspace():
            # With an id, the row may still bring a label or a vote to an item that is already known.
            if not (record.id or record.key or (columns and not self.text)):
                raise Unusable("The text is empty." if self.text else "The row has nothing but a label.")
            if _TOTAL.fullmatch(next((cell for cell in cells if cell), "").strip()) and not self._cell(
                "label", cells
            ):
                raise Unusable("This is a row of totals.")
            record.text = ""
        labels = self.labels_in(cells[self.at["label"]]) if mapping.label else self._flagged(cells)
        if mapping.annotator:
            record.votes = self._vote(labels, cells)
        else:
            record.labels = labels
        if self.voters:
            answers = ((name, self.labels_in(cells[index])) for name, index in self.voters)
            record.votes = tuple(Vote(name, answer) for name, answer in answers if answer is not None)
        if mapping.mask:
            record.text = mask(record.text)
            record.columns = {name: mask(cell) for name, cell in columns.items()}
        return record

    def _identifier(self, role: str, cells: list[str]) -> str:
        value = self._cell(role, cells)
        if len(value) > limits.ID_CHARACTERS:
            raise Unusable(f"The {role} is longer than the limit of {limits.ID_CHARACTERS} characters.")
        return mask_identifier(value) if self.mapping.mask and role in ("id", "group") else value

    def _add_extras(self, record: Record, cells: list[str]) -> None:
        record.key = self._identifier("key", cells)
        record.group = self._identifier("group", cells)
        record.gold = self.labels_in(self._cell("gold", cells))
        record.confidence = _amount(self._cell("confidence", cells))
        if side := self._cell("split", cells):
            if (split := SIDES.get(names.fold(side))) is None:
                raise Unusable(f"The split “{side[:40]}” is neither train nor test.")
            record.split = split
        if time := self._cell("time", cells):
            try:
                record.time = parse_time(time, self.mapping.day_first)
            except AmbiguousDate:
                raise FormatError(
                    f"Line {record.line}: the date “{time}” could have the day or the month first. "
                    "Say which, or write dates as 2024-01-31."
                ) from None
            except ValueError:
                raise Unusable(f"“{time[:40]}” is not a date or time.") from None

    def _flagged(self, cells: list[str]) -> Labels | None:
        if not self.flags or not any(cells[index].strip() for _, index in self.flags):
            return None
        labels = []
        for name, index in self.flags:
            if (flag := is_true(cells[index])) is None:
                raise Unusable(f"The column “{name}” holds “{cells[index][:40]}” instead of 0 or 1.")
            if flag:
                labels.append(name)
        return tuple(labels)

    def _vote(self, labels: Labels | None, cells: list[str]) -> tuple[Vote, ...]:
        # A crowd assignment that was handed in without an answer is a skip.
        skip = bool(
            is_true(self._cell("skip", cells)) or (labels is None and self._cell("assignment", cells))
        )
        if labels is None and not skip:
            return ()
        annotator = names.tidy(self._cell("annotator", cells))
        if not annotator:
            raise Unusable("The row has a vote but no annotator.")
        _check_name("annotator's name", annotator)
        vote = Vote(
            annotator,
            () if skip else labels or (),
            skip,
            _amount(self._cell("seconds", cells)),
            self._identifier("assignment", cells),
            self._cell("status", cells).lower() in _NOT_COUNTED,
        )
        return (vote,)


def _storable(cells: list[str]) -> list[str]:
    whole = "".join(cells)
    if len(whole) > limits.CELL_CHARACTERS and max(map(len, cells)) > limits.CELL_CHARACTERS:
        raise Unusable(f"A cell is longer than the limit of {limits.CELL_CHARACTERS:,} characters.")
    if not whole.isascii():
        try:
            whole.encode()
        except UnicodeEncodeError:
            raise Unusable("The row has bytes that are not text in the file's encoding.") from None
    # PostgreSQL cannot store NUL, and both databases must give the same result.
    return [cell.replace("\0", "") for cell in cells] if "\0" in whole else cells


def _labels(cell: str, separator: str) -> Labels | None:
    labels = split_labels(cell, separator)
    for label in labels or ():
        _check_name("label", label)
    return labels


def _check_name(kind: str, name: str) -> None:
    if len(name) > limits.NAME_CHARACTERS:
        raise Unusable(f"The {kind} is longer than the limit of {limits.NAME_CHARACTERS} characters.")


def _amount(cell: str) -> float | None:
    try:
        amount = float(cell.replace(",", "."))
    except ValueError:
        return None
    return amount if 0 <= amount < 1e9 else None
