"""What exports and erasing need to read from the snapshots of runs."""

from typing import Any

from django.db.models import Exists, OuterRef
from django.dispatch import receiver

from annotation.domain import erasing, exports, slots
from annotation.formats.cells import to_cell
from annotation.formats.writers import Dataset
from annotation.models import Item, Project
from training.domain import run_files, runs
from training.models.runs import Embedding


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


@receiver(erasing.known_before)
def find_old_numbers(*, project: Project, item_ids: list[int], **_: Any) -> list[int]:
    """An item whose import was undone lives on in runs under its old number, even once it is imported again."""
    from annotation.domain.importing.identity import fingerprint  # It loads the readers, which are slow.

    items = Item.objects.filter(project=project, origin__published=True)
    sought: set[int] = set()
    for start in range(0, len(item_ids), slots.CHUNK):
        chunk = items.filter(pk__in=item_ids[start : start + slots.CHUNK])
        sought.update(chunk.values_list("fingerprint", flat=True))
    present, found = set(items.values_list("pk", flat=True).iterator()), set()
    for run in runs.of(project):
        if run_files.exists(run, run_files.SNAPSHOT):
            with run_files.streamed_snapshot(run) as (_head, examples):
                gone = (each for each in examples if each.id not in present)
                found |= {each.id for each in gone if fingerprint(each.text, dict(each.columns)) in sought}
    return sorted(found)


@receiver(erasing.erasing)
def forget_embeddings_of_no_item(*, project: Project, **_: Any) -> None:
    Embedding.objects.filter(~Exists(Item.objects.filter(pk=OuterRef("item_id"))), project=project).delete()
