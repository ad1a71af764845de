"""JSON and JSONL as a table: one record per row, one key per column."""

import re
from collections.abc import Callable
from itertools import islice
from typing import Any

from annotation.formats import json_values, label_studio, limits, names
from annotation.formats.cells import to_cell
from annotation.formats.header import name_columns
from annotation.formats.json_values import Values
from annotation.formats.table import FormatError, Refusal, Row, Rows, Source, Table, check_width
from annotation.formats.text import TextFile

LINE_SUFFIXES = (".jsonl", ".ndjson")
SUFFIXES = (".json", *LINE_SUFFIXES)
_SCHEMA = ("columns", "index")  # the other lists that pandas writes beside the records
_OPENING = re.compile(r'\s*(?:```.*\s+|//.*\s+)*(?:\{\s*"|\[\s*\{|\[\s*"[^"]*"\s*,|\[\s*\[)')


def recognises(source: Source, head: str) -> bool:
    return source.suffix in SUFFIXES or bool(_OPENING.match(head))


def read(source: Source, text: TextFile) -> Table:
    head = text.head()
    is_array = json_values.first_character(head) == "["
    by_line = json_values.has_value_per_line(head) or (
        source.suffix in LINE_SUFFIXES and not is_array and not head.lstrip().startswith(("{\n", "{\r"))
    )

    def values() -> Values:
        return json_values.line_values(text) if by_line else json_values.stream_values(text)

    format = "JSONL" if by_line else "JSON"
    if not (by_line or is_array) and (long := json_values.long_member(text)):
        return _table(format, lambda: _long_array(text, *long), text)
    first = [value[1] for value in islice(values(), 2) if not isinstance(value, Refusal)]
    if first and label_studio.is_task(first[0]):
        table = _table(format, lambda: label_studio.vote_records(values()), text)
        return label_studio.adapt(table)
    if len(first) == 1 and isinstance(first[0], dict) and _too_deep(first[0]):
        raise FormatError(json_values.TOO_DEEP)
    if len(first) == 1 and not is_array and not by_line and (inner := _unwrap(first[0])):
        table = _table(format, lambda: enumerate(inner, 1), text)
        table.notes.append("Line numbers count the records inside the file's outer object.")
        return table
    return _table(format, values, text)


def _long_array(text: TextFile, before: dict[str, Any], start: int) -> Values:
    columns = _column_names(before)
    if any(isinstance(part, list) and len(part) > 1 for key, part in before.items() if key not in _SCHEMA):
        raise FormatError(json_values.SEVERAL_LISTS)
    for value in json_values.stream_values(text, start):
        if not isinstance(value[1], dict | list):
            raise FormatError(json_values.SEVERAL_LISTS)
        yield value[0], _named(columns, value[1])


def _named(columns: list[str], row: Any) -> Any:
    return dict(zip(columns, row, strict=False)) if columns and isinstance(row, list) else row


def _table(format: str, values: Callable[[], Values], text: TextFile) -> Table:
    # A key may first appear in the last record, so the file is read once just for the columns.
    keys: dict[str, Any] = {}
    problem = None
    for value in _flat_records(values()):
        if isinstance(value, Refusal):
            problem = problem or value
        elif not value[1].keys() <= keys.keys():
            keys |= dict.fromkeys(value[1])
            check_width(len(keys))
    if not keys:
        raise FormatError(f"Line {problem.line}: {problem.reason}" if problem else "The file has no records.")
    # `Text` in one record and `text` in the next are one column.
    spellings: dict[str, list[str]] = {}
    for key in keys:
        spellings.setdefault(names.fold(key), []).append(key)
    groups = list(spellings.values())
    columns = name_columns(group[0] for group in groups)
    return Table(format, columns, _rows(_flat_records(values()), groups), text.progress)


def _rows(records: Values, groups: list[list[str]]) -> Rows:
    keys = [group[0] for group in groups]
    aliases = [(index, key) for index, group in enumerate(groups) for key in group[1:]]
    for record in records:
        if isinstance(record, Refusal):
            yield record
            continue
        line, fields = record
        cells = [value if type(value) is str else to_cell(value) for value in map(fields.get, keys)]
        for index, key in aliases:
            cells[index] = cells[index] or to_cell(fields.get(key))
        yield Row(line, cells)


def _flat_records(values: Values) -> Values:
    for value in values:
        if isinstance(value, Refusal):
            yield value
            continue
        line, record = value
        if isinstance(record, list):
            record = {f"column {position}": cell for position, cell in enumerate(record, 1)}
        elif not isinstance(record, dict):
            record = {"text": record}
        kinds = set(map(type, record.values()))
        if (dict in kinds or list in kinds) and _too_deep(record):
            yield Refusal(line, json_values.TOO_DEEP, [])
        else:
            yield line, flatten(record) if dict in kinds else record


def _too_deep(record: dict[str, Any]) -> bool:
    level: list[Any] = [record]
    for _ in range(limits.JSON_DEPTH):
        level = [
            child
            for value in level
            for child in (value.values() if isinstance(value, dict) else value)
            if isinstance(child, dict | list)
        ]
        if not level:
            return False
    return True


def flatten(record: dict[str, Any]) -> dict[str, Any]:
    """`{"user": {"name": x}}` becomes `user.name`. Our exports keep an item's own columns under `columns`."""
    flat = {}
    for key, value in record.items():
        if not isinstance(value, dict) or "choices" in value:
            flat[key] = value
            continue
        for inner, cell in flatten(value).items():
            flat[inner if key == "columns" and inner not in record else f"{key}.{inner}"] = cell
    return flat


def _unwrap(document: Any) -> list[Any] | None:
    """The records inside one outer object, as APIs, pandas and data.gov write them."""
    if not isinstance(document, dict) or not document:
        return None
    parts = list(document.values())
    if any(isinstance(cell, str) and names.words(key) == "text" for key, cell in document.items()):
        return None
    if all(isinstance(part, dict) for part in parts):
        if len(parts) == 1 and (inner := _unwrap(parts[0])):
            return inner
        if not any(names.words(key) in names.KNOWN for key in document):
            return [{"id": key, **part} for key, part in document.items()]
        return [{key: part.get(row) for key, part in document.items()} for row in parts[0]]
    lists = [part for part in parts if isinstance(part, list) and part]
    if not lists:
        return None
    records = max(lists, key=lambda part: (isinstance(part[0], dict | list), len(part)))
    if isinstance(records[0], list) and (columns := _column_names(document)):
        return [_named(columns, row) for row in records]
    if len(parts) > 1 and all(isinstance(part, list) and len(part) == len(records) for part in parts):
        by_column = not isinstance(records[0], dict)
        return (
            [dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True)]
            if by_column
            else [record for part in parts for record in part]
        )
    if isinstance(records[0], dict):
        alike = [part for part in lists if isinstance(part[0], dict) and part[0].keys() == records[0].keys()]
        return [record for part in alike for record in part]
    return records if len(parts) == 1 or isinstance(records[0], list) else None


def _column_names(document: dict[str, Any]) -> list[str]:
    flat = flatten(document)
    columns = flat.get("columns") or flat.get("meta.view.columns")
    if not isinstance(columns, list):
        return []
    return name_columns(to_cell(each.get("name") if isinstance(each, dict) else each) for each in columns)
