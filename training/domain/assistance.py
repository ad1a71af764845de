"""Choosing how models help a project, and setting that help to work as labels come in."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation.domain import audit, labels, projects, review, slots
from annotation.domain.access import DELETING
from annotation.domain.locks import locked
from annotation.models import Member, Project, Suggestion, Vote
from labelwright import jobs
from labelwright.errors import Forbidden, Refused
from training.domain import guiding, retraining, runs
from training.learn.intervals import Score, score, unknown
from training.models.assist import Assistance

ADMIN_SETTINGS = {"retrain_every", "auto_deploy"}
# After new items or gold, an update does not wait for more labels, but it leaves the worker some rest.
REST, REST_AFTER_FAILURE = timedelta(seconds=30), timedelta(minutes=10)
RECENT_VOTES = 2000


def of(project: Project) -> Assistance:
    found = Assistance.objects.filter(project=project).select_related("job").first() or Assistance()
    found.project = project
    return found


def sources(project: Project) -> list[str]:
    """Whose suggestions can be shown. One probe of the index for each, however many suggestions there are."""
    names = Suggestion.objects.filter(project=project).order_by("source").values_list("source", flat=True)
    found = [""]
    while name := names.filter(source__gt=found[-1]).first():
        found.append(name)
    return list(dict.fromkeys([guiding.SOURCE, *filter(None, [*found, project.suggestion_source])]))


def update(*, project: Project, actor: Member | None, **settings: Any) -> Assistance:
    """Any of `retrain_every`, `auto_deploy`, `find_errors`, `active_learning` and `suggestions`."""
    source = settings.pop("suggestions", project.suggestion_source)
    if source and source not in sources(project):
        raise Refused(f"There are no suggestions by “{source}”. Choose from: {', '.join(sources(project))}.")
    latest, new_source = runs.latest(project), source != project.suggestion_source
    with locked(project):
        assistance = of(project)
        changes = {name: value for name, value in settings.items() if getattr(assistance, name) != value}
        if actor and not actor.is_admin and ADMIN_SETTINGS & changes.keys():
            raise Forbidden("Only an admin can change retraining.")
        if assistance._state.adding and latest and latest.summary:
            assistance.retrained_at_labels = latest.summary["sizes"]["items"]
        for name, value in changes.items():
            setattr(assistance, name, value)
        assistance.save()
        if changes:
            summary = ", ".join(
                f"{name.replace('_', ' ')} to {_in_words(value)}" for name, value in changes.items()
            )
            audit.record(project=project, actor=actor, action="settings", summary=f"Set {summary}")
        projects.update(project=project, actor=actor, suggestion_source=source)
        if changes.get("active_learning") is False:
            slots.prioritise(project, [])
        if changes.get("active_learning") or (new_source and source == guiding.SOURCE):
            _start_update(assistance)
    if changes.get("find_errors") is False:
        review.set_suspects(project=project, suspects=[])
    elif changes.get("find_errors") and latest:
        retraining.report_label_errors(latest)
    return assistance


def at_work() -> QuerySet[Project]:
    switched_on = Assistance.objects.filter(Q(retrain_every__isnull=False) | Q(active_learning=True))
    helped = Q(pk__in=switched_on.values("project")) | Q(suggestion_source=guiding.SOURCE)
    return Project.objects.filter(helped).exclude(slug__startswith=DELETING)


def start_what_is_due(project: Project) -> None:
    assistance = of(project)
    if retraining.is_due(assistance):
        jobs.enqueue(retraining.retrain_job, scope=project.pk, single=True, project_id=project.pk)
    if (assistance.active_learning or project.suggestion_source == guiding.SOURCE) and _is_stale(assistance):
        _start_update(assistance)


def next_update_at(assistance: Assistance) -> int:
    return assistance.updated_at_labels + guiding.step(assistance.project, assistance.updated_at_labels)


def followed(project: Project) -> Score:
    """How often recent votes equal the suggestion that was on screen."""
    known, votes = labels.of(project), Vote.objects.filter(project=project).order_by("-pk")
    same = [
        known.current(answer) == known.current(suggested)
        for answer, suggested, ended in votes.values_list("answer", "suggested", "ended")[:RECENT_VOTES]
        if answer is not None and suggested is not None and not ended
    ]
    return score(sum(same) / len(same), len(same)) if same else unknown("No recent vote saw a suggestion.")


def _is_stale(assistance: Assistance) -> bool:
    job, project = assistance.job, assistance.project
    if job is None or job.finished_at is None:
        return job is None
    idle = timezone.now() - job.finished_at
    if job.state != job.State.DONE:
        return idle > REST_AFTER_FAILURE
    rested = idle > max(REST, 5 * (job.finished_at - (job.started_at or job.finished_at)))
    changed = project.revision != assistance.updated_at_revision
    return (changed and rested) or retraining.labelled(project) >= next_update_at(assistance)


@transaction.atomic
def _start_update(assistance: Assistance) -> None:
    """Both rows appear together, so the job finds its project's."""
    assistance.job = jobs.enqueue(
        guiding.update_job, scope=assistance.pk, single=True, project_id=assistance.pk
    )
    Assistance.objects.update_or_create(project=assistance.project, defaults={"job": assistance.job})


def _in_words(value: Any) -> str:
    return "on" if value is True else f"{value:,}" if value else "off"
