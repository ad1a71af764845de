from typing import Any

from django.dispatch import receiver

from annotation.domain import exports
from annotation.formats.cells import to_cell
from annotation.formats.writers import Dataset
from annotation.models import Project
from training.domain import run_files, runs


@receiver(exports.listing_runs)
def list_runs(*, project: Project, **_: Any) -> list[int]:
    return list(runs.of(project).finished().values_list("number", flat=True))


@receiver(exports.reading_split)
def read_split(*, project: Project, number: int, side: str, **_: Any) -> Dataset:
    """A test item that was left out of the score is on neither side."""
    own = project.columns
    rows = (
        (ref or None, text, names, None if split == "left out" else split, *map(to_cell, map(data.get, own)))
        for ref, text, names, split, data in run_files.split_rows(runs.find_finished(project, number))
        if side in ("", split)
    )
    return Dataset({"id": str, "text": str, "labels": tuple, "split": str}, rows, own)
