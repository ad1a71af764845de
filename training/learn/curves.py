"""What happens as the confidence threshold moves: precision against recall, calibration, automation."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from training.learn.intervals import share
from training.learn.predictions import Predictions

CURVE_POINTS = 40
AUTOMATION_TARGETS = (0.8, 0.9, 0.95, 0.98, 0.99)
MIN_EVIDENCE = 10


def sweep(confidence: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each distinct threshold, falling, with how many items reach it and how many of those are right."""
    order = np.argsort(-confidence)
    last = np.flatnonzero(np.diff(confidence[order], append=-np.inf))
    return confidence[order[last]], last + 1, np.cumsum(right[order])[last]


def _curve(confidence: np.ndarray, right: np.ndarray) -> dict[str, Any]:
    if not right.any():
        return {"points": [], "average_precision": None}
    thresholds, taken, hits = sweep(confidence, right)
    precision, recall = hits / taken, hits / hits[-1]
    shown = np.unique(recall.searchsorted(np.linspace(0, 1, CURVE_POINTS)))
    return {
        "points": np.column_stack([recall, precision, thresholds])[shown].round(4).tolist(),
        "average_precision": float(np.diff(recall, prepend=0) @ precision),
    }


def precision_recall(predictions: Predictions) -> dict[str, Any]:
    probabilities, truth = predictions.probabilities, predictions.truth
    return {
        "micro": _curve(probabilities.ravel(), truth.ravel()),
        "labels": [
            {"label": label, **_curve(probabilities[:, column], truth[:, column])}
            for column, label in enumerate(predictions.label_ids.tolist())
        ],
    }


def threshold_for(
    predictions: Predictions, label: int, *, precision: float | None = None, recall: float | None = None
) -> dict[str, float] | None:
    """The threshold with the most recall at that precision, or the most precision at that recall."""
    if (precision is None) == (recall is None):
        raise ValueError("Give either a precision or a recall.")
    column = predictions.label_ids == label
    if not predictions.truth[:, column].any():
        return None
    thresholds, taken, hits = sweep(
        predictions.probabilities[:, column][:, 0], predictions.truth[:, column][:, 0]
    )
    precisions, recalls = hits / taken, hits / hits[-1]
    reached = (precisions >= (precision or 0)) & (recalls >= (recall or 0)) & (hits > 0)
    if not reached.any():
        return None
    best = np.argmax(reached * (recalls if recall is None else precisions))
    return {
        "threshold": float(thresholds[best]),
        "precision": float(precisions[best]),
        "recall": float(recalls[best]),
    }


def _answers(predictions: Predictions) -> tuple[np.ndarray, np.ndarray]:
    """The confidence of each label that was given, and whether it was right."""
    return predictions.probabilities[predictions.predicted], predictions.truth[predictions.predicted]


def calibration(predictions: Predictions) -> dict[str, Any]:
    confidence, right = _answers(predictions)
    if predictions.multilabel:
        confidence, right = predictions.probabilities.ravel(), predictions.truth.ravel()
    tenths = np.minimum(confidence * 10, 9).astype(int)
    bins: list[dict[str, Any]] = [
        {
            "confidence": float(confidence[tenths == tenth].mean()),
            "accuracy": share(right[tenths == tenth], ""),
        }
        for tenth in np.unique(tenths)
    ]
    gaps = (abs(each["confidence"] - each["accuracy"]["value"]) * each["accuracy"]["n"] for each in bins)
    return {"bins": bins, "error": sum(gaps) / len(confidence)}


def automation(
    out_of_fold: Predictions, holdout: Predictions, targets: Sequence[float] = AUTOMATION_TARGETS
) -> list[dict[str, Any]]:
    """For each precision, the threshold that the folds suggest, and what it then does on the test items."""
    thresholds, taken, hits = sweep(*_answers(out_of_fold))
    confidence, right = _answers(holdout)
    rows = []
    for target in targets:
        reached = thresholds[(hits >= target * taken) & (taken >= MIN_EVIDENCE)]
        threshold = float(reached[-1]) if len(reached) else None
        limit = np.inf if threshold is None else threshold
        why = (
            "No threshold reaches this precision."
            if threshold is None
            else "No test item reaches the threshold."
        )
        answered = (holdout.predicted & (holdout.probabilities >= limit)).any(axis=1)
        rows.append(
            {
                "target": target,
                "threshold": threshold,
                "share": share(answered[: 0 if threshold is None else None], why),
                "precision": share(right[confidence >= limit], why),
            }
        )
    return rows
