"""Dawid and Skene (1979), with each annotator's confusion matrix drawn towards the crowd's.

Plain Dawid-Skene overfits people with few votes, and can drift far from what was voted. Here each row is
smoothed by the crowd's row at that person's accuracy, and the vote shares keep a part in the counts.
"""

import numpy as np

from annotation.stats.adaptive import ASSUMED_ACCURACY
from annotation.stats.posterior import normalise, pin, settled, softmax, vote_shares
from annotation.stats.table import Floats, Ints, VoteTable

CROWD_WEIGHT = 3.0
VOTE_SHARE = 0.2


def dawid_skene(votes: VoteTable, anchors: Ints, iterations: int, *, hedged: bool = True) -> Floats:
    """Items x labels. Anchors teach the model, yet their own rows say only what the votes suggest.

    Unhedged, it takes its assumptions at their word: no vote shares, and smoothing fitted to the crowd.
    """
    shares = vote_shares(votes)
    voted = (votes.votes_per_item > 0).astype(float)
    posterior = shares
    for _ in range(iterations):
        truth = pin((1 - VOTE_SHARE) * posterior + VOTE_SHARE * shares if hedged else posterior, anchors)
        evidence = np.log(confusions(votes, truth, anchors, hedged=hedged))
        evidence = evidence.transpose(0, 2, 1).reshape(-1, votes.n_answers)
        before, posterior = posterior, softmax(votes.ballots @ evidence + np.log(voted @ truth + 1))
        if settled(before, posterior):
            break
    return posterior


def confusions(votes: VoteTable, truth: Floats, anchors: Ints, *, hedged: bool) -> Floats:
    """Annotators x true label x given label, each row a distribution."""
    size = votes.n_answers
    right = np.eye(size)
    counts = votes.ballots.T @ (truth * votes.checkable(anchors)[:, None])
    counts = counts.reshape(-1, size, size).transpose(0, 2, 1)
    assumed = np.where(right, ASSUMED_ACCURACY, (1 - ASSUMED_ACCURACY) / max(size - 1, 1))
    pooled = counts.sum(axis=0) + CROWD_WEIGHT * assumed
    crowd = np.trace(pooled) / pooled.sum()
    own = (np.trace(counts, axis1=1, axis2=2) + CROWD_WEIGHT * crowd) / (
        counts.sum(axis=(1, 2)) + CROWD_WEIGHT
    )
    own = own[:, None, None]
    prior = normalise(pooled * np.where(right, own / crowd, (1 - own) / max(1 - crowd, 1e-9)))
    return normalise(counts + (CROWD_WEIGHT if hedged else fitted_weight(counts, prior)) * prior)


def fitted_weight(counts: Floats, prior: Floats) -> float:
    """The Dirichlet weight that fits how far the rows stray from their prior, by moments."""
    seen = counts.sum(axis=2, keepdims=True)
    dispersion = np.sum((counts - seen * prior) ** 2 / (seen * prior + 1e-9)) / (counts.size - seen.size)
    return float(
        max(min((seen.mean() - dispersion) / max(dispersion - 1, 1e-9), seen.mean() / 2), CROWD_WEIGHT)
    )
