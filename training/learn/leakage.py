"""Target leakage: a column, an id or a marker in the text that gives the label away.

A strong signal is no leak, so the bar is a near-perfect match, or a tag that is plainly not prose.
Only training items are read, one per set of twins: masking is a choice, and choices never see test items.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.tree import DecisionTreeClassifier

from training.learn import columns
from training.learn.dataset import Dataset
from training.learn.findings import Finding, finding
from training.learn.fitting import Problem
from training.learn.markers import MIN_EVIDENCE, NEARLY_ALL, markers

MAX_ITEMS = 10_000


def leaks(problem: Problem) -> Iterator[Finding]:
    train = problem.sides[0]
    rows = np.sort(train[np.unique(problem.twins[train], return_index=True)[1]])
    rows = rows[:: 1 + len(rows) // MAX_ITEMS]
    whole, settings = problem.dataset, problem.settings
    sample = Dataset([whole.examples[row] for row in rows], whole.label_names, whole.multilabel)
    if len(sample) < 2 * MIN_EVIDENCE or not sample.label_ids:
        return
    for name in settings.features:
        if _gives_away(sample.column(name), sample):
            yield finding(
                "leakage",
                f"The column “{name}” gives the label away, so the scores are too good.",
                "Leave it out of the features, unless it is really known before the label is.",
                column=name,
            )
    if _predicts(_by_category([_stem(example.key) for example in sample.examples], sample), sample):
        yield finding(
            "leakage",
            "The items' ids give the label away.",
            "The model reads no ids, but keep them out of the text and features, and from annotators.",
            column="id",
        )
    if problem.features.counts:
        yield from markers(settings.embedding_texts(sample), sample)


def _stem(value: str) -> str:
    """An id without its running number."""
    return re.sub(r"[\W_]+[0-9a-f-]{6,}$|\d+", "", value[:100])


def _gives_away(cells: Sequence[object], sample: Dataset) -> bool:
    values = [columns.category(cell) for cell in cells]
    names = [
        {columns.category(sample.label_names[label]) for label in each.labels} for each in sample.examples
    ]
    filled = np.array([bool(value) for value in values])
    copies = sum(any(_spells(value, name) for name in own) for value, own in zip(values, names, strict=True))
    numbers = columns.numbers(cells)
    if numbers is None and len(set(values)) > 1 and copies >= max(MIN_EVIDENCE, 0.9 * filled.sum()):
        return True
    # A cell that is filled in only once the outcome is known.
    if any(_coincide(marked, label) for marked in (filled, ~filled) for label in sample.truth.T):
        return True
    guesses = [_by_category(values, sample)]
    is_code = numbers is None or len(set(values)) <= 2 * len(sample.label_ids) + 1
    if is_code and _stands_for_labels(guesses[0], filled, sample):
        return True
    guesses.append(
        _by_category([*map(_stem, values)], sample) if numbers is None else _by_range(numbers, sample)
    )
    return any(_predicts(guess, sample) for guess in guesses)


def _stands_for_labels(guess: np.ndarray, filled: np.ndarray, sample: Dataset) -> bool:
    """A code is held to less than a measurement: it may tell one label only, have gaps, or slip at times."""
    if any(_coincide(*pair) for pair in zip(guess.T, sample.truth.T, strict=True)):
        return True
    return filled.mean() >= 0.2 and _removes_errors(guess[filled], sample.truth[filled], leaving=0.2)


def _spells(value: str, name: str) -> bool:
    """Whether a cell is a label's name, or one of them begins the other."""
    return value == name or (
        min(len(value), len(name)) >= 3 and (name.startswith(value) or value.startswith(name))
    )


def _coincide(marked: np.ndarray, label: np.ndarray) -> bool:
    smaller = min(label.sum(), (~label).sum())
    return smaller >= MIN_EVIDENCE and (marked != label).sum() <= (1 - NEARLY_ALL) * smaller


def _predicts(guess: np.ndarray, sample: Dataset) -> bool:
    """Whether the guesses remove nearly all the errors of always giving the commonest answer."""
    if sample.multilabel:
        return any(_coincide(*pair) for pair in zip(guess.T, sample.truth.T, strict=True))
    return _removes_errors(guess, sample.truth, leaving=0.03)


def _removes_errors(guess: np.ndarray, truth: np.ndarray, leaving: float) -> bool:
    baseline_errors = len(truth) - np.unique(np.packbits(truth, axis=1), axis=0, return_counts=True)[1].max()
    errors = (guess != truth).any(axis=1).sum()
    return baseline_errors >= MIN_EVIDENCE and errors <= leaving * baseline_errors


def _by_category(values: Sequence[str], sample: Dataset) -> np.ndarray:
    """Each item's labels as guessed from the other items with the same value."""
    _, codes, sizes = np.unique(np.array(values, object), return_inverse=True, return_counts=True)
    totals = sparse.csr_matrix((np.ones(len(codes)), (codes, np.arange(len(codes))))) @ sample.truth
    return totals[codes] - sample.truth > (sizes[codes, None] - 1) / 2


def _by_range(numbers: np.ndarray, sample: Dataset) -> np.ndarray:
    ranks = np.unique(numbers, return_inverse=True)[1][:, None]
    tree = DecisionTreeClassifier(max_leaf_nodes=2 * len(sample.label_ids) + 2, random_state=0)
    target = sample.truth if sample.multilabel else sample.truth.argmax(axis=1)
    guess = cross_val_predict(tree, ranks, target, cv=KFold(10, shuffle=True, random_state=0)).reshape(
        len(ranks), -1
    )
    return guess if sample.multilabel else guess == np.arange(len(sample.label_ids))
