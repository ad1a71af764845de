"""Result files of Mechanical Turk and Turkle."""

import html
import json
import re
from typing import Any

from annotation.formats.cells import is_true, to_cell
from annotation.formats.crowd import crowd_preset
from annotation.formats.table import Refusal, Row, Rows, Table

_PACKED = "Answer.taskAnswers"
_OPTION = re.compile(r"(Answer\.[^.]+)\.(.+)\.on", re.IGNORECASE)
_BARE_OPTION = re.compile(r"(Answer\.[^.]+)\.(.+)")
_ENTITY = re.compile(r"&#?\w+;")


def recognises(table: Table) -> bool:
    return table.has("HITId", "AssignmentId", "WorkerId")


def adapt(source: Table) -> Table:
    """Adds one column for each question whose answer is spread over columns or packed into JSON."""
    source.respell("HITId", "AssignmentId", "WorkerId", "AssignmentStatus", "WorkTimeInSeconds")
    source.respell("Input.", "Answer.", _PACKED, "Turkle.Username")
    columns = source.columns
    inputs = [name for name in columns if name.startswith("Input.")]
    options = _options(source)
    spread = {index for group in options.values() for index in group}
    packed = columns.index(_PACKED) if _PACKED in columns else None
    questions = dict.fromkeys(options)
    if packed is not None:
        for row in source.sample:
            questions |= dict.fromkeys(_unpack(row.cells[packed]) or {})
    added = [name for name in questions if name not in columns]
    escaped = [columns.index(name) for name in inputs]

    def rows() -> Rows:
        for row in source.rows:
            if isinstance(row, Refusal):
                yield row
                continue
            cells = row.cells
            answers = {} if packed is None else _unpack(cells[packed])
            if answers is None:
                yield Refusal(row.line, f"{_PACKED} is not a JSON array of one object.", cells)
                continue
            for name, group in options.items():
                answers[name] = [option for index, option in group.items() if is_true(cells[index])]
            for index in escaped:  # inputs were pasted into HTML
                cells[index] = _ENTITY.sub(lambda entity: html.unescape(entity[0]), cells[index])
            yield Row(row.line, cells + [to_cell(answers.get(name)) for name in added])

    table = Table("Mechanical Turk", columns + added, rows(), source.progress, notes=source.notes)
    plain = [
        name
        for index, name in enumerate(columns)
        if name.startswith("Answer.") and index not in spread and index != packed
    ]
    named_by_turkle = "Turkle.Username" in columns and table.values("Turkle.Username")
    table.preset = crowd_preset(table, inputs=inputs, answers=plain + added) | {
        "id": "HITId",
        "annotator": "Turkle.Username" if named_by_turkle else "WorkerId",
        "assignment": "AssignmentId",
        "status": "AssignmentStatus" if "AssignmentStatus" in columns else "",
        "seconds": "WorkTimeInSeconds" if "WorkTimeInSeconds" in columns else "",
    }
    return table


def _options(table: Table) -> dict[str, dict[int, str]]:
    """For each question with a true-or-false column per option: those columns, and their options."""
    groups: dict[str, dict[int, str]] = {}
    for index, name in enumerate(table.columns):
        match = _OPTION.fullmatch(name) or _BARE_OPTION.fullmatch(name)
        flags = {cell.lower() for cell in table.values(name)} <= {"true", "false"}
        if match and flags and match[2].lower() not in ("label", "labels"):
            groups.setdefault(match[1], {})[index] = match[2]
    return groups


def _unpack(cell: str) -> dict[str, Any] | None:
    try:
        (answers,) = json.loads(cell or "[{}]")
        return {f"Answer.{name}": _answer(value) for name, value in answers.items()}
    except (ValueError, TypeError, AttributeError, RecursionError):
        return None


def _answer(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    for key in ("label", "labels"):
        if isinstance(value.get(key), str | list):
            return value[key]
    return [option for option, on in value.items() if on is True or on == {"on": True}]
