"""Runs that start by themselves, and what follows any run."""

from typing import Any

from django.conf import settings

from annotation.domain import freshness, review
from annotation.models import Project
from labelwright import jobs
from labelwright.errors import Refused
from training.domain import deployments, plans, run_files, runs
from training.learn.suspects import suspects
from training.models.assist import Assistance
from training.models.runs import Run

# A model's mere preference for another label is not worth a lead's time.
LEAST_SUSPICION = 0.8


def labelled(project: Project) -> int:
    """Items with a final label, as last counted."""
    return freshness.stored(project, "progress").progress.get("labelled", 0)


def recipe(project: Project) -> dict[str, Any]:
    """The latest run's settings, under what an admin has saved for the next and the site's embedding model."""
    latest = runs.latest(project)
    today = plans.of(project).recipe | {"embedding_model": settings.EMBEDDING_MODEL}
    return (latest.settings if latest else {}) | today


def is_due(assistance: Assistance) -> bool:
    project, every = assistance.project, assistance.retrain_every
    if not every:
        return False
    count = labelled(project)
    # Labels that were taken away must not have to be made up for.
    Assistance.objects.filter(project=project, retrained_at_labels__gt=count).update(
        retrained_at_labels=count
    )
    return count >= assistance.retrained_at_labels + every and not runs.of(project).in_progress().exists()


@jobs.handler("Starting a run")
def retrain_job(progress: jobs.Progress, *, project_id: int) -> None:
    assistance = Assistance.objects.select_related("project").get(pk=project_id)
    project = assistance.project
    unclaimed = Assistance.objects.filter(project=project, retrained_at_labels=assistance.retrained_at_labels)
    if not is_due(assistance) or not unclaimed.update(retrained_at_labels=labelled(project)):
        return
    try:
        run = runs.start(project=project, actor=None, automatic=True, **recipe(project))
    except Refused as error:
        _note(project, f"The last attempt could not start. {error}")
    else:
        _note(project, f"Run {run.number} was started.")


def after_run(run: Run) -> None:
    project = run.project
    if run != runs.latest(project):
        return
    assistance = Assistance.objects.filter(project=project).first() or Assistance(project=project)
    size = run_files.report(run)["sizes"]["items"]
    Assistance.objects.filter(project=project, retrained_at_labels__lt=size).update(retrained_at_labels=size)
    if run.automatic:
        _note(project, _deploy(run) if assistance.auto_deploy else f"Run {run.number} waits for an admin.")
    if assistance.find_errors:
        report_label_errors(run)


def report_label_errors(run: Run) -> None:
    """From out-of-fold predictions, which hold no test item."""
    likely = [each for each in suspects(run_files.out_of_fold(run)) if each["score"] >= LEAST_SUSPICION]
    review.set_suspects(project=run.project, suspects=likely)


def _deploy(run: Run) -> str:
    try:
        deployments.deploy(run=run, actor=None)
    except Refused as error:
        return str(error)
    return f"Run {run.number} passed the gate and was deployed."


def _note(project: Project, note: str) -> None:
    Assistance.objects.filter(project=project).update(retraining_note=note)
