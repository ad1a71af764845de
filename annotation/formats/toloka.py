"""Toloka's result files."""

from annotation.formats.crowd import crowd_preset
from annotation.formats.table import Table


def recognises(table: Table) -> bool:
    return {"INPUT", "OUTPUT"} <= {name.partition(":")[0] for name in table.columns if ":" in name}


def adapt(table: Table) -> Table:
    def present(name: str) -> str:
        return name if name in table.columns else ""

    inputs = [name for name in table.columns if name.startswith("INPUT:")]
    answers = [name for name in table.columns if name.startswith("OUTPUT:")]
    table.format = "Toloka"
    table.preset = crowd_preset(table, inputs=inputs, answers=answers)
    table.preset |= {
        "id": present("ASSIGNMENT:task_id"),
        "annotator": present("ASSIGNMENT:worker_id"),
        "assignment": present("ASSIGNMENT:assignment_id"),
        "status": present("ASSIGNMENT:status"),
    }
    return table
