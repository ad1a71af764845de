"""Each item's final label: its ruling, gold answer or imported label, else the consensus of its votes."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from django.db.models import Case, Count, F, Q, QuerySet, Value, When
from django.db.models.functions import Coalesce
from django.dispatch import Signal
from django.utils import timezone

from annotation import answers
from annotation.domain import freshness, labels, slots
from annotation.domain.locks import locked
from annotation.models import Item, Project, Vote

# Sent with `project` after final labels were brought up to date.
changed = Signal()

_FROM_KNOWN = {
    "answer": Coalesce("ruled_answer", "gold_answer", "imported_answer"),
    "source": Case(
        When(ruled_answer__isnull=False, then=Value(Item.Source.RULING)),
        When(gold_answer__isnull=False, then=Value(Item.Source.GOLD)),
        default=Value(Item.Source.IMPORTED),
    ),
    "confidence": 1.0,
    "state": Item.State.SETTLED,
}


def refresh(project: Project) -> None:
    """Bring final labels up to date, at no cost if they are. Call it outside any transaction."""
    with freshness.renewing(project, "finals_mark") as mark:
        if mark is None:
            return
        from annotation.domain import settling

        project = Project.objects.get(pk=project.pk)
        _copy_known(project, Item.objects.filter(project=project))
        doubtful = settling.settle(project) | _asked_for_by_people(project, settling.LISTED)
        freshness.store(
            project, finals_mark=mark, finals_at=timezone.now(), progress=_count(project), doubtful=doubtful
        )
    changed.send(sender=None, project=project)


def apply_known(project: Project, items: QuerySet[Item]) -> None:
    """Set the final labels of items whose imported, gold or ruled answer has just changed.

    One that has lost its known answer gets the commonest vote until the next refresh weighs them.
    """
    _copy_known(project, items)
    lost = items.exclude(slots.KNOWN).filter(source__isnull=False).exclude(source=Item.Source.VOTES)
    for chunk in slots.chunks(lost):
        with locked(project):
            for final, ids in _head_counts(project, chunk).items():
                Item.objects.filter(pk__in=ids).exclude(slots.KNOWN).update(
                    **dict(zip(("answer", "source", "confidence", "state"), final, strict=True))
                )
    Project.objects.filter(pk=project.pk).update(revision=F("revision") + 1)


def progress(project: Project) -> dict[str, Any]:
    """Stored counts: items, labelled, votes, states, sources, labels (by id); with alpha and their age."""
    from annotation.domain import agreement  # It builds on this module.

    quality, fresh = agreement.current(project, "progress", "alpha", "finals_at")
    counts = quality.progress or _tallied([], votes=0)
    by_label = {int(pk): count for pk, count in counts["labels"].items()}
    return {**counts, "labels": by_label, "alpha": quality.alpha, "at": quality.finals_at, "fresh": fresh}


def explain(
    project: Project, item: Item, votes: Iterable[Vote] | None = None, mark: str | None = None
) -> str:
    """Why the item's final label is not simply what most of its counted votes say. Empty if it is.

    For many items, pass each one's votes from `with_voters`, and the stored `finals_mark`.
    """
    if item.source not in (None, Item.Source.VOTES):
        return ""
    known = labels.of(project)
    votes = list(with_voters(project).filter(item=item) if votes is None else votes)
    cast = [
        (known.current(vote.answer), vote.member.name, getattr(vote.member, "scorecard", None))
        for vote in votes
        if vote.answer is not None
    ]
    plain = project.consensus == Project.Consensus.MAJORITY
    if item.answer is None:
        records = "" if plain else ", and nothing in the annotators' records breaks the tie"
        tie = f"The votes are tied{records}. It needs a ruling."
        return tie if cast and item.state == Item.State.DISPUTED else ""
    final = known.current(item.answer)
    if project.is_multilabel:
        ticks = Counter(pk for answer, _, _ in cast for pk in answers.decode(answer))
        odd = [
            pk
            for pk, n in ticks.items()
            if (2 * n - len(cast)) * (1 if pk in answers.decode(final) else -1) <= 0
        ]
        if not odd:
            return ""
        holds = odd[0] in answers.decode(final)
        sides = [(odd[0] in answers.decode(answer)) == holds for answer, _, _ in cast]
        subject = f"{'to keep' if holds else 'to drop'} “{known.by_id[odd[0]].name}”"
    else:
        counts = Counter(answer for answer, _, _ in cast)
        if all(n < counts[final] for answer, n in counts.items() if answer != final):
            return ""
        sides = [answer == final for answer, _, _ in cast]
        subject = f"for “{known.names(final)[0]}”"
    mark = freshness.stored(project, "finals_mark").finals_mark if mark is None else mark
    if plain or not any(sides) or max(vote.pk for vote in votes) > freshness.last_vote(mark):
        return "The votes have changed since this label was worked out; it will be renewed shortly."

    def people(side: bool) -> str:
        found = [vote for vote, agrees in zip(cast, sides, strict=True) if agrees == side]
        named = [f"{name} ({card.reliability:.0%} right)" if card else name for _, name, card in found[:5]]
        return ", ".join(named) + (f" and {len(found) - 5} more" if len(found) > 5 else "")

    return (
        f"Only {sum(sides)} of {len(cast)} voted {subject}: {people(True)}, against {people(False)}."
        " That side weighs more, by how often each of them is right, which labels they tend to overuse"
        " and how common each label is."
    )


def with_voters(project: Project) -> QuerySet[Vote]:
    """The counted votes, each with its member and their scorecard."""
    votes = Vote.objects.counted(project).select_related("member__scorecard")
    return votes.defer("member__scorecard__pairs", "member__scorecard__detail").order_by("pk")


def _copy_known(project: Project, items: QuerySet[Item]) -> None:
    behind = items.filter(slots.KNOWN).filter(Q(answer=None) | Q(source=None) | ~Q(**_FROM_KNOWN))
    for chunk in slots.chunks(behind):
        with locked(project):
            Item.objects.filter(slots.KNOWN, pk__in=chunk).update(**_FROM_KNOWN)


def _head_counts(project: Project, item_ids: list[int]) -> dict[tuple[Any, ...], list[int]]:
    """The items by their (answer, source, confidence, state)."""
    counts: dict[int, Counter[str]] = {pk: Counter() for pk in item_ids}
    cast = Vote.objects.counted(project).filter(item__in=item_ids, answer__isnull=False)
    for pk, answer in cast.values_list("item", "answer"):
        counts[pk][labels.of(project).current(answer or "")] += 1
    groups = defaultdict(list)
    for pk, count in counts.items():
        top = count.most_common(2)
        final: tuple[Any, ...]
        if not top or (len(top) == 2 and top[0][1] == top[1][1]):
            final = None, None, None, Item.State.DISPUTED if top else Item.State.OPEN
        else:
            state = Item.State.DISPUTED if len(top) == 2 else Item.State.PROVISIONAL
            final = top[0][0], Item.Source.VOTES, top[0][1] / count.total(), state
        groups[final].append(pk)
    return groups


def _asked_for_by_people(project: Project, listed: int) -> dict[str, Any]:
    unsure = Vote.objects.counted(project).filter(unsure=True, on_gold=False).values("item")
    lists = {
        "unsure": Item.objects.visible(project).filter(pk__in=unsure, ruled_answer=None, gold_answer=None),
        "skipped": slots.passed_over(project),
    }
    order = F("confidence").asc(nulls_first=True), "pk"
    return {
        name: {
            "count": items.count(),
            "items": list(items.order_by(*order).values_list("pk", flat=True)[:listed]),
        }
        for name, items in lists.items()
    }


def _count(project: Project) -> dict[str, Any]:
    groups = Item.objects.visible(project).values_list("state", "source", "answer").annotate(n=Count("pk"))
    return _tallied(list(groups), votes=Vote.objects.counted(project).filter(answer__isnull=False).count())


def _tallied(groups: list[Any], *, votes: int) -> dict[str, Any]:
    states, sources = dict.fromkeys(Item.State.values, 0), dict.fromkeys(Item.Source.values, 0)
    by_label: Counter[int] = Counter()
    for state, source, answer, count in groups:
        states[state] += count
        if answer is not None:
            sources[source] += count
            by_label.update(dict.fromkeys(answers.decode(answer), count))
    totals = {"items": sum(states.values()), "labelled": sum(sources.values()), "votes": votes}
    return {**totals, "states": states, "sources": sources, "labels": by_label}
