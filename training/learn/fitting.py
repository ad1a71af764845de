"""Fitting a recipe on given rows, with cross-validation for everything that has to be chosen."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from threadpoolctl import threadpool_limits

from training.learn.dataset import Dataset
from training.learn.decisions import choose
from training.learn.embedding import Embeddings
from training.learn.features import Encoder, Features
from training.learn.heads import log_loss
from training.learn.predictions import Predictions
from training.learn.progress import Progress, part, silent
from training.learn.recipes import Part, recipe
from training.learn.settings import Settings
from training.learn.splits import assign_folds, sides
from training.learn.stack import Stack
from training.learn.twins import find_twins, join_groups

SEARCH_FACTORS = (0.1, 0.3, 1, 3, 10)
MIN_FAIR_ITEMS = 100
SAMPLED_ITEMS = 6_000
LARGE_COUNTS = 12_000_000
CHUNK = 10_000

# The matrix products here are small: more threads only spin, and would make sums depend on the core count.
one_thread = threadpool_limits.wrap(limits=1)


class Problem:
    """A dataset made ready to learn from: counted, grouped, and split into sides."""

    def __init__(self, dataset: Dataset, settings: Settings, embeddings: Embeddings | None = None) -> None:
        self.dataset, self.settings = dataset, settings
        self.features = Features.of(dataset, settings, embeddings)
        self.twins = find_twins(self.features)
        self.groups = join_groups(self.twins, [example.group for example in dataset.examples])

    @cached_property
    def sides(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows to train on, to score, and to leave out of the score."""
        return sides(self.dataset.test, self.groups)

    def predictions(self, rows: np.ndarray, probabilities: np.ndarray, predicted: np.ndarray) -> Predictions:
        data = self.dataset
        labels = np.array(data.label_ids)
        return Predictions(
            data.ids[rows],
            self.groups[rows],
            probabilities,
            data.truth[rows],
            predicted,
            labels,
            data.multilabel,
        )


class Heads:
    """The heads of a recipe, fitted on `rows`."""

    def __init__(self, problem: Problem, parts: Sequence[Part], rows: np.ndarray, progress: Progress) -> None:
        self.problem, self.parts = problem, parts
        truth = problem.dataset.truth[rows]
        self.encoder = Encoder(problem.features, rows, truth.shape[1])
        self.heads = []
        # Both go by the whole dataset, so that the folds' calibration holds for the served model.
        sample = max(0.1, min(1, SAMPLED_ITEMS / len(problem.dataset)))
        large = problem.features.counts is not None and problem.features.counts.matrix.nnz > LARGE_COUNTS
        block, matrix = "", None
        for done, each in enumerate(parts):
            progress(done / len(parts), "Fitting")
            if each.block != block:
                block, matrix = each.block, self.encoder.encode(each.block, rows)
            head = each.head(each.C, problem.dataset.multilabel, problem.settings.seed, sample, large)
            self.heads.append(head.fit(matrix, truth))

    def scores(self, rows: np.ndarray) -> np.ndarray:
        """Heads by rows by labels."""
        scores = np.empty((len(self.heads), len(rows), len(self.problem.dataset.label_ids)), np.float32)
        for start in range(0, len(rows), CHUNK):
            chunk = slice(start, start + CHUNK)
            matrices = {
                block: self.encoder.encode(block, rows[chunk]) for block in {p.block for p in self.parts}
            }
            for index, (each, head) in enumerate(zip(self.parts, self.heads, strict=True)):
                scores[index, chunk] = head.decision_function(matrices[each.block])
        return scores

    def predict(self, stack: Stack, rows: np.ndarray) -> Predictions:
        probabilities = stack.predict_proba(self.scores(rows))
        return self.problem.predictions(rows, probabilities, choose(probabilities, stack.thresholds_))


