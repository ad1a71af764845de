"""A spreadsheet of someone's share of the queue, which comes back through the import as their votes."""

import math
import time
from collections.abc import Iterator

from django.db.models import Count, Max, QuerySet, Sum

from annotation.domain import audit, labels, members, slots
from annotation.domain.holdings import Holding, Holdings
from annotation.domain.locks import locked
from annotation.formats.cells import to_cell
from annotation.formats.names import ITEM_KEY_COLUMN, tidy
from annotation.formats.writers import Dataset, excel, offline
from annotation.models import Item, Lease, Member, Project
from labelwright.errors import Conflict, Refused

MAX_ITEMS = 3000
HELD_DAYS = 14


def hand_out(*, project: Project, name: str, actor: Member, size: int | None = None) -> Iterator[bytes]:
    """A workbook of items that are now held for `name`, in place of any that they held before."""
    name = tidy(name)
    if not (name and labels.of(project).active):
        raise Refused("A sheet needs someone's name, and a project that has labels.")
    with locked(project):
        name = _as_known(project, name)
        member = members.outsiders(project=project, names=[name])[name]
        member.project = project
        if member.removed or member.standing != Member.Standing.GOOD:
            raise Conflict(f"{member.name} is {'removed' if member.removed else member.standing}.")
        slots.release(member)
        holdings = Holdings(member)
        holdings.refill(most=size or _share(project, member))
        if not holdings.held:
            raise Conflict(f"No item is waiting for a vote from {member.name}.")
        if not (project.shown_columns or any(holding.text for holding in holdings.held)):
            raise Refused(
                "These items have no text. In Settings, choose the columns that annotators may see."
            )
        for holding in holdings.held:
            holding.expires_at = holdings.now + HELD_DAYS * 86_400
        holdings.save()
        summary = f"Handed a sheet of {len(holdings.held):,} items"
        audit.record(project=project, actor=actor, action="offline", subject=member, summary=summary)
    return offline.write(
        _items(member, holdings.held),
        _labels(project),
        _instructions(project),
        multilabel=project.is_multilabel,
    )


def handed_out(project: Project) -> QuerySet[Member]:
    """Who holds a sheet: `held` items, `until` a time. No lease of the queue's own runs an hour."""
    return (
        project.members.filter(leases__state=Lease.State.HELD, leases__expires_at__gt=time.time() + 3600)
        .annotate(held=Count("leases"), until=Max("leases__expires_at"))
        .order_by("name")
    )


def _as_known(project: Project, name: str) -> str:
    known = project.members.values_list("name", flat=True)
    return (
        name if name in known else next((each for each in known if each.casefold() == name.casefold()), name)
    )


def _share(project: Project, member: Member) -> int:
    people = slots.team(project).exclude(pk=member.pk).count() + 1
    waiting = Item.objects.visible(project).filter(slots__gt=0)[: MAX_ITEMS * people]
    return min(math.ceil((waiting.aggregate(votes=Sum("slots"))["votes"] or 1) / people), MAX_ITEMS)


def _items(member: Member, held: list[Holding]) -> Dataset:
    """The key stands in for the id, which could give gold away."""
    project = member.project
    keys = dict(Item.objects.filter(pk__in=[holding.item_id for holding in held]).values_list("pk", "key"))
    shown = project.shown_columns
    rows = [
        [
            _fitting(holding.text),
            None,
            member.name,
            str(keys[holding.item_id]),
            *(_fitting(to_cell(holding.data.get(column))) for column in shown),
        ]
        for holding in held
    ]
    return Dataset({"text": str, "labels": tuple, "annotator": str, ITEM_KEY_COLUMN: str}, rows, shown)


def _labels(project: Project) -> Dataset:
    rows = [
        [
            label.name,
            *map(_fitting, (label.definition, *map("\n".join, (label.examples, label.counter_examples)))),
        ]
        for label in labels.of(project).active
    ]
    return Dataset(dict.fromkeys(("label", "definition", "examples", "counter-examples"), str), rows)


def _instructions(project: Project) -> list[str]:
    how = (
        "Write every label that applies in the column “label”, with | between them, or [] if none does."
        if project.is_multilabel
        else "Choose one label in the column “label”."
    )
    rest = "Leave it empty to pass an item by. Change no other column, and send the file back."
    return [_fitting(line) for line in (project.question, f"{how} {rest}", project.guidance) if line]


def _fitting(text: str) -> str:
    return text if len(text) <= excel.MAX_CHARACTERS else text[: excel.MAX_CHARACTERS - 1] + "…"
