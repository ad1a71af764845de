"""The one transaction that makes an import visible, and the bookkeeping that follows it."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np
from django.db import connection
from django.db.models import QuerySet

from annotation.domain import audit, finals, slots
from annotation.domain.importing import bulk, changes, turns
from annotation.domain.importing.loader import Loader
from annotation.domain.importing.report import Report
from annotation.models import Import, Item
from annotation.models.imports import ImportChange
from labelwright.errors import Refused

_ANALYSE_FROM_ROWS = 5000


def publish(origin: Import, loader: Loader) -> None:
    project, report = origin.project, loader.report
    if not report.rows:
        raise Refused("There are no rows to import.")
    if report.refused == report.rows and not (report.changed or report.withdrawn):
        first = origin.refused_rows.earliest("pk")
        raise Refused(f"No row could be imported. Line {first.line}: {first.reason}")
    if connection.vendor == "postgresql":
        _analyse("annotation_item (id, project_id, origin_id, state, slots, removed)", report.items)
        _analyse("annotation_vote (id, project_id, origin_id, item_id, member_id, ended)", report.votes)
        _analyse(
            "annotation_importchange (origin_id, item_id, part)",
            report.answers + report.replaced + report.texts,
        )
    overruled = changes.overruled(origin)
    with turns.writing(origin):
        ImportChange.objects.filter(pk__in=bulk.listed(overruled)).delete()
        report.label_ids = loader.vocabulary.publish()
        changes.apply(origin)
        overlap = (project.overlap, project.overlap_share)
        project.refresh_from_db(fields=["columns", "overlap", "overlap_share"])
        in_order = [name for name in report.columns if name in loader.columns]
        project.columns = list(dict.fromkeys([*project.columns, *in_order, *loader.columns]))
        project.save(update_fields=["columns"])
        origin.published, origin.report = True, asdict(report)
        origin.save(update_fields=["published", "report"])
        slots.reopen(project)
        if overlap != (project.overlap, project.overlap_share):  # changed while the file was being read
            slots.recount_soon(project)


def _analyse(columns: str, new_rows: int) -> None:
    """Until it learns of the new rows, the planner takes the project for empty and picks ruinous plans."""
    if new_rows >= _ANALYSE_FROM_ROWS:
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {columns}")


def log(origin: Import) -> None:
    summary = f"Imported {Report(**origin.report).summary()}"
    audit.record(
        project=origin.project, actor=origin.created_by, action="import", summary=summary, id=origin.pk
    )


def merge(origin: Import, *, into: Import) -> None:
    """Make a published import part of an earlier one."""
    for rows in (origin.items, origin.votes, origin.suggestions, origin.changes, origin.refused_rows):
        rows.update(origin=into)
    for name, value in origin.report.items():
        if isinstance(value, int) or name == "label_ids":
            into.report[name] += value
    into.save(update_fields=["report"])
    origin.delete()


def settle(origin: Import) -> None:
    """Bring the queue and final labels into line with what an import did or undid. Safe to repeat."""
    project = origin.project
    answered = origin.changes.filter(part__in=[ImportChange.Part.IMPORTED, ImportChange.Part.GOLD])
    for items in _items_of(answered):
        finals.apply_known(project, items)
    for rows in (answered, origin.changes.filter(part=ImportChange.Part.ENDED_VOTE), origin.votes.all()):
        for items in _items_of(rows):
            slots.recount(project, items)
    if brings_gold(origin):
        slots.order_gold(project)


def brings_gold(origin: Import) -> bool:
    return origin.labels_are == Import.LabelsAre.GOLD or bool(origin.report.get("mapping", {}).get("gold"))


def _items_of(rows: QuerySet) -> Iterator[QuerySet[Item]]:
    if not rows.exists():
        return
    ids = np.unique(np.fromiter(rows.values_list("item", flat=True).iterator(), np.int64))
    for start in range(0, len(ids), slots.CHUNK):
        yield Item.objects.filter(pk__in=bulk.listed(ids[start : start + slots.CHUNK].tolist()))
