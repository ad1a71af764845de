"""Starting, doing, finding and comparing runs."""

from dataclasses import replace
from typing import Any

import numpy as np
import orjson
from django.dispatch import Signal
from django.utils import timezone

from annotation.domain import audit, labels
from annotation.domain.access import DELETING
from annotation.domain.locks import locked
from annotation.models import Item, Member, Project
from annotation.models.projects import new_token
from labelwright import jobs
from labelwright.errors import Conflict, NotFound, Refused
from labelwright.models import Job
from training.domain import embeddings, feedback_twins, plans, run_files, snapshots, studies
from training.learn.dataset import Dataset
from training.learn.metrics import compare_runs
from training.learn.progress import part
from training.learn.settings import Settings
from training.models.runs import Run, RunQuerySet

# Sent with `run` by the process that trained it, once its files are stored.
finished = Signal()


def of(project: Project) -> RunQuerySet:
    """Newest first."""
    return Run.objects.filter(project=project).select_related("job", "project").order_by("-number")


def find(project: Project, number: int) -> Run:
    if run := of(project).filter(number=number).first():
        return run
    raise NotFound(f"There is no run {number}.")


def find_finished(project: Project, number: int) -> Run:
    run = find(project, number)
    if not run.finished_at:
        raise Conflict(f"Run {number} has no results: its state is “{run.state}”.")
    return run


def find_public(token: str) -> Run:
    published = Run.objects.filter(public_token=token).exclude(project__slug__startswith=DELETING)
    if run := published.select_related("project").first():
        return run
    raise NotFound("There is no report at this link. It may have been revoked.")


def latest(project: Project) -> Run | None:
    """The finished run with the newest labels and the items' own split."""
    return of(project).deployable().filter(reproduces=None).first()


def start(
    *,
    project: Project,
    actor: Member | None,
    here: bool = False,
    automatic: bool = False,
    split_column: str | None = None,
    test_share: float | None = None,
    **options: Any,
) -> Run:
    """`options` override the saved recipe. A `split_column` or a `test_share` makes the run an experiment."""
    settings = plans.settings_for(project, **options)
    split = _split(project, settings, split_column, test_share)
    snapshots.refuse_too_little(project=project, settings=settings, split=split)
    return _queue(project, actor, here, settings=settings.to_json(), split=split, automatic=automatic)


def reproduce(*, run: Run, actor: Member | None, here: bool = False) -> Run:
    """A new run from this one's snapshot, settings and seed, whatever has been labelled since."""
    find_finished(run.project, run.number)
    return _queue(run.project, actor, here, settings=run.settings, split=run.split, reproduces=run)


def reproduced_exactly(run: Run) -> bool:
    """Whether a reproduction gave every test item the very same probabilities."""
    if not run.reproduces:
        return False
    return run_files.read(run, run_files.HOLDOUT) == run_files.read(run.reproduces, run_files.HOLDOUT)


def cancel(*, run: Run) -> None:
    """Stop the run, or once it has finished, its follow-on jobs."""
    for job in (run.curve_job, run.candidates_job) if run.finished_at else (run.job,):
        if job:
            jobs.cancel(job)


def compare(*, old: Run, new: Run) -> dict[str, Any]:
    """By their stored hold-out predictions. A label merged in between counts as the one that it became."""
    before, after = run_files.holdout(old), run_files.holdout(new)
    today, kept = labels.of(new.project).by_id, set(after.label_ids.tolist())
    ids = [label if label in kept else today[label].pk for label in before.label_ids.tolist()]
    return compare_runs(replace(before, label_ids=np.array(ids)), after)


def set_public(*, run: Run, actor: Member | None, public: bool) -> None:
    """A link that was revoked stays dead: publishing again makes a new one."""
    with locked(run.project):
        run.refresh_from_db(fields=["public_token"])
        if public != bool(run.public_token):
            run.public_token = new_token() if public else None
            run.save(update_fields=["public_token"])
            summary = f"{'Published' if public else 'Revoked'} the public link of run {run.number}"
            audit.record(project=run.project, actor=actor, action="run", summary=summary)


