"""A lead's decisions on items. They outrank votes and never erase them."""

from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from annotation.domain import audit, finals, label_changes, labels, slots
from annotation.domain.locks import locked
from annotation.models import Item, Member, Project
from annotation.models.quality import Ruling
from labelwright.errors import Conflict, NotFound, Refused


def rule(*, project: Project, items: QuerySet[Item], answer: str | None, actor: Member | None) -> int:
    """Give the items this answer, or with None withdraw their rulings. Returns how many changed."""
    check_answer(project, answer)
    changed = 0
    for chunk in slots.chunks(items.filter(project=project).exclude(ruled_answer=answer)):
        with locked(project):
            _store(project, Item.objects.filter(pk__in=chunk), answer, actor)
        changed += len(chunk)
    return changed


def rule_one(
    *,
    project: Project,
    item_id: int,
    answer: str,
    actor: Member | None,
    gold: bool = False,
    example: bool = False,
) -> Ruling:
    """With `gold` it also becomes a gold item, and with `example` an example in the convention."""
    check_answer(project, answer)
    with locked(project):
        items = Item.objects.visible(project).filter(pk=item_id)
        item = items.first()
        if item is None:
            raise NotFound("There is no such item in this project.")
        if example and (gold or item.gold_answer is not None):
            raise Refused("A gold item cannot be an example: everyone could look up its answer.")
        if example and not (answer and item.text.strip()):
            raise Refused("An example needs a label and a text.")
        added = example and _set_example(project, item, answer, actor, present=True)
        return _store(project, items, answer, actor, made_gold=gold, made_example=added)[0]


def undo(*, project: Project, ruling_id: int, actor: Member | None) -> Ruling:
    """Put back what the ruling replaced. Undoing it again changes nothing."""
    with locked(project):
        rulings = Ruling.objects.filter(project=project)
        ruling = rulings.select_related("item").filter(pk=ruling_id).first()
        if ruling is None:
            raise NotFound("There is no such ruling in this project.")
        if ruling.undone_at:
            return ruling
        if rulings.filter(item=ruling.item, undone_at=None, pk__gt=ruling.pk).exists():
            raise Conflict("This item has been ruled on since. Undo the later ruling first.")
        item = Item.objects.filter(pk=ruling.item_id)
        given, ruled, golden = (
            answer and labels.of(project).current(answer)
            for answer in (ruling.answer, ruling.ruled_before, ruling.gold_before)
        )
        item.update(ruled_answer=ruled)
        if gold := ruling.answer is not None and (ruling.made_gold or ruling.gold_before is not None):
            item.filter(gold_answer=given).update(gold_answer=golden)
        if ruling.made_example and ruling.answer:
            _set_example(project, ruling.item, ruling.answer, actor, present=False)
        ruling.undone_at = timezone.now()
        ruling.save(update_fields=["undone_at"])
        known_changed(project, item, gold=gold)
        summary = f"Undid the ruling on item {ruling.item_id}"
        audit.record(project=project, actor=actor, action="ruling", summary=summary, ruling=ruling.pk)
    return ruling


def history(project: Project, *, before: int | None = None) -> QuerySet[Ruling]:
    """The latest first."""
    rulings = Ruling.objects.filter(project=project).select_related("item", "actor").order_by("-pk")
    return rulings.filter(pk__lt=before) if before else rulings


def check_answer(project: Project, answer: str | None) -> None:
    for label in labels.of(project).of(answer or ""):
        if label.status != label.Status.ACTIVE:
            raise Refused(f"The label “{label.name}” is {label.status}, so it cannot be given.")


def known_changed(project: Project, items: QuerySet[Item], *, gold: bool) -> None:
    finals.apply_known(project, items)
    slots.recount(project, items)
    if gold:
        slots.order_gold(project)


def _store(
    project: Project, items: QuerySet[Item], answer: str | None, actor: Member | None, **also: Any
) -> list[Ruling]:
    rulings = Ruling.objects.bulk_create(
        Ruling(
            project=project,
            item_id=pk,
            actor=actor,
            answer=answer,
            ruled_before=ruled,
            gold_before=gold,
            **also,
        )
        for pk, ruled, gold in items.values_list("pk", "ruled_answer", "gold_answer")
    )
    items.update(ruled_answer=answer)
    # Annotators must not go on being marked against a gold answer that has been overruled.
    golden = items if also.get("made_gold") else items.filter(gold_answer__isnull=False)
    known_changed(project, items, gold=answer is not None and golden.update(gold_answer=answer) > 0)
    which = f"item {rulings[0].item_id}" if len(rulings) == 1 else f"{len(rulings):,} items"
    names = ", ".join(labels.of(project).names(answer or "")) or "none of the labels"
    summary = f"Withdrew the ruling on {which}" if answer is None else f"Ruled {which}: {names}"
    summary += (
        " (made gold)" if also.get("made_gold") else " (made an example)" if also.get("made_example") else ""
    )
    audit.record(project=project, actor=actor, action="ruling", summary=summary)
    return rulings


def _set_example(project: Project, item: Item, answer: str, actor: Member | None, *, present: bool) -> bool:
    """True if the convention changed."""
    change, before = (
        label_changes.add_example if present else label_changes.remove_example,
        project.convention_version,
    )
    for label in labels.of(project).of(answer):
        change(project=project, label=label, text=item.text, actor=actor)
    return project.convention_version != before
