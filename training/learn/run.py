"""A whole run: check, cross-validate, score the hold-out, and refit on all labels for serving."""

from typing import Any, NamedTuple

import numpy as np

from training.learn import columns, curves, mistakes
from training.learn.checks import findings
from training.learn.dataset import MIN_TEST_ITEMS, MIN_TRAINING_ITEMS, Dataset, require_enough
from training.learn.embedding import Embeddings
from training.learn.findings import finding
from training.learn.fitting import CrossValidation, Problem, cross_validate, one_thread
from training.learn.folding import fold_into_model
from training.learn.intervals import Score, unknown
from training.learn.metrics import headline, summarise, verdict
from training.learn.model import Model
from training.learn.predictions import Predictions
from training.learn.progress import Progress, part, silent
from training.learn.settings import Settings

NEWEST_SHARE = 0.2
MAX_TRAIN_SCORED = 10_000


class Result(NamedTuple):
    model: Model
    report: dict[str, Any]
    holdout: Predictions
    out_of_fold: Predictions


@one_thread
def train(
    dataset: Dataset, settings: Settings, embeddings: Embeddings | None = None, progress: Progress = silent
) -> Result:
    require_enough(dataset, settings.features)
    progress(0, "Checking the data")
    problem = Problem(dataset, settings, embeddings)
    warnings = findings(problem)
    name = settings.model
    if settings.wants_embeddings(dataset) and embeddings is None:
        name = "keywords"
        message = (
            f"The embedding model {settings.embedding_model} was unavailable: this run is keywords only."
        )
        remedy = (
            "Connect to the internet once, or set the embedding model to a local folder, and train again."
        )
        warnings.insert(0, finding("offline", message, remedy))

    train_rows, test_rows, left_out = problem.sides
    validation = cross_validate(problem, name, train_rows, part(progress, 0.1, 0.6))
    fitted = validation.refit(train_rows, part(progress, 0.6, 0.7, "Scoring the test items"))
    holdout = fitted.predict(validation.stack, test_rows)
    on_train = summarise(
        fitted.predict(validation.stack, train_rows[:: 1 + len(train_rows) // MAX_TRAIN_SCORED])
    )
    fitted = validation.refit(np.arange(len(dataset)), part(progress, 0.7, 0.85, "Refitting on all labels"))
    model = fold_into_model(fitted, validation.stack)

    progress(0.85, "Measuring")
    out_of_fold = validation.predictions.take(validation.fair)
    on_test = summarise(holdout)
    report = {
        "format": 1,
        "model": name,
        "multilabel": dataset.multilabel,
        "labels": dataset.label_ids,
        "sizes": {
            "items": len(dataset),
            "train": len(train_rows),
            "test": len(test_rows),
            "left_out": len(left_out),
            "train_only": int(dataset.train_only.sum()),
        },
        "left_out": dataset.ids[left_out].tolist(),
        "verdict": verdict(on_test["macro"]["f1"], settings.goal),
        "holdout": on_test,
        "train": on_train,
        "cv": (on_folds := summarise(out_of_fold) | fold_scores(validation)),
        "overfitting": _overfitting(*(each["macro"]["f1"] for each in (on_train, on_folds, on_test))),
        "confusion": mistakes.confusion(holdout),
        "pr_curves": curves.precision_recall(holdout),
        "calibration": curves.calibration(holdout),
        "automation": curves.automation(out_of_fold, holdout),
        "worst_errors": mistakes.worst_errors(validation.predictions),
        "keywords": model.keywords(),
        "columns": _column_importance(model, dataset),
        "feature_groups": _feature_groups(validation),
        "search": chosen_strengths(validation),
        "newest": _newest_period(problem, name, part(progress, 0.9, 1, "Scoring the newest period")),
        "warnings": warnings,
    }
    return Result(model, report, holdout, validation.predictions)


def fold_scores(validation: CrossValidation) -> dict[str, Any]:
    folds = [headline(fold) for fold in validation.by_fold()]
    values = (fold["macro_f1"]["value"] for fold in folds)
    return {"folds": folds, "macro_f1": [value for value in values if value is not None]}


def chosen_strengths(validation: CrossValidation) -> list[dict[str, Any]]:
    parts = validation.parts if validation.problem.settings.search else []
    return [{"head": each.name, "strength": round(each.C, 4)} for each in parts]


def _overfitting(on_train: Score, on_folds: Score, on_test: Score) -> str:
    if None in (on_train["value"], on_folds["value"], on_test["value"]):
        return "There are too few labelled items to compare the three scores."
    gap = on_train["value"] - on_test["value"]
    fit = "There is little overfitting: the model scores about the same on its own training items."
    if gap > 0.05:
        fit = f"The model scores {gap:.2f} higher on its own training items, so it partly memorises them."
    if on_test["high"] < on_folds["low"]:
        return f"{fit} The hold-out is clearly below the folds: expect the hold-out's score."
    if on_test["low"] > on_folds["high"]:
        return f"{fit} The hold-out is clearly above the folds, whose models learn from fewer items."
    return f"{fit} The folds and the hold-out agree, and they are what to expect."


def _column_importance(model: Model, dataset: Dataset) -> list[dict[str, Any]]:
    """How far each column typically moves the scores."""
    rows = [example.columns for example in dataset.examples[:: 1 + len(dataset) // MAX_TRAIN_SCORED]]
    found, start = [], 0
    for encoding in model.encodings:
        end = start + columns.width(encoding)
        effect = columns.encode([encoding], rows) @ model.weights["columns"][start:end]
        found.append({"column": encoding["name"], "importance": float(effect.std(axis=0).mean())})
        start = end
    return sorted(found, key=lambda each: -each["importance"])


def _feature_groups(validation: CrossValidation) -> list[dict[str, Any]]:
    """What each group of features adds in cross-validation. Only the stack is refitted."""
    blocks = [each.block for each in validation.parts]
    if len(set(blocks)) < 2:
        return []
    measured: dict[frozenset[str], Score] = {}

    def macro_f1(kept: set[str]) -> Score:
        if (key := frozenset(kept)) not in measured:
            indices = [index for index, block in enumerate(blocks) if block in kept]
            subset = validation if len(indices) == len(blocks) else validation.keeping(indices)
            measured[key] = headline(subset.predictions.take(validation.fair))["macro_f1"]
        return measured[key]

    if (whole := macro_f1(set(blocks))["value"]) is None:
        return []
    return [
        {
            "group": block,
            "alone": macro_f1({block}),
            "without": (without := macro_f1(set(blocks) - {block})),
            "adds": whole - without["value"],
        }
        for block in dict.fromkeys(blocks)
    ]


def _newest_period(problem: Problem, model: str, progress: Progress) -> dict[str, Any] | None:
    """A separate model, from the older items alone, scored on the newest fifth."""
    times = np.array([example.time for example in problem.dataset.examples], float)
    periods = np.unique(times[np.isfinite(times)])
    if not len(periods):
        return None
    since = max(np.nanquantile(times, 1 - NEWEST_SHARE, method="higher"), periods[:2].max())
    older = np.flatnonzero(times < since)
    unseen = ~np.isin(problem.groups, problem.groups[older]) & ~problem.dataset.train_only
    newest = np.flatnonzero((times >= since) & unseen)
    period = {"since": float(since), "trained_on": len(older)}
    if len(np.unique(problem.groups[older])) < MIN_TRAINING_ITEMS or len(newest) < MIN_TEST_ITEMS:
        nothing = unknown(f"It needs {MIN_TRAINING_ITEMS} older and {MIN_TEST_ITEMS} newer distinct items.")
        return period | {"size": len(newest), "accuracy": nothing, "macro_f1": nothing}
    validation = cross_validate(problem, model, older, progress)
    scored = validation.refit(older).predict(validation.stack, newest)
    return period | headline(scored)
