"""Likely label errors, ranked from out-of-fold probabilities."""

from typing import Any

import numpy as np

from training.learn.predictions import Predictions


def suspects(out_of_fold: Predictions, limit: int = 200) -> list[dict[str, Any]]:
    """Items whose label the model disputes, the likeliest error first."""
    doubt = error_scores(out_of_fold.probabilities, out_of_fold.truth, out_of_fold.multilabel)
    disputed = np.flatnonzero(~out_of_fold.correct)
    return [
        {
            "item": int(out_of_fold.item_ids[row]),
            "given": out_of_fold.labels_in(out_of_fold.truth[row]),
            "suggested": out_of_fold.labels_in(out_of_fold.predicted[row]),
            "score": float(doubt[row]),
        }
        for row in disputed[np.argsort(-doubt[disputed], kind="stable")[:limit]]
    ]


def error_scores(probabilities: np.ndarray, truth: np.ndarray, multilabel: bool) -> np.ndarray:
    """From 0 to 1 for each item: how little the model believes the label that it has."""
    if multilabel:
        return np.abs(probabilities - truth).max(axis=1)
    return 1 - probabilities[truth].astype(float)
