"""The learners that a stack combines. Each takes features and an items-by-labels truth matrix."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from scipy import optimize, sparse
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.svm import LinearSVC

from training.learn.counts import document_frequency, with_values
from training.learn.decisions import probabilities

MANY_LABELS = 30


def log_loss(scores: np.ndarray, truth: np.ndarray, multilabel: bool) -> tuple[float, np.ndarray]:
    """The summed log-loss, and the probabilities; minus the truth, they are its gradient."""
    estimate = probabilities(scores, multilabel)
    if multilabel:
        losses = np.maximum(scores, 0) - scores * truth + np.log1p(np.exp(-np.abs(scores)))
    else:
        losses = -np.log(estimate[truth].clip(1e-30))
    return float(losses.sum(dtype=float)), estimate


def minimise(objective: Callable, size: int, tolerance: float, bounds: Any = None) -> np.ndarray:
    """The minimum, searched from zero, of a function that returns its value and its gradient."""
    options = {"maxiter": 100, "ftol": tolerance, "maxcor": 6}
    start = np.zeros(size)
    return optimize.minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x


class Head(BaseEstimator):
    """A linear head: `coef_` is features by labels. A greater `C` fits the training items more closely.

    Two options spare the SVMs work on big data. When multilabel, a rare label is set against a `sample` of
    the other items. When `large`, they are solved by averaged SGD, as liblinear's copies would not fit.
    """

    coef_: np.ndarray
    intercept_: np.ndarray

    def __init__(
        self,
        C: float = 1.0,
        multilabel: bool = False,
        random_state: int = 0,
        sample: float = 1.0,
        large: bool = False,
    ) -> None:
        self.C = C
        self.multilabel = multilabel
        self.random_state = random_state
        self.sample = sample
        self.large = large

    def fit(self, X: Any, y: np.ndarray) -> Self:
        """One label against the rest, for each label."""
        labels = y.shape[1]
        self.coef_ = np.zeros((X.shape[1], labels), np.float32)
        self.intercept_ = np.where(y.all(axis=0), 1, -1).astype(np.float32)
        mirrored = labels == 2 and not self.multilabel
        X = sparse.csr_matrix(X)
        self._prepare(X, y)
        for label in range(mirrored, labels):
            if y[:, label].any() and not y[:, label].all() and X.shape[1]:
                with config_context(assume_finite=True, skip_parameter_validation=True):
                    self.coef_[:, label], self.intercept_[label] = self._fit_label(X, y[:, label], label)
        if mirrored:
            self.coef_[:, 0], self.intercept_[0] = -self.coef_[:, 1], -self.intercept_[1]
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        return X @ self.coef_ + self.intercept_

    def _prepare(self, X: sparse.csr_matrix, y: np.ndarray) -> None:
        """Work that all labels share."""

    def _fit_label(self, X: sparse.csr_matrix, positive: np.ndarray, label: int) -> tuple[np.ndarray, float]:
        raise NotImplementedError

    def _contenders(self, positive: np.ndarray, label: int) -> np.ndarray | None:
        """The rows that a label is learnt from, if not all."""
        share = max(self.sample, 5 * positive.mean())
        if not self.multilabel or share >= 1:
            return None
        return positive | (np.random.default_rng([self.random_state, label]).random(len(positive)) < share)

    def _svm(self, X: sparse.csr_matrix, positive: np.ndarray, large: bool) -> tuple[np.ndarray, float]:
        if large:
            svm = SGDClassifier(
                loss="modified_huber",
                alpha=1 / (self.C * len(positive)),
                learning_rate="constant",
                eta0=0.15 / max(float(X.data @ X.data) / len(positive), 0.1),
                average=True,
                max_iter=int(np.clip(150_000 // len(positive), 5, 20)),
                tol=None,
            )
        else:
            # Scores stop improving long before liblinear's default tolerance is met.
            svm = LinearSVC(C=self.C, tol=0.1, dual=True)
        svm.random_state = self.random_state
        svm.fit(X, positive)
        return svm.coef_[0], svm.intercept_[0]


class SvmHead(Head):
    """A linear SVM. With many labels, each is set against its look-alikes and a sample of the rest."""

    def _prepare(self, X: sparse.csr_matrix, y: np.ndarray) -> None:
        self.rivals_ = self._rivals(X, y) if y.shape[1] > MANY_LABELS and not self.multilabel else None

    def _rivals(self, X: sparse.csr_matrix, y: np.ndarray) -> np.ndarray:
        centres = (X.T @ sparse.csr_matrix(y, dtype=np.float32)).toarray()
        centres /= np.linalg.norm(centres, axis=0).clip(1e-9)
        likeness = X @ centres
        alike = likeness >= np.partition(likeness, -6, axis=1)[:, [-6]]
        nearest = likeness >= np.quantile(likeness, 0.95, axis=0)
        return y | alike | nearest | (np.random.default_rng(self.random_state).random(y.shape) < 0.03)

    def _fit_label(self, X: sparse.csr_matrix, positive: np.ndarray, label: int) -> tuple[np.ndarray, float]:
        rows = self._contenders(positive, label) if self.rivals_ is None else self.rivals_[:, label]
        if rows is None or positive[rows].all():
            return self._svm(X, positive, self.large)
        return self._svm(X[rows], positive[rows], self.large and self.rivals_ is None)


class BayesSvmHead(Head):
    """An SVM on features scaled by their naive Bayes log-count ratios (Wang and Manning, 2012)."""

    def _prepare(self, X: sparse.csr_matrix, y: np.ndarray) -> None:
        self.frequency_ = document_frequency(X)

    def _fit_label(self, X: sparse.csr_matrix, positive: np.ndarray, label: int) -> tuple[np.ndarray, float]:
        inside = document_frequency(X, np.flatnonzero(positive))
        outside = self.frequency_ - inside
        # Both sides are scaled to the smaller, or smoothing would make every rare word favour a rare label.
        totals = np.maximum([inside.sum(), outside.sum()], 1)
        shrink = totals.min() / totals
        ratio = np.log((inside * shrink[0] + 1) / (outside * shrink[1] + 1))
        if (rows := self._contenders(positive, label)) is not None:
            X, positive = X[rows], positive[rows]
        values = ratio.astype(np.float32)[X.indices]
        values *= X.data
        weights, intercept = self._svm(with_values(X, values), positive, self.large)
        return weights * ratio, intercept


class SparseLogisticHead(Head):
    def _fit_label(self, X: sparse.csr_matrix, positive: np.ndarray, label: int) -> tuple[np.ndarray, float]:
        fitted = LogisticRegression(
            C=self.C, solver="liblinear", dual=True, tol=0.1, random_state=self.random_state
        )
        fitted.fit(X, positive)
        return fitted.coef_[0], fitted.intercept_[0]


class NaiveBayesHead(Head):
    """Multinomial naive Bayes, smoothed by 1 / C. Features that can be negative are ignored."""

    def _fit_label(self, X: sparse.csr_matrix, positive: np.ndarray, label: int) -> tuple[np.ndarray, float]:
        countable = np.ones(X.shape[1], bool)
        countable[X.indices[X.data < 0]] = False
        inside, outside = (
            X.T @ rows.astype(float) * countable + 1 / self.C for rows in (positive, ~positive)
        )
        return (_log_share(inside) - _log_share(outside)) * countable, np.log(
            positive.sum() / (~positive).sum()
        )


def _log_share(counts: np.ndarray) -> np.ndarray:
    return np.log(counts / counts.sum())


class LogisticHead(Head):
    """Logistic regression on dense features. All labels share each pass over the data."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        mean = X.mean(axis=0)
        centred = X - mean
        # Rotating and scaling by the expected curvature cuts the steps needed to a fraction.
        variances, axes = np.linalg.eigh((centred.T @ centred).astype(float))
        curvature = 0.1 / (4 if self.multilabel else y.shape[1])
        scales = 1 / np.sqrt(curvature * np.append(variances.clip(0), len(X)) + 1 / self.C)
        basis = (axes * scales[:-1]).astype(np.float32)
        design = np.column_stack([centred @ basis, np.full(len(X), scales[-1], np.float32)])
        penalty = (scales**2 / self.C)[:, None]

        def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
            weights = flat.reshape(len(scales), -1)
            loss, estimate = log_loss(design @ weights.astype(np.float32), y, self.multilabel)
            gradient = design.T @ (estimate - y) + penalty * weights
            return loss + 0.5 * (penalty * weights**2).sum(), gradient.ravel()

        weights = minimise(objective, len(scales) * y.shape[1], 1e-4).reshape(len(scales), -1)
        self.coef_ = (basis @ weights[:-1]).astype(np.float32)
        self.intercept_ = (scales[-1] * weights[-1] - mean @ self.coef_).astype(np.float32)
        return self
