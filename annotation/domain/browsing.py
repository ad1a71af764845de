"""Choosing items by a filter, and reading them a page at a time."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Case, Count, Exists, F, OuterRef, Q, QuerySet, TextField, Value, When

from annotation import answers
from annotation.domain import freshness, labels, search
from annotation.models import Item, Project, Vote

PAGE_SIZE = 50


def matching(
    project: Project,
    *,
    q: str = "",
    label: int | None = None,
    state: str = "",
    source: str = "",
    annotator: int | None = None,
    origin: int | None = None,
    disagreement: bool = False,
    between: Sequence[int] = (),
    ids: Sequence[int] | None = None,
    side: str = "",
    removed: bool = False,
) -> QuerySet[Item]:
    """`label` is a final label, and `between` lists labels that each got a vote."""
    items = (
        Item.objects.filter(project=project, removed=True, origin__published=True)
        if removed
        else Item.objects.visible(project)
    )
    exact = {"state": state, "source": source, "origin": origin}
    items = items.filter(**{field: value for field, value in exact.items() if value})
    if ids is not None:
        items = items.filter(pk__in=ids)
    if side:
        items = items.filter(is_test=side == "test")
    if label:
        items = items.filter(_has_label(project, label))
    if q:
        items = items.filter(search.matching(project, q))
    if annotator:
        theirs = Vote.objects.visible(project).filter(item=OuterRef("pk"), member=annotator, ended=None)
        items = items.filter(Exists(theirs))
    votes = Vote.objects.counted(project).filter(item=OuterRef("pk"), answer__isnull=False)
    for label_id in between:
        items = items.filter(Exists(votes.filter(_has_label(project, label_id))), vote_count__gt=0)
    if disagreement:
        distinct = votes.values("item").annotate(answers=Count(_current_answer(project), distinct=True))
        items = items.filter(vote_count__gt=1).filter(Exists(distinct.filter(answers__gt=1)))
    return items


def count(project: Project, **filters: Any) -> int:
    if not any(filters.values()) and "ids" not in filters:
        # Votes cannot change the total, so the stored one holds until the project's revision moves.
        quality = freshness.stored(project, "finals_mark", "progress")
        if quality.finals_mark.startswith(f"{project.revision} "):
            return quality.progress["items"]
    return matching(project, **filters).count()


def _has_label(project: Project, label_id: int) -> Q:
    known = labels.of(project)
    label = known.with_id(label_id)
    return _has_any(project, [stored for stored, current in known.by_id.items() if current == label])


def _has_any(project: Project, label_ids: list[int]) -> Q:
    if not project.is_multilabel:
        return Q(answer__in=list(map(str, label_ids)))
    return Q(*(answers.containing("answer", label_id) for label_id in label_ids), _connector=Q.OR)


def _current_answer(project: Project) -> Any:
    """A vote's answer in today's ids, so that a merge turns disagreement into agreement."""
    known = labels.of(project)
    merged = [stored for stored, current in known.by_id.items() if stored != current.pk]
    if not merged:
        return F("answer")
    old: Any = map(str, merged)
    if project.is_multilabel:
        votes = Vote.objects.filter(_has_any(project, merged), project=project)
        old = votes.values_list("answer", flat=True).distinct()
    renamed = (When(answer=answer, then=Value(known.current(answer))) for answer in old)
    return Case(*renamed, default=F("answer"), output_field=TextField())


@dataclass
class Page:
    """`previous` and `next` are the ids to pass as `before` and `after`, or None at either end."""

    items: list[Item]
    previous: int | None
    next: int | None


def page(project: Project, *, after: int = 0, before: int = 0, size: int = PAGE_SIZE, **filters: Any) -> Page:
    """In order of import. It neither counts nor skips rows, so the last page costs as little as the first."""
    items = matching(project, **filters)
    if before:
        found = list(items.filter(pk__lt=before).order_by("-pk")[: size + 1])
        if len(found) > size:
            return Page(found[size - 1 :: -1], found[size - 1].pk, found[0].pk)
        after = 0
    found = list(items.filter(pk__gt=after).order_by("pk")[: size + 1])
    return Page(found[:size], after + 1 if after else None, found[size - 1].pk if len(found) > size else None)


def tallies(project: Project, items: Sequence[Item]) -> dict[int, list[tuple[str, int]]]:
    """For each item, its answers with their numbers of votes, commonest first."""
    known = labels.of(project)
    votes = Vote.objects.counted(project).filter(item__in=[item.pk for item in items if item.vote_count])
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    for item_id, answer in votes.order_by("answer").values_list("item", "answer"):
        if answer is not None:
            counts[item_id][known.current(answer)] += 1
    return {item_id: counted.most_common() for item_id, counted in counts.items()}
