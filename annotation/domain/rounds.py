"""Sending items back to the queue after the convention changed."""

from collections.abc import Sequence

from django.db.models import Q, QuerySet

from annotation.domain import audit, labels, slots
from annotation.domain.locks import locked
from annotation.models import Item, Member, Project, Vote
from annotation.models.labels import Round
from labelwright import jobs
from labelwright.errors import Conflict, Refused


def outdated(project: Project, *, version: int, label_ids: Sequence[int]) -> QuerySet[Vote]:
    """The live votes cast before `version` for any of the labels; with no labels, all, and the skips too."""
    known = labels.of(project)
    chosen = Q(convention_version__lt=version)
    if label_ids:
        chosen &= known.containing("answer", label_ids)
    # A declined proposal was never part of a version, so its votes are outdated whenever they were cast.
    if retired := [pk for pk in label_ids if known.with_id(pk).retired_at]:
        chosen |= known.containing("answer", retired)
    return Vote.objects.visible(project).filter(chosen, ended=None)


def start(
    *, project: Project, actor: Member | None, version: int | None = None, label_ids: Sequence[int] = ()
) -> Round:
    """The outdated votes stay in the history, but stop counting, and their items are served again."""
    version = project.convention_version if version is None else version
    if not 1 <= version <= project.convention_version:
        raise Refused(f"The convention has no version {version}.")
    if not outdated(project, version=version, label_ids=label_ids).exists():
        raise Conflict(f"No such vote was cast before version {version}, so there is nothing to send back.")
    with locked(project):
        project.refresh_from_db(fields=["round"])
        project.round += 1
        project.save(update_fields=["round"])
        new = project.rounds.create(
            number=project.round, version=version, label_ids=list(label_ids), author=actor
        )
        summary = f"Opened round {new.number} for votes cast before version {version}"
        audit.record(project=project, actor=actor, action="convention", summary=summary)
        jobs.enqueue(round_job, scope=project.pk, round_id=new.pk)
    # The first votes go at once, but are searched for outside the lock. The job sees to any that are left.
    _end_some(new)
    return new


@jobs.handler("Opening a new round")
def round_job(progress: jobs.Progress, *, round_id: int) -> None:
    found = Round.objects.filter(pk=round_id).first()
    after = 0
    while found and (after := _end_some(found, after=after)):
        pass


def end_if_outdated(*, member: Member, vote: Vote, **signal: object) -> None:
    """A vote that waited in an outbox while a round opened is ended as if it had come in time."""
    project = member.project
    if vote.convention_version < project.convention_version:
        for missed in project.rounds.filter(version__gt=vote.convention_version):
            votes = outdated(project, version=missed.version, label_ids=missed.label_ids)
            _end(project, votes.filter(pk=vote.pk))


def _end_some(opened: Round, *, after: int = 0) -> int:
    """Ends one chunk of votes. Returns the last one's id if there may be more, else 0."""
    votes = outdated(opened.project, version=opened.version, label_ids=opened.label_ids)
    ids = list(votes.filter(pk__gt=after).order_by("pk").values_list("pk", flat=True)[: slots.CHUNK])
    _end(opened.project, Vote.objects.filter(pk__in=ids, ended=None))
    return ids[-1] if len(ids) == slots.CHUNK else 0


def _end(project: Project, votes: QuerySet[Vote]) -> None:
    with locked(project):
        if item_ids := set(votes.values_list("item", flat=True)):
            votes.update(ended=Vote.Ended.ROUND)
            slots.recount(project, Item.objects.filter(pk__in=item_ids))
