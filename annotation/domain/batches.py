"""Batches of items for a crowd platform. Their results come back through the import."""

import random
import secrets
from collections.abc import Iterator

from django.template.loader import render_to_string

from annotation.domain import audit, gold, labels
from annotation.domain.locks import locked
from annotation.formats.cells import to_cell
from annotation.formats.writers import Dataset, crowd
from annotation.models import Item, Member, Project
from annotation.models.crowd import Batch, BatchItem
from labelwright.errors import Conflict, Refused

MAX_ITEMS = 20_000
DEFAULT_SIZE, DEFAULT_GOLD_SHARE = 500, 0.15
FORMATS: dict[str, str] = {Batch.Platform.MTURK: "csv", Batch.Platform.TOLOKA: "tsv"}


def create(
    *,
    project: Project,
    actor: Member | None,
    platform: str,
    size: int = DEFAULT_SIZE,
    gold_share: float = DEFAULT_GOLD_SHARE,
) -> Batch:
    """The head of the queue, shuffled with as much gold, balanced by label, as makes up `gold_share`."""
    names = [label.name for label in labels.of(project).active]
    if not names:
        raise Refused("Add the project's labels before you write a batch.")
    if platform == Batch.Platform.TOLOKA and project.is_multilabel and any("," in name for name in names):
        raise Refused("Toloka joins several labels with commas, so rename the labels that have one.")
    with locked(project):
        out = BatchItem.objects.filter(batch__project=project, batch__closed=False).values("item")
        waiting = Item.objects.visible(project).filter(slots__gt=0, gold_answer=None).exclude(pk__in=out)
        ids = list(waiting.order_by("rank").values_list("pk", flat=True)[:size])
        if not ids:
            raise Conflict("No item is waiting for votes, other than those in batches that are still open.")
        if not (project.shown_columns or waiting.exclude(text="").exists()):
            raise Refused(
                "These items have no text. In Settings, choose the columns that annotators may see."
            )
        wanted = round(len(ids) * gold_share / (1 - gold_share))
        known = list(gold.items(project).order_by("gold_rank").values_list("pk", flat=True)[:wanted])
        batch = Batch.objects.create(project=project, platform=platform, size=len(ids), gold=len(known))
        mixed = random.sample(ids + known, len(ids) + len(known))
        BatchItem.objects.bulk_create(BatchItem(batch=batch, item_id=pk) for pk in mixed)
        summary = f"Wrote batch {batch.pk} of {batch.size:,} items and {batch.gold:,} gold"
        audit.record(project=project, actor=actor, action="batch", summary=summary)
    return batch


def close(*, batch: Batch, actor: Member | None) -> None:
    """Its items that still want votes can go into another batch."""
    with locked(batch.project):
        if Batch.objects.filter(pk=batch.pk, closed=False).update(closed=True):
            audit.record(
                project=batch.project, actor=actor, action="batch", summary=f"Closed batch {batch.pk}"
            )


def task_file(batch: Batch) -> Dataset:
    if batch.platform == Batch.Platform.MTURK:
        return crowd.mturk_tasks(_tasks(batch))
    return crowd.toloka_tasks(_tasks(batch))


def page(batch: Batch) -> str:
    """The convention as HTML: Toloka's instructions, or with the text and the choices the HIT's template."""
    project = batch.project
    slot = secrets.token_hex() if batch.platform == Batch.Platform.MTURK else ""
    context = {"project": project, "labels": labels.of(project).active, "slot": slot}
    html = render_to_string("crowd/batch_page.html", context)
    return crowd.mturk_template(html, slot=slot) if slot else html


def _tasks(batch: Batch) -> Iterator[crowd.Task]:
    project, known = batch.project, labels.of(batch.project)
    rows = batch.rows.filter(item__removed=False).order_by("pk")
    fields = ("item__key", "item__text", "item__data", "item__gold_answer")
    for key, text, data, answer in rows.values_list(*fields).iterator():
        shown = [name for name in project.shown_columns if name in (data or {})]
        lines = [f"{name}: {to_cell(data[name])}" for name in shown]
        names = None if answer is None else known.names(answer)
        yield crowd.Task(key, "\n".join(filter(None, [*lines, text])), names)
