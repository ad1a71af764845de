"""Jobs around a run: the checks before it, and the learning curve and comparison of models after it."""

from dataclasses import replace
from typing import Any

from django.db import transaction

from annotation.domain.locks import locked
from annotation.models import Project
from labelwright import jobs
from labelwright.errors import Conflict
from labelwright.models import Job
from training.domain import embeddings, plans, run_files, snapshots
from training.learn.progress import part
from training.learn.settings import Settings
from training.models.runs import Run


def start_check(*, project: Project, here: bool = False, **options: Any) -> Job:
    """The job's result is the list of findings, for the saved recipe with `options` on top."""
    settings = plans.settings_for(project, **options).to_json()
    with locked(project):
        plan = plans.of(project)
        plan.check_job = jobs.enqueue(
            check_data, scope=project.pk, here=here, project_id=project.pk, settings=settings
        )
        plan.save()
    return plan.check_job


@jobs.handler("Checking the data", long=True)
def check_data(progress: jobs.Progress, *, project_id: int, settings: dict[str, Any]) -> list[dict[str, Any]]:
    from training.learn.checks import check

    dataset = snapshots.freeze(project=Project.objects.get(pk=project_id))
    progress(0.3)
    with snapshots.refusing():
        return check(dataset, Settings.from_json(settings))


@transaction.atomic
def start_curve(*, run: Run) -> Job:
    _require_idle(run, run.curve_job)
    run.curve_job = jobs.enqueue(draw_curve, scope=run.project_id, run_id=run.pk)
    run.save(update_fields=["curve_job"])
    return run.curve_job


@jobs.handler("Drawing the learning curve", long=True)
def draw_curve(progress: jobs.Progress, *, run_id: int) -> dict[str, Any]:
    from training.learn.learning_curve import learning_curve

    run = Run.objects.get(pk=run_id)
    dataset = run_files.snapshot(run)
    settings = replace(Settings.from_json(run.settings), model=run_files.report(run)["model"])
    vectors = embeddings.for_run(
        run=run, dataset=dataset, settings=settings, progress=progress, start=0, end=0.1
    )
    with snapshots.refusing():
        return learning_curve(dataset, settings, vectors, part(progress, 0.1, 1))


@transaction.atomic
def start_candidates(*, run: Run, search: bool = False, here: bool = False) -> Job:
    """The job's result is the candidates' scores on the run's own folds, best first."""
    _require_idle(run, run.candidates_job)
    run.candidates_job = jobs.enqueue(
        compare_candidates, scope=run.project_id, here=here, run_id=run.pk, search=search
    )
    run.save(update_fields=["candidates_job"])
    return run.candidates_job


@jobs.handler("Comparing models", long=True)
def compare_candidates(progress: jobs.Progress, *, run_id: int, search: bool) -> list[dict[str, Any]]:
    from training.learn.compare import candidates

    run = Run.objects.get(pk=run_id)
    children = [
        jobs.enqueue(
            score_candidate,
            scope=run.project_id,
            parent=progress.job,
            run_id=run_id,
            name=name,
            search=search,
        )
        for name in candidates(run_files.snapshot(run), Settings.from_json(run.settings))
    ]
    scored = jobs.gather(progress, children, start=0, end=1)
    return sorted(scored, key=lambda candidate: -(candidate["macro_f1"]["value"] or 0))


@jobs.handler("Scoring a model", long=True)
def score_candidate(progress: jobs.Progress, *, run_id: int, name: str, search: bool) -> dict[str, Any]:
    from training.learn import compare

    run = Run.objects.get(pk=run_id)
    dataset = run_files.snapshot(run)
    model = "default" if name == "default" else "keywords"
    settings = replace(Settings.from_json(run.settings), model=model, search=search)
    vectors = embeddings.for_run(
        run=run, dataset=dataset, settings=settings, progress=progress, start=0, end=0.5
    )
    step = part(progress, 0.5 if vectors else 0, 1, f"Scoring: {compare.TITLES[name]}")
    with snapshots.refusing():
        return compare.score_candidate(name, dataset, settings, vectors, step)


def _require_idle(run: Run, job: Job | None) -> None:
    if not run.finished_at:
        raise Conflict(f"Run {run.number} has not finished.")
    if job and not job.finished:
        raise Conflict(f"{job.title} is already under way.")