def _split(project: Project, settings: Settings, column: str | None, share: float | None) -> snapshots.Split:
    if column and share is not None:
        raise Refused("An experiment takes a split column or a test share, not both.")
    if column:
        plans.require_column(project, column)
        if column in settings.features:
            raise Refused(f"“{column}” cannot be both the split and a feature.")
        return {"column": column}
    if share is not None and not 0.05 <= share <= 0.9:
        raise Refused("An experiment's test share must be between 5% and 90%.")
    return None if share is None else {"test_share": share}


def _queue(project: Project, actor: Member | None, here: bool, **fields: Any) -> Run:
    with locked(project):
        if not fields.get("automatic"):
            # Older runs' learning curves would keep a person waiting; their pages offer to draw them again.
            for curve in Job.objects.filter(curve_runs__project=project, state__in=Job.UNFINISHED):
                jobs.cancel(curve)
        plan = plans.of(project)
        plan.last_number = number = plan.last_number + 1
        plan.save()
        run = Run.objects.create(project=project, number=number, created_by=actor, **fields)
        run.job = jobs.enqueue(train_run, scope=project.pk, here=here, run_id=run.pk)
        run.save(update_fields=["job"])
        audit.record(project=project, actor=actor, action="run", summary=f"Started run {number}")
    return run


def _discard(*, run_id: int) -> None:
    if run := Run.objects.filter(pk=run_id, finished_at=None).first():
        run_files.remove(run)


@jobs.handler("Training", long=True, cleanup=_discard)
def train_run(progress: jobs.Progress, *, run_id: int) -> None:
    run = Run.objects.select_related("project").get(pk=run_id)
    if not run.finished_at:
        _train(run, progress)
    if not (run.automatic or run.reproduces_id or run.curve_job_id):
        studies.start_curve(run=run)
    finished.send_robust(sender=None, run=run)


def _train(run: Run, progress: jobs.Progress) -> None:
    from training.learn.run import train

    settings = Settings.from_json(run.settings)
    progress(0, "Freezing the labels")
    dataset = _snapshot(run, settings)
    vectors = embeddings.for_run(
        run=run, dataset=dataset, settings=settings, progress=progress, start=0.03, end=0.6
    )
    with snapshots.refusing():
        result = train(dataset, settings, vectors, part(progress, 0.6 if vectors else 0.05, 0.98))
    progress(0.98, "Publishing the dashboard")
    report = result.report
    if run.is_experiment:  # It may train on test items, whose labels no model may call into question.
        errors = report["worst_errors"]
        doubted = Item.objects.filter(pk__in=[error["item"] for error in errors], is_test=False)
        allowed = set(doubted.values_list("pk", flat=True))
        report["worst_errors"] = [error for error in errors if error["item"] in allowed]
    run_files.write(run, run_files.MODEL, result.model.to_bytes())
    run_files.write(run, run_files.HOLDOUT, result.holdout.to_bytes())
    run_files.write(run, run_files.OUT_OF_FOLD, result.out_of_fold.to_bytes())
    run_files.write(run, run_files.REPORT, orjson.dumps(report, option=orjson.OPT_SERIALIZE_NUMPY))
    run.summary = {
        "model": report["model"],
        "blocks": list(result.model.weights),
        "sizes": report["sizes"],
        "macro_f1": report["holdout"]["macro"]["f1"],
        "accuracy": report["holdout"]["accuracy"],
        "warnings": [warning["kind"] for warning in report["warnings"]],
    }
    with locked(run.project):
        # Erasing items cancels the run, and that must not go unheard between two heartbeats.
        if Job.objects.filter(pk=progress.job.pk, cancel_requested=True).exists():
            raise jobs.Cancelled
        run.finished_at = timezone.now()
        run.save(update_fields=["summary", "finished_at"])


def _snapshot(run: Run, settings: Settings) -> Dataset:
    """Frozen once: a job that is tried again goes on from the same labels."""
    if run_files.exists(run, run_files.SNAPSHOT):
        return run_files.snapshot(run)
    if run.reproduces:
        dataset = run_files.snapshot(run.reproduces)
    else:
        dataset = snapshots.freeze(project=run.project, split=run.split, seed=settings.seed)
        dataset = feedback_twins.dropped_from(dataset, project=run.project, settings=settings)
    run_files.write_snapshot(run, dataset)
    return dataset
