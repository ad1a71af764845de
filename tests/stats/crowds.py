"""Small vote tables for the statistics tests."""

import numpy as np

from annotation.stats.table import VoteTable, label_sets


def from_matrix(matrix, n_answers=None, sets=None):
    """Annotators x items; a negative entry is a missing vote."""
    matrix = np.asarray(matrix)
    item, annotator = np.nonzero(matrix.T >= 0)
    size = n_answers or int(matrix.max()) + 1
    return VoteTable(item, annotator, matrix[annotator, item], matrix.shape[1], len(matrix), size, sets)


def from_ticks(ticks):
    """Annotators x items x labels, true where ticked."""
    people, items, labels = ticks.shape
    distinct, answer = np.unique(ticks.reshape(-1, labels), axis=0, return_inverse=True)
    sets = label_sets([np.flatnonzero(row) for row in distinct], labels)
    return from_matrix(answer.reshape(people, items), len(distinct), sets)


def answers(rng, truth, accuracies, labels):
    """A full matrix of annotators who err evenly."""
    shape = (len(accuracies), len(truth))
    right = rng.random(shape) < np.array(accuracies)[:, None]
    return np.where(right, truth, (truth + rng.integers(1, labels, shape)) % labels)


def thin(rng, matrix, overlap):
    """Keep `overlap` votes on each item."""
    return np.where(rng.random(matrix.shape).argsort(axis=0) < overlap, matrix, -1)
