"""Erasing items from runs, and deleting runs."""

from collections.abc import Iterator, Sequence

import numpy as np
import orjson
from django.db.models import F

from annotation.domain import audit
from annotation.domain.locks import locked
from annotation.models import Member, Project
from labelwright.errors import Conflict
from training.domain import deployments, embeddings, plans, run_files, runs
from training.learn.dataset import Dataset
from training.learn.predictions import Predictions
from training.models.runs import Run, TrainingPlan


def learned_from(*, project: Project, item_ids: Sequence[int]) -> list[int]:
    return sorted(run.number for run, _ in _holding(project, item_ids))


def erase(*, project: Project, item_ids: Sequence[int]) -> None:
    """Models keep what they learned: only deleting the run removes that."""
    # A run in progress may hold the texts in memory, and a waiting reproduction may be about to copy them.
    with locked(project):
        for run in runs.of(project).in_progress().exclude(job__attempts=0, reproduces=None):
            runs.cancel(run=run)
            run_files.remove(run)
    embeddings.forget(project=project, item_ids=item_ids)
    if check := plans.of(project).check_job:
        TrainingPlan.objects.filter(project=project).update(check_job=None)
        check.delete()
    for run, snapshot in _holding(project, item_ids):
        _erase_from_results(run, set(item_ids))
        # The snapshot goes last, since it is what finds the run if this has to be done again.
        rest = snapshot.without(item_ids)
        run_files.write_snapshot(run, rest)
        Run.objects.filter(pk=run.pk).update(erased=F("erased") + len(snapshot) - len(rest))


def delete(*, run: Run, actor: Member | None) -> None:
    with locked(run.project):
        if (serving := deployments.current(run.project)) and serving.run_id == run.pk:
            raise Conflict(f"Run {run.number} is deployed. Deploy another run first.")
        unfinished = runs.of(run.project).in_progress()
        if (unfinished.filter(pk=run.pk) | unfinished.filter(reproduces=run)).exists():
            raise Conflict(f"Run {run.number} is still being trained or reproduced. Cancel that first.")
        runs.cancel(run=run)
        Run.objects.filter(pk=run.pk).delete()
        audit.record(project=run.project, actor=actor, action="run", summary=f"Deleted run {run.number}")
    run_files.remove(run)


def _holding(project: Project, item_ids: Sequence[int]) -> Iterator[tuple[Run, Dataset]]:
    """Only finished runs: one that is cancelled or fails removes its own files."""
    for run in runs.of(project).finished():
        if run_files.exists(run, run_files.SNAPSHOT):
            snapshot = run_files.snapshot(run)
            if np.isin(snapshot.ids, item_ids).any():
                yield run, snapshot


def _erase_from_results(run: Run, erased: set[int]) -> None:
    for name in (run_files.HOLDOUT, run_files.OUT_OF_FOLD):
        run_files.write(
            run, name, Predictions.from_bytes(run_files.read(run, name)).without(erased).to_bytes()
        )
    report = run_files.report(run)
    report["left_out"] = [item for item in report["left_out"] if item not in erased]
    report["worst_errors"] = [error for error in report["worst_errors"] if error["item"] not in erased]
    for warning in report["warnings"]:
        warning["items"] = [item for item in warning["items"] if item not in erased]
    run_files.write(run, run_files.REPORT, orjson.dumps(report))
