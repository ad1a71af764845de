"""One action on many items: at once if they are few, else in a job."""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import QuerySet

from annotation.domain import audit, browsing, erasing, gold, rulings, slots
from annotation.domain.locks import locked
from annotation.models import Item, Member, Project
from annotation.models.item_actions import ItemAction
from labelwright import jobs
from labelwright.errors import Forbidden, Refused
from labelwright.models import Job

AT_ONCE = 1000
ACTIONS = {
    "rule": "Ruled on {}",
    "unrule": "Withdrew the ruling on {}",
    "gold": "Made {} gold",
    "ungold": "Took {} out of gold",
    "requeue": "Asked for another vote on {}",
    "remove": "Removed {}",
    "restore": "Restored {}",
    "erase": "Erased {} for good",
}
NEED_ANSWER = ("rule", "gold")


class Outcome(NamedTuple):
    """`runs` are those that learned from the items of an erasure."""

    items: int
    job: Job | None = None
    runs: Sequence[int] = ()


def chosen(project: Project, *, ids: Sequence[int] | None, filters: Mapping[str, Any]) -> QuerySet[Item]:
    """The items with these ids, removed or not; without ids, all that match."""
    if ids is None:
        return browsing.matching(project, **filters)
    return Item.objects.filter(project=project, origin__published=True, pk__in=ids)


def in_words(action: str, count: int) -> str:
    return ACTIONS[action].format(f"{count:,} item{'s' * (count != 1)}")


def preview_erasure(*, actor: Member, items: QuerySet[Item]) -> Outcome:
    ids = _ids(actor, "erase", items, None)
    return Outcome(len(ids), runs=erasing.runs_that_learned(actor.project, ids))


def start(*, actor: Member, action: str, items: QuerySet[Item], answer: str | None = None) -> Outcome:
    """Without an `answer`, a ruling or gold confirms each item's present final label."""
    project, ids = actor.project, _ids(actor, action, items, answer)
    if action != "erase" and len(ids) <= AT_ONCE:
        _apply(project, actor, action, Item.objects.filter(pk__in=list(ids)), answer)
        return Outcome(len(ids))
    # The job gets the items as they were chosen, and not the filter, whose words may be the very thing to erase.
    selection = default_storage.save(f"projects/{project.pk}/selections/ids", ContentFile(ids.tobytes()))
    runs = erasing.runs_that_learned(project, ids) if action == "erase" else []
    arguments: dict[str, Any] = {
        "actor_id": actor.pk,
        "action": action,
        "selection": selection,
        "answer": answer,
        "runs": runs,
    }
    return Outcome(len(ids), jobs.enqueue(apply_to_selection, scope=project.pk, **arguments), runs)


def _ids(actor: Member, action: str, items: QuerySet[Item], answer: str | None) -> "array[int]":
    """Those of the items that the action can apply to."""
    if action == "erase" and not actor.is_admin:
        raise Forbidden("Only an admin can erase items. A lead can remove them.")
    rulings.check_answer(actor.project, answer)
    problem = "No item matches."
    if action != "erase":
        items = items.filter(removed=action == "restore")
    if action in NEED_ANSWER and answer is None:
        items, problem = (
            items.filter(answer__isnull=False),
            "Choose a label: there is no final label to keep.",
        )
    elif action == "requeue":
        items, problem = items.filter(gold_answer=None), "Nothing to requeue. Gold is always in the queue."
    elif action in ("unrule", "ungold"):
        items = items.exclude(**{"ruled_answer" if action == "unrule" else "gold_answer": None})
    if ids := array("q", items.order_by("pk").values_list("pk", flat=True).iterator()):
        return ids
    raise Refused(problem)


def _discard(*, selection: str, **_: Any) -> None:
    default_storage.delete(selection)


@jobs.handler("Changing items", cleanup=_discard)
def apply_to_selection(
    progress: jobs.Progress,
    *,
    actor_id: int,
    action: str,
    selection: str,
    answer: str | None,
    runs: list[int],
) -> dict[str, Any]:
    actor = Member.objects.select_related("project").get(pk=actor_id)
    project = actor.project
    with default_storage.open(selection) as file:
        ids = array("q", file.read())
    if action == "erase":
        progress(0, "Erasing")
        # A run may have started since the admin asked.
        runs = sorted({*runs, *erasing.runs_that_learned(project, ids)})
        erasing.erase(project=project, item_ids=ids, actor=actor, runs=runs)
    else:
        for done, items in _chunks(ids):
            progress(done)
            _apply(project, actor, action, items, answer)
    _discard(selection=selection)
    return {"summary": in_words(action, len(ids)), "count": len(ids), "runs": runs}


def _chunks(ids: Sequence[int]) -> Iterator[tuple[float, QuerySet[Item]]]:
    for start in range(0, len(ids), AT_ONCE):
        yield start / len(ids), Item.objects.filter(pk__in=list(ids[start : start + AT_ONCE]))


def _apply(project: Project, actor: Member, action: str, items: QuerySet[Item], answer: str | None) -> None:
    if action == "rule" and answer is None:
        _confirm(project, actor, items)
    elif action in ("rule", "unrule"):
        rulings.rule(project=project, items=items, answer=answer if action == "rule" else None, actor=actor)
    elif action == "gold":
        gold.make(project=project, items=items, answer=answer, actor=actor)
    elif action == "ungold":
        gold.unmake(project=project, items=items, actor=actor)
    else:
        _change(project, actor, action, items)


def _change(project: Project, actor: Member, action: str, items: QuerySet[Item]) -> None:
    with locked(project):
        if action == "requeue":
            slots.ask_for_more(project, items)
        else:
            items.update(removed=action == "remove")
            rulings.known_changed(project, items, gold=items.exclude(gold_answer=None).exists())
        audit.record(project=project, actor=actor, action="items", summary=in_words(action, items.count()))
        ItemAction.objects.bulk_create(
            ItemAction(item_id=pk, action=action, actor=actor) for pk in items.values_list("pk", flat=True)
        )


def _confirm(project: Project, actor: Member, items: QuerySet[Item]) -> None:
    present = list(items.exclude(answer=None).values_list("answer", flat=True).distinct())
    for answer in present:
        rulings.check_answer(project, answer)
    for answer in present:
        rulings.rule(project=project, items=items.filter(answer=answer), answer=answer, actor=actor)
