"""Steps shared by the models that hold a dense items x labels posterior."""

import numpy as np

from annotation.stats.table import UNKNOWN, Floats, Ints, VoteTable

TOLERANCE = 1e-3


def normalise(rows: Floats) -> Floats:
    # A product sums short rows several times faster than sum(axis=1).
    return rows / np.maximum(rows @ np.ones(rows.shape[-1]), 1e-300)[..., None]


def softmax(scores: Floats) -> Floats:
    peak = np.ascontiguousarray(scores.T).max(axis=0)
    return normalise(np.exp(scores - peak[:, None]))


def vote_shares(votes: VoteTable) -> Floats:
    return normalise(votes.counts.toarray())


def pin(posterior: Floats, anchors: Ints) -> Floats:
    """A copy in which the anchored items are certain."""
    known = np.flatnonzero(anchors != UNKNOWN)
    pinned = posterior.copy()
    pinned[known] = 0
    pinned[known, anchors[known]] = 1
    return pinned


def settled(before: Floats, after: Floats) -> bool:
    return bool(np.abs(after - before).max() < TOLERANCE)
