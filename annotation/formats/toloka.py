"""Toloka's result files."""

from annotation.formats.crowd import crowd_preset
from annotation.formats.table import Table

_ROLES = {
    "id": "ASSIGNMENT:task_id",
    "annotator": "ASSIGNMENT:worker_id",
    "assignment": "ASSIGNMENT:assignment_id",
    "status": "ASSIGNMENT:status",
}


def recognises(table: Table) -> bool:
    return table.has("INPUT:", "OUTPUT:")


def adapt(table: Table) -> Table:
    table.respell("INPUT:", "OUTPUT:", "GOLDEN:", *_ROLES.values())
    inputs = [name for name in table.columns if name.startswith("INPUT:")]
    answers = [name for name in table.columns if name.startswith("OUTPUT:")]
    table.format = "Toloka"
    table.preset = crowd_preset(table, inputs=inputs, answers=answers)
    table.preset |= {role: name if name in table.columns else "" for role, name in _ROLES.items()}
    return table
