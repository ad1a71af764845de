"""Gold: items with a known answer, by which annotators are checked."""

from collections import Counter

from django.db.models import Count, F, QuerySet

from annotation.domain import audit, finals, labels, rulings, slots
from annotation.domain.locks import locked
from annotation.models import Item, Member, Project, Vote
from annotation.models.item_actions import ItemAction
from annotation.models.quality import GoldNote

LONGEST_NOTE = 2000


def items(project: Project) -> QuerySet[Item]:
    return Item.objects.visible(project).filter(gold_answer__isnull=False)


def answerable(project: Project) -> QuerySet[Item]:
    """Without those whose label has been retired, which nobody can get right."""
    return items(project).filter(gold_rank__isnull=False)


def make(*, project: Project, items: QuerySet[Item], actor: Member | None, answer: str | None = None) -> int:
    """Make the items gold with this answer, or each with its final label. Returns how many had one."""
    rulings.check_answer(project, answer)
    items = items.filter(project=project)
    if answer is None:
        items = items.filter(answer__isnull=False)
    return _change(project, items, F("answer") if answer is None else answer, actor, "Made {} gold")


def unmake(*, project: Project, items: QuerySet[Item], actor: Member | None) -> int:
    return _change(
        project, items.filter(project=project, gold_answer__isnull=False), None, actor, "Took {} out of gold"
    )


def explain(*, item: Item, text: str) -> None:
    """What the practice round says of the item."""
    if text:
        GoldNote.objects.update_or_create(item=item, defaults={"text": text})
    else:
        GoldNote.objects.filter(item=item).delete()


def per_answer(project: Project) -> Counter[str]:
    counts: Counter[str] = Counter()
    for answer, count in items(project).values_list("gold_answer").annotate(Count("pk")):
        counts[labels.of(project).current(answer or "")] += count
    return counts


def results(project: Project, chosen: list[Item]) -> dict[int, tuple[int, int]]:
    """By item, the counted votes that match its gold answer, and all of them."""
    current, known = labels.of(project).current, {item.pk: item.gold_answer or "" for item in chosen}
    found = dict.fromkeys(known, (0, 0))
    votes = Vote.objects.counted(project).filter(item__in=list(known), answer__isnull=False)
    for pk, answer, count in votes.values_list("item", "answer").annotate(Count("pk")):
        found[pk] = found[pk][0] + count * (current(answer or "") == current(known[pk])), found[pk][1] + count
    return found


def _change(
    project: Project, items: QuerySet[Item], answer: F | str | None, actor: Member | None, summary: str
) -> int:
    changed = 0
    for chunk in slots.chunks(items):
        with locked(project):
            chosen = Item.objects.filter(pk__in=chunk)
            changed += chosen.update(gold_answer=answer)
            ItemAction.objects.bulk_create(
                ItemAction(item_id=pk, action="ungold" if key is None else "gold", answer=key, actor=actor)
                for pk, key in chosen.values_list("pk", "gold_answer")
            )
            if isinstance(answer, str):  # An earlier ruling would outrank the answer just given.
                overruled = chosen.filter(ruled_answer__isnull=False)
                rulings.rule(project=project, items=overruled, answer=answer, actor=actor)
            finals.apply_known(project, chosen)
            slots.recount(project, chosen)
    if changed:
        slots.order_gold(project)
        count = "1 item" if changed == 1 else f"{changed:,} items"
        audit.record(project=project, actor=actor, action="gold", summary=summary.format(count))
    return changed
