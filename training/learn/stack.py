"""One weight per head and one bias per label, from out-of-fold scores: stacking and calibration at once."""

from collections.abc import Sequence

import numpy as np
from scipy import optimize
from sklearn.base import BaseEstimator

from training.learn import decisions
from training.learn.curves import sweep
from training.learn.heads import log_loss

MAX_CELLS = 1_000_000


class Stack(BaseEstimator):
    """X is heads by items by labels. With few items, weights stay near `usual` and biases near zero."""

    def __init__(self, usual: Sequence[float] = (), multilabel: bool = False) -> None:
        self.usual = usual
        self.multilabel = multilabel

    def fit(self, X: np.ndarray, y: np.ndarray) -> "Stack":
        heads, items, labels = X.shape
        sample = slice(None, None, 1 + items * labels // MAX_CELLS)
        scores, truth = np.ascontiguousarray(X[:, sample]), y[sample]
        centre = np.append(self.usual, np.zeros(labels))
        bias_precision = 0.25 if self.multilabel or not heads else 4.0
        precision = np.append(2 / np.square(self.usual), np.full(labels, bias_precision))
        # Steps of a similar size in every direction: the search then needs few of them.
        scales = 1 / np.sqrt(
            precision + 0.05 * np.append(len(truth) / np.square(self.usual), truth.sum(axis=0) * 2)
        )

        def objective(steps: np.ndarray) -> tuple[float, np.ndarray]:
            shift = steps * scales
            self.weights_, self.bias_ = np.split((centre + shift).astype(np.float32), [heads])
            loss, estimate = log_loss(self.decision_function(scores), truth, self.multilabel)
            error = estimate - truth
            gradient = np.append(np.tensordot(scores, error, 2), error.sum(axis=0)) + precision * shift
            return loss + 0.5 * (precision * shift**2).sum(), gradient * scales

        # A negative weight could only be fitting the noise of the folds.
        bounds = optimize.Bounds(np.append(-centre[:heads] / scales[:heads], np.full(labels, -np.inf)))
        options = {"maxiter": 50, "ftol": 1e-5}
        start = np.zeros(len(centre))
        objective(
            optimize.minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
        )
        self.thresholds_ = _best_thresholds(self.predict_proba(X), y) if self.multilabel else None
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return np.tensordot(self.weights_, X, 1) + self.bias_

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return decisions.probabilities(self.decision_function(X), self.multilabel)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return decisions.choose(self.predict_proba(X), self.thresholds_)


def _best_thresholds(probabilities: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """For calibrated probabilities, F1 peaks at a threshold of half the best F1 (Lipton and others, 2014).

    That is far steadier than the very threshold at which a small sample happens to peak.
    """
    thresholds = np.full(truth.shape[1], 0.5)
    for label in np.flatnonzero(truth.sum(axis=0) >= 3):
        _, taken, hits = sweep(probabilities[:, label], truth[:, label])
        thresholds[label] = max((hits / (taken + hits[-1])).max(), 0.05)
    return thresholds
