"""Label Studio's exports. Its full JSON is brought to the shape of its CSV and JSON-MIN: a row per vote."""

from typing import Any

from annotation.formats.cells import to_cell
from annotation.formats.guess import own_id
from annotation.formats.json_values import Values
from annotation.formats.table import Refusal, Table

_BOOKKEEPING = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time")


def is_task(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and isinstance(value.get("data"), dict)
        and isinstance(value.get("annotations"), list)
    )


def vote_records(tasks: Values) -> Values:
    for entry in tasks:
        if isinstance(entry, Refusal):
            yield entry
            continue
        line, task = entry
        try:
            item = {"id": task.get("id"), **task["data"], "annotator": None, "annotation_id": None}
            records = [item | _vote(annotation, item) for annotation in task["annotations"]] or [item]
        except (AttributeError, KeyError, TypeError):
            yield Refusal(line, "This is not a Label Studio task with `data` and `annotations`.", [])
            continue
        yield from ((line, record) for record in records)


def _vote(annotation: dict[str, Any], item: dict[str, Any]) -> dict[str, Any]:
    person = annotation.get("completed_by") or "Label Studio"
    vote = {
        "annotator": (person.get("email") or person.get("id")) if isinstance(person, dict) else person,
        "annotation_id": annotation.get("id"),
        "lead_time": annotation.get("lead_time"),
        "was_cancelled": bool(annotation.get("was_cancelled")),
    }
    for result in annotation.get("result") or []:
        value = result.get("value") or {}
        paths = value.get("taxonomy")
        answer = [path[-1] for path in paths if path] if paths else value.get("choices", value.get("rating"))
        if answer is not None:
            question = to_cell(result.get("from_name")) or "label"
            vote[f"{question} (answer)" if question in item else question] = answer
    return vote


def recognises(table: Table) -> bool:
    return table.has("annotation_id", "annotator", "lead_time")


def adapt(table: Table) -> Table:
    """An answer's column is named after its question, and is filled only in rows that are votes."""
    table.respell(*_BOOKKEEPING)
    others = [name for name in table.columns if name not in (*_BOOKKEEPING, "was_cancelled")]
    table.format = "Label Studio"
    table.preset = {
        "id": own_id(table, "id"),
        "annotator": "annotator",
        "ignore": [name for name in table.columns if name not in others],
        "seconds": "lead_time" if "lead_time" in table.columns else "",
    }
    if "was_cancelled" in table.columns:
        table.preset["skip"] = "was_cancelled"
    if answers := _answers(table, others):
        table.preset["label"] = answers[0]
        table.preset["ignore"] += answers
    return table


def _answers(table: Table, columns: list[str]) -> list[str]:
    """The columns that can hold the answer, best first: those that differ within one task, or hold lists."""
    task, voter = table.columns.index("id") if "id" in table.columns else 0, table.columns.index("annotator")
    tasks = len({row.cells[task] for row in table.sample})
    unvoted = [row.cells for row in table.sample if not row.cells[voter]]
    answers = []
    for name in columns:
        index = table.columns.index(name)
        if any(cells[index] for cells in unvoted):
            continue
        varies = len({(row.cells[task], row.cells[index]) for row in table.sample}) > tasks
        values = table.values(name)
        if values and (varies or unvoted or all(cell.startswith(('["', '{"choices"')) for cell in values)):
            answers.append((len(set(values)) > max(20, len(values) / 2), name != "label", name))
    return [name for *_, name in sorted(answers)]
