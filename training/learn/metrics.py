"""Precision, recall, F1 and accuracy with their intervals; the verdict; and two runs side by side."""

from typing import Any

import numpy as np

from training.learn.intervals import Score, resampled_sums, score, unknown
from training.learn.predictions import Predictions

MIN_SHARED_ITEMS = 10
NO_ITEMS = "No scored item has this label."
NEVER_GIVEN = "The model never gave this label."


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.maximum(bottom, 1e-12)


def _rates(hits: np.ndarray, actual: np.ndarray, given: np.ndarray) -> dict[str, np.ndarray]:
    return {
        "precision": _ratio(hits, given),
        "recall": _ratio(hits, actual),
        "f1": _ratio(2 * hits, actual + given),
    }


def _tallies(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    return np.hstack([truth & predicted, truth, predicted])


def _macro_f1(sums: np.ndarray) -> np.ndarray:
    hits, actual, given = np.split(sums, 3, axis=1)
    return _rates(hits, actual, given)["f1"][:, actual[0] > 0].mean(axis=1)


def summarise(predictions: Predictions) -> dict[str, Any]:
    """Averages are over the labels that some scored item has: the others cannot be measured."""
    size = len(predictions)
    table = np.column_stack(
        [_tallies(predictions.truth, predictions.predicted), predictions.correct, np.ones(size, bool)]
    )
    sums = resampled_sums(table, predictions.groups)
    hits, actual, given = np.split(sums[:, :-2], 3, axis=1)
    rates, present = _rates(hits, actual, given), actual[0] > 0

    def scored(values: np.ndarray, count: float, why: str) -> Score:
        return score(values[0], int(count), values[1:]) if count else unknown(why)

    def averaged(values: dict[str, np.ndarray]) -> dict[str, Score]:
        if not present.any():
            return {name: unknown("No scored item has a label.") for name in values}
        counts = {"precision": size if given[0].any() else 0, "recall": size, "f1": size}
        return {name: scored(each, counts[name], "The model gave no label.") for name, each in values.items()}

    def weighted(weights: np.ndarray) -> dict[str, Score]:
        return averaged(
            {name: _ratio((each * weights).sum(axis=1), weights.sum(axis=-1)) for name, each in rates.items()}
        )

    return {
        "size": size,
        "accuracy": scored(_ratio(sums[:, -2], sums[:, -1]), size, "There are no items to score."),
        "macro": weighted(present),
        "micro": averaged(_rates(hits.sum(axis=1), actual.sum(axis=1), given.sum(axis=1))),
        "weighted": weighted(actual),
        "labels": [
            {
                "label": label,
                "support": int(actual[0, column]),
                "predicted": int(given[0, column]),
                "precision": scored(rates["precision"][:, column], given[0, column], NEVER_GIVEN),
                "recall": scored(rates["recall"][:, column], actual[0, column], NO_ITEMS),
                "f1": scored(rates["f1"][:, column], actual[0, column], NO_ITEMS),
            }
            for column, label in enumerate(predictions.label_ids.tolist())
        ],
    }


def headline(predictions: Predictions) -> dict[str, Any]:
    summary = summarise(predictions)
    return {"size": summary["size"], "accuracy": summary["accuracy"], "macro_f1": summary["macro"]["f1"]}


def verdict(f1: Score, goal: float) -> dict[str, str]:
    if f1["value"] is None:
        return {"status": "missed", "sentence": f"Macro-F1 cannot be measured. {f1['why']}"}
    if f1["low"] >= goal:
        status, finding = "met", "meets the goal of {}"
    elif f1["value"] >= goal:
        status, finding = "likely", "reaches the goal of {}, but more test items are needed to be sure"
    elif f1["high"] >= goal:
        status, finding = "close", "falls short of the goal of {}, though by less than the margin of error"
    else:
        status, finding = "missed", "misses the goal of {}"
    measured = (
        f"Macro-F1 of {f1['value']:.3f} ({f1['low']:.3f} to {f1['high']:.3f}) on {f1['n']:,} unseen items"
    )
    return {"status": status, "sentence": f"{measured} {finding.format(f'{goal:g}')}."}


def compare_runs(old: Predictions, new: Predictions) -> dict[str, Any]:
    """A paired bootstrap of macro-F1 on the test items that both runs scored, judged by the newer labels."""
    _, old_rows, new_rows = np.intersect1d(old.item_ids, new.item_ids, return_indices=True)
    old, new = old.take(old_rows), new.take(new_rows)
    if len(new) < MIN_SHARED_ITEMS or not new.truth.any():
        why = f"The runs share {len(new)} test items; a comparison needs {MIN_SHARED_ITEMS} with labels."
        scores = {name: unknown(why) for name in ("old", "new", "difference")}
        return {
            "shared": len(new),
            **scores,
            "outcome": "unknown",
            "sentence": why,
            "fixed": [],
            "broken": [],
        }
    old_predicted = old.predicted @ (old.label_ids[:, None] == new.label_ids)
    both = np.hstack([_tallies(new.truth, old_predicted), _tallies(new.truth, new.predicted)])
    before, after = map(_macro_f1, np.split(resampled_sums(both, new.groups, 2000), 2, axis=1))
    change = float(after[0] - before[0])
    low, high = np.quantile((after - before)[1:], [0.025, 0.975]).tolist()
    # Random weights never drop an item, so a lone change would look certain: keep the margin symmetric.
    margin = max(change - low, high - change)
    outcome = "same" if abs(change) <= margin else "better" if change > 0 else "worse"
    meaning = "within noise" if outcome == "same" else f"{outcome} beyond noise"
    was_right = (old_predicted == new.truth).all(axis=1)
    return {
        "shared": len(new),
        "old": score(before[0], len(new), before[1:]),
        "new": score(after[0], len(new), after[1:]),
        "difference": {"value": change, "low": change - margin, "high": change + margin, "n": len(new)},
        "outcome": outcome,
        "sentence": f"On {len(new):,} shared test items macro-F1 changes by {change:+.3f} "
        f"({change - margin:+.3f} to {change + margin:+.3f}), which is {meaning}.",
        "fixed": new.item_ids[new.correct & ~was_right].tolist(),
        "broken": new.item_ids[was_right & ~new.correct].tolist(),
    }
