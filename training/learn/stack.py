"""One weight per head and one bias per label, from out-of-fold scores: stacking and calibration at once."""

from collections.abc import Sequence

import numpy as np
from scipy import optimize
from sklearn.base import BaseEstimator

from training.learn import decisions
from training.learn.curves import sweep
from training.learn.heads import log_loss, minimise

MAX_CELLS = 1_000_000


class Stack(BaseEstimator):
    """X is heads by items by labels. With few items, weights stay near `usual` and biases near zero."""

    def __init__(self, usual: Sequence[float] = (), multilabel: bool = False) -> None:
        self.usual = usual
        self.multilabel = multilabel

    def fit(self, X: np.ndarray, y: np.ndarray) -> "Stack":
        """Exclusive labels compete, so they share their weights; independent labels each have their own."""
        heads, items, labels = X.shape
        self.weights_, self.bias_ = np.empty((heads, labels), np.float32), np.empty(labels, np.float32)
        if self.multilabel:
            for label in range(labels):
                own = slice(label, label + 1)
                self.weights_[:, own], self.bias_[own] = self._solve(X[:, :, own], y[:, own])
        else:
            sample = slice(None, None, 1 + items * labels // MAX_CELLS)
            self.weights_[:], self.bias_[:] = self._solve(X[:, sample], y[sample])
        self.thresholds_ = _best_thresholds(self.predict_proba(X), y) if self.multilabel else None
        return self

    def _solve(self, scores: np.ndarray, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        heads, items, labels = scores.shape
        flat = scores.reshape(heads, items * labels).copy()
        centre = np.append(self.usual, np.zeros(labels))
        bias_precision = 0.25 if self.multilabel or not heads else 4.0
        precision = np.append(2 / np.square(self.usual), np.full(labels, bias_precision))
        # Steps of a similar size in every direction: the search then needs few of them.
        curvature = np.append(truth.sum() / np.square(self.usual), 2 * truth.sum(axis=0)) / 20
        scales = 1 / np.sqrt(precision + curvature)

        def objective(steps: np.ndarray) -> tuple[float, np.ndarray]:
            shift = steps * scales
            weights, bias = np.split((centre + shift).astype(np.float32), [heads])
            loss, estimate = log_loss((weights @ flat).reshape(items, labels) + bias, truth, self.multilabel)
            error = estimate - truth
            gradient = np.append(flat @ error.ravel(), error.sum(axis=0)) + precision * shift
            return loss + 0.5 * (precision * shift**2).sum(), gradient * scales

        # A negative weight could only be fitting the noise of the folds.
        bounds = optimize.Bounds(np.append(-centre[:heads] / scales[:heads], np.full(labels, -np.inf)))
        steps = minimise(objective, len(centre), 1e-5, bounds)
        weights, bias = np.split(centre + steps * scales, [heads])
        return weights[:, None].clip(0), bias

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return np.einsum("hl,hil->il", self.weights_, X) + self.bias_

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return decisions.probabilities(self.decision_function(X), self.multilabel)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return decisions.choose(self.predict_proba(X), self.thresholds_)


def _best_thresholds(probabilities: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The middle of the thresholds that come near each label's best F1: steadier than the very best one."""
    chosen = np.full(truth.shape[1], 0.5)
    for label in np.flatnonzero(truth.sum(axis=0) >= 3):
        lowest_taken, taken, hits = sweep(probabilities[:, label], truth[:, label])
        f1 = 2 * hits / (taken + hits[-1])
        thresholds = (lowest_taken + np.append(lowest_taken[1:], 0)) / 2
        near_best = thresholds[f1 >= 0.97 * f1.max()]
        chosen[label] = (near_best[0] + near_best[-1]) / 2
    return chosen
