"""An import's refused rows, as a file that can be corrected and imported again."""

from annotation.formats.names import REFUSAL_COLUMNS
from annotation.formats.writers import Dataset
from annotation.models import Import


def dataset(origin: Import) -> Dataset:
    columns = [name for name in origin.report.get("columns", []) if name not in REFUSAL_COLUMNS]
    skipped = len(origin.report.get("columns", [])) - len(columns)

    def row(line: int, reason: str, cells: list[str]) -> list[object]:
        cells = cells[skipped:]
        # Surplus cells go into the last column, so that nothing is lost and the file stays a table.
        last = max(len(columns) - 1, 0)
        return [line, reason, *(cells + [""] * last)[:last], ",".join(cells[last:])]

    rows = origin.refused_rows.order_by("pk").values_list("line", "reason", "cells").iterator(250)
    fields = dict(zip(REFUSAL_COLUMNS, (int, str), strict=True)) | dict.fromkeys(columns or ["row"], str)
    return Dataset(fields, (row(*each) for each in rows))
