"""A run's results for scripts, and the test items behind its figures."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from annotation.domain import labels
from annotation.models import Item, Label
from labelwright.errors import Refused
from labelwright.models import Job
from training.domain import plans, predictors, run_files, runs
from training.learn import curves
from training.learn.metrics import verdict
from training.learn.predictions import Predictions
from training.models.runs import Run


def labels_of(run: Run) -> dict[int, Label]:
    """Under today's names, and apart even if merged since: the run scored them apart."""
    return {label.pk: label for label in labels.of(run.project).all}


def result_of(job: Job | None) -> Any:
    return job.result if job else None


def outline(run: Run) -> dict[str, Any]:
    return {
        "run": run.number,
        "state": run.state,
        "job": run.job_id,
        "progress": run.job.progress if run.job else None,
        "error": run.job.error if run.job else "",
        "created_at": run.created_at,
        "finished_at": run.finished_at,
        "experiment": run.split,
        "settings": run.settings,
        "summary": run.summary,
    }


def results(run: Run) -> dict[str, Any]:
    """The outline, and for a finished run the main figures as plain numbers beside the whole report."""
    if not run.finished_at:
        return outline(run)
    report, known = run_files.report(run), labels_of(run)
    holdout = report["holdout"]
    report["verdict"] = verdict(holdout["macro"]["f1"], plans.of(run.project).goal)
    return outline(run) | {
        "model": report["model"],
        "verdict": report["verdict"],
        "holdout": {
            "size": holdout["size"],
            "accuracy": holdout["accuracy"]["value"],
            **{f"macro_{name}": figure["value"] for name, figure in holdout["macro"].items()},
        },
        "cv": {"macro_f1": report["cv"]["macro_f1"]},
        "warnings": report["warnings"],
        "label_names": {str(label): known[label].name for label in report["labels"]},
        "learning_curve": result_of(run.curve_job),
        "candidates": result_of(run.candidates_job),
        "report": report,
    }


def automation(run: Run, precision: float) -> dict[str, Any]:
    """A row like the report's, for any precision."""
    folds = run_files.out_of_fold(run)
    if run_files.report(run)["cv"]["size"] < len(folds):  # The run set its training-only items aside.
        mined = Item.objects.filter(origin__project=run.project, origin__train_only=True)
        folds = folds.without(mined.values_list("pk", flat=True))
    return curves.automation(folds, run_files.holdout(run), [precision])[0]


def explain(run: Run, *, text: str, columns: dict[str, Any], label_id: int | None = None) -> dict[str, Any]:
    predictor = predictors.Predictor(run)
    if label_id is not None and label_id not in predictor.model.label_ids:
        raise Refused(f"Run {run.number} has no label with the id {label_id}.")
    return predictor.explain(text, columns, [] if label_id is None else [label_id])


def scored_items(
    run: Run,
    *,
    true: int | None = None,
    predicted: int | None = None,
    wrong: bool = False,
    band: int | None = None,
    threshold: float | None = None,
    against: int | None = None,
) -> Predictions:
    """Hold-out predictions, surest first.

    `band` is a tenth of the range of confidence. `against` keeps the items that one of this run and that
    one got right and the other wrong: with `wrong` the broken ones, else the fixed ones.
    """
    found = run_files.holdout(run)
    keep = ~found.correct if wrong else np.ones(len(found), bool)
    if true is not None and predicted is not None:
        keep &= np.isin(found.item_ids, found.cell(true, predicted))
    elif true is not None:
        keep &= found.truth[:, found.label_ids == true].any(axis=1)
    elif predicted is not None:
        keep &= found.predicted[:, found.label_ids == predicted].any(axis=1)
    if band is not None:
        in_band = np.minimum(found.probabilities * 10, 9).astype(int) == band
        keep &= (in_band & (found.predicted | found.multilabel)).any(axis=1)
    if threshold is not None:
        keep &= (found.predicted & (found.probabilities >= threshold)).any(axis=1)
    if against is not None:
        changes = runs.compare(old=runs.find_finished(run.project, against), new=run)
        keep &= np.isin(found.item_ids, changes["broken" if wrong else "fixed"])
    found = found.take(keep)
    return found.take(np.argsort(-found.probabilities.max(axis=1), kind="stable"))


def listed(predictions: Predictions, rows: Iterable[int]) -> list[dict[str, Any]]:
    """In the shape of a report's worst errors."""
    return [
        {
            "item": int(predictions.item_ids[row]),
            "truth": predictions.labels_in(predictions.truth[row]),
            "predicted": predictions.labels_in(predictions.predicted[row]),
            "confidence": float(predictions.probabilities[row].max()),
        }
        for row in rows
    ]


def items_of(run: Run, rows: list[dict[str, Any]]) -> dict[int, Item]:
    """Those of the rows' items that are still in the project."""
    items = Item.objects.visible(run.project).only("text", "data", "is_test")
    return items.in_bulk([row["item"] for row in rows])
