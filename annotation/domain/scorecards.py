"""Reading the stored scorecards, and excluding annotators."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet

from annotation.domain import freshness, members
from annotation.domain.locks import locked
from annotation.models import Member, Project, Vote
from annotation.models.quality import Scorecard
from labelwright import jobs
from labelwright.models import Job

# One annotator's kappa with another. A thousand people make a million of these, so they are stored packed.
PAIR = np.dtype([("member", "<i8"), ("items", "<i4"), ("kappa", "<f8")])


def of(project: Project) -> QuerySet[Scorecard]:
    """The busiest first."""
    cards = Scorecard.objects.filter(project=project).select_related("member")
    return cards.defer("detail", "pairs").order_by("-votes", "pk")


def pairs(card: Scorecard) -> dict[int, tuple[int, float | None]]:
    """By the other's member id: the items that they share, and Cohen's kappa unless both never varied."""
    rows = np.frombuffer(card.pairs, PAIR).tolist()
    return {other: (items, None if kappa != kappa else kappa) for other, items, kappa in rows}


def row(card: Scorecard) -> dict[str, Any]:
    """The card as the API and the command line give it."""
    member = card.member
    figures = ("votes", "skips", "seconds", "agreement", "gold_accuracy", "gold_votes", "flag", "evidence")
    return {
        "id": member.pk,
        "name": member.name,
        "standing": member.standing,
        "flagged": bool(card.flag),
        **{name: getattr(card, name) for name in figures},
    }


def preview_exclusion(*, project: Project, subjects: Sequence[Member]) -> Job:
    """A job whose result counts the final labels that would change. In a small project it is done already."""
    here = freshness.is_small(project)
    ids = sorted(subject.pk for subject in subjects)
    job = jobs.enqueue(preview_job, scope=project.pk, here=here, project_id=project.pk, member_ids=ids)
    if here:
        jobs.run_here(job)
    return job


@jobs.handler("Working out what would change")
def preview_job(progress: jobs.Progress, *, project_id: int, member_ids: list[int]) -> dict[str, int]:
    from annotation.domain import settling

    return settling.without(Project.objects.get(pk=project_id), member_ids)


def exclude(*, subjects: Sequence[Member], actor: Member) -> None:
    """All of them or none. The log keeps each one's flag."""
    flags = dict(Scorecard.objects.filter(member__in=subjects).values_list("member", "evidence"))
    with locked(actor.project):
        for subject in subjects:
            reason = flags.get(subject.pk, "")
            members.set_standing(
                member=subject, standing=Member.Standing.EXCLUDED, actor=actor, reason=reason
            )


def disagreements(project: Project, first: int, second: int) -> list[int]:
    """The latest items on which these two members gave different answers."""
    cast = Vote.objects.filter(ended=None, answer__isnull=False)
    other = cast.filter(member=second, item=OuterRef("item")).exclude(answer=OuterRef("answer"))
    found = cast.filter(Exists(other), member=first, member__project=project).order_by("-pk")
    return list(found.values_list("item", flat=True)[:200])