@dataclass(eq=False)
class CrossValidation:
    """Each head's out-of-fold scores on `rows`, and what is fitted on them."""

    problem: Problem
    parts: list[Part]
    rows: np.ndarray
    folds: np.ndarray
    scores: np.ndarray

    @cached_property
    def stack(self) -> Stack:
        return self._fit_stack(np.ones(len(self.rows), bool))

    @cached_property
    def fair(self) -> np.ndarray:
        """The rows that stand for real traffic: not the training-only ones, unless there is little else."""
        fair = ~self.problem.dataset.train_only[self.rows]
        enough = fair.sum() >= min(MIN_FAIR_ITEMS, len(fair) / 2) and len(set(self.folds[fair])) > 1
        return fair if enough else np.ones_like(fair)

    @cached_property
    def predictions(self) -> Predictions:
        """Out of fold in full: a fold's calibration and thresholds come from the other folds too."""
        probabilities = np.empty(self.scores.shape[1:], np.float32)
        predicted = np.empty(probabilities.shape, bool)
        for fold in np.unique(self.folds):
            held = self.folds == fold
            # With no heads there is only the commonest label, which a near tie must not flip between folds.
            stack = self._fit_stack(~held) if self.parts else self.stack
            probabilities[held] = stack.predict_proba(self.scores[:, held])
            predicted[held] = choose(probabilities[held], stack.thresholds_)
        return self.problem.predictions(self.rows, probabilities, predicted)

    def by_fold(self) -> list[Predictions]:
        return [
            self.predictions.take(self.fair & (self.folds == fold))
            for fold in np.unique(self.folds[self.fair])
        ]

    def keeping(self, indices: Sequence[int]) -> "CrossValidation":
        parts = [self.parts[index] for index in indices]
        return CrossValidation(self.problem, parts, self.rows, self.folds, self.scores[list(indices)])

    def loss(self) -> float:
        truth = self.problem.dataset.truth[self.rows]
        return log_loss(self.stack.decision_function(self.scores), truth, self.problem.dataset.multilabel)[0]

    def refit(self, rows: np.ndarray, progress: Progress = silent) -> Heads:
        return Heads(self.problem, self.parts, rows, progress)

    def _fit_stack(self, among: np.ndarray) -> Stack:
        dataset = self.problem.dataset
        truth = dataset.truth[self.rows]
        usable = among & self.fair
        if not dataset.multilabel:
            # A label confined to one fold was unknown to the heads that scored it, so it cannot judge them.
            spread = sum(truth[self.folds == fold].any(axis=0) for fold in np.unique(self.folds))
            usable &= truth[:, spread > 1].any(axis=1)
        usual = [each.usual_weight / len(self.parts) for each in self.parts]
        return Stack(usual, dataset.multilabel).fit(self.scores[:, usable], truth[usable])


def cross_validate(
    problem: Problem, model: str, rows: np.ndarray, progress: Progress = silent
) -> CrossValidation:
    settings, truth = problem.settings, problem.dataset.truth[rows]
    parts = recipe(model, problem.features.blocks, truth.shape[1], problem.dataset.multilabel)
    factors = SEARCH_FACTORS if settings.search else (1,)
    tried = [each._replace(C=each.C * factor) for each in parts for factor in factors]
    folds = assign_folds(truth, problem.groups[rows], settings.folds, settings.seed)
    count = folds.max() + 1
    scores = np.empty((len(tried), *truth.shape), np.float32)
    for fold in range(count):
        step = part(
            progress, fold / count, (fold + 1) / count, f"Cross-validating: fold {fold + 1} of {count}"
        )
        scores[:, folds == fold] = Heads(problem, tried, rows[folds != fold], step).scores(
            rows[folds == fold]
        )
    result = CrossValidation(problem, tried, rows, folds, scores)
    if not settings.search:
        return result
    rivals = (range(first, first + len(factors)) for first in range(0, len(tried), len(factors)))
    return result.keeping(
        [min(indices, key=lambda index: result.keeping([index]).loss()) for indices in rivals]
    )
