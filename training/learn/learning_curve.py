"""Would more labels help? The same recipe on growing parts of the training items, scored on the hold-out."""

from dataclasses import replace
from typing import Any

import numpy as np

from training.learn.dataset import MIN_TRAINING_ITEMS, Dataset, require_enough
from training.learn.embedding import Embeddings
from training.learn.fitting import Problem, cross_validate, one_thread
from training.learn.metrics import compare_runs, headline
from training.learn.progress import Progress, part, silent
from training.learn.settings import Settings

SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1)
WORTHWHILE_GAIN = 0.01


@one_thread
def learning_curve(
    dataset: Dataset, settings: Settings, embeddings: Embeddings | None = None, progress: Progress = silent
) -> dict[str, Any]:
    require_enough(dataset, settings.features)
    problem = Problem(dataset, replace(settings, search=False), embeddings)
    train_rows, test_rows, _ = problem.sides
    groups = np.random.default_rng(settings.seed).permutation(np.unique(problem.groups[train_rows]))
    points, scored = [], []
    for share in SHARES:
        kept = groups[: round(share * len(groups))]
        if len(kept) < MIN_TRAINING_ITEMS and share < 1:
            continue
        rows = train_rows[np.isin(problem.groups[train_rows], kept)]
        step = part(progress, share / 2, share, f"Training on {len(rows):,} items")
        validation = cross_validate(problem, settings.model, rows, step)
        fitted = validation.refit(rows)
        scored.append(fitted.predict(validation.stack, test_rows))
        on_train = headline(fitted.predict(validation.stack, rows))["macro_f1"]
        points.append(
            {"size": len(rows), "macro_f1": headline(scored[-1])["macro_f1"], "train_macro_f1": on_train}
        )
    gain = compare_runs(*scored[-2:])["difference"] if len(scored) > 1 else {"value": None}
    more_helps, sentence = _advice(gain)
    return {"points": points, "more_helps": more_helps, "sentence": sentence}


def _advice(gain: dict[str, Any]) -> tuple[bool | None, str]:
    if gain["value"] is None:
        return None, "There are too few labels to draw a trend; more will almost surely help."
    measured = "the last doubling changed macro-F1 by {value:+.3f} ({low:+.3f} to {high:+.3f})".format(**gain)
    if gain["value"] >= WORTHWHILE_GAIN and gain["low"] > 0:
        return True, f"More labels should help: {measured}."
    if gain["high"] < 2 * WORTHWHILE_GAIN:
        return (
            False,
            f"More labels of the same kind will add little: {measured}. Look at the worst errors instead.",
        )
    return None, f"It is too early to tell whether more labels will help: {measured}."
