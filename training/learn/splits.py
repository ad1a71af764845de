"""Sides and folds. A group is never divided."""

import numpy as np

from training.learn.dataset import MIN_TEST_ITEMS, NotEnoughData


def sides(test: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The training rows, the test rows to score, and the test rows whose group reaches the training side."""
    seen = test & np.isin(groups, groups[~test])
    scored = np.flatnonzero(test & ~seen)
    if len(scored) < MIN_TEST_ITEMS:
        raise NotEnoughData(
            f"Too little data to score: {seen.sum()} of the {test.sum()} test items have a near twin "
            "or a member of their group among the training items. "
            f"Label {MIN_TEST_ITEMS - len(scored)} more distinct test items."
        )
    return np.flatnonzero(~test), scored, np.flatnonzero(seen)


def assign_folds(truth: np.ndarray, groups: np.ndarray, count: int, seed: int) -> np.ndarray:
    """A fold for each row, stratified by each group's rarest label. Few groups give fewer folds.

    StratifiedGroupKFold takes seconds per 10,000 groups, and refuses rare or multiple labels.
    """
    _, first, group_of_row, sizes = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    if len(sizes) < 2:
        raise NotEnoughData(
            "Too little data to cross-validate: all training items are twins or share one group."
        )
    rarest = np.where(truth[first], truth.sum(axis=0), len(truth) + 1).argmin(axis=1)
    strata = np.where(truth[first].any(axis=1), rarest, -1).tolist()
    # The shuffle follows the rows' order, so it does not depend on how groups happen to be numbered.
    shuffled = np.random.default_rng(seed).random(len(truth))[first]
    count = min(count, len(sizes))
    fold_of_group = np.empty(len(sizes), int)
    totals = [0] * count
    within = {stratum: [0] * count for stratum in strata}
    for group in np.lexsort((shuffled, strata, -sizes)).tolist():
        filled, size = within[strata[group]], int(sizes[group])
        _, _, fold = min(zip(filled, totals, range(count), strict=True))
        fold_of_group[group] = fold
        filled[fold] += size
        totals[fold] += size
    return fold_of_group[group_of_row]
