"""Where a model goes wrong: the confusion matrix and the worst errors."""

from typing import Any

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from training.learn.predictions import Predictions

SMALL_MATRIX = 8


def confusion(predictions: Predictions) -> dict[str, Any]:
    truth, predicted, labels = predictions.truth, predictions.predicted, predictions.label_ids.tolist()
    matrix = ((truth & ~predicted).T.astype(np.float32) @ (predicted & ~truth).astype(np.float32)).astype(int)
    order = _look_alikes_together(matrix) if len(labels) > SMALL_MATRIX else range(len(labels))
    np.fill_diagonal(matrix, (truth & predicted).sum(axis=0))
    cells = [[labels[row], labels[column], int(matrix[row, column])] for row, column in np.argwhere(matrix)]
    mixed_up = sorted((cell for cell in cells if cell[0] != cell[1]), key=lambda cell: -cell[2])
    return {"cells": cells, "order": [labels[index] for index in order], "top": mixed_up[:20]}


def _look_alikes_together(errors: np.ndarray) -> list[int]:
    distances = squareform(1 / (1 + errors + errors.T), checks=False)
    return leaves_list(linkage(distances, "average")).tolist()


def worst_errors(predictions: Predictions, count: int = 50) -> list[dict[str, Any]]:
    """The wrong answers of which the model was surest."""
    wrong = predictions.take(~predictions.correct)
    if wrong.multilabel:
        confidence = (np.abs(wrong.probabilities - wrong.truth) * (wrong.truth != wrong.predicted)).max(
            axis=1
        )
    else:
        confidence = wrong.probabilities.max(axis=1)
    return [
        {
            "item": int(wrong.item_ids[row]),
            "truth": wrong.labels_in(wrong.truth[row]),
            "predicted": wrong.labels_in(wrong.predicted[row]),
            "confidence": float(confidence[row]),
        }
        for row in np.argsort(-confidence, kind="stable")[:count]
    ]
