"""Enhanced Bayesian classifier combination (Li, Rubinstein and Cohn, ICML 2019), by variational Bayes.

Each label has hidden subtypes, such as its easy and hard items, so that errors which annotators share
are not counted as independent evidence.
"""

import numpy as np
from scipy.special import digamma

from annotation.stats.posterior import normalise, pin, settled, softmax, vote_shares
from annotation.stats.table import UNKNOWN, Floats, Ints, VoteTable

SUBTYPES = 10
SUBTYPE_PRIOR = 0.1
RIGHT_PRIOR = 4.0


def ebcc(votes: VoteTable, anchors: Ints, iterations: int) -> Floats:
    """Items x labels."""
    size = votes.n_answers
    posterior = vote_shares(votes)
    label_prior = posterior.sum(axis=0) + 1
    lessons = np.flatnonzero(votes.checkable(anchors) & (votes.votes_per_item > 0))
    ballots, known = votes.ballots[lessons], np.flatnonzero(anchors[lessons] != UNKNOWN)
    answers = np.eye(size)[anchors[lessons][known], :, None]
    # Every label starts from the same draw, so that the order of the labels cannot matter.
    start = np.random.default_rng(0).dirichlet(np.ones(SUBTYPES), len(lessons))
    belief = pin(posterior, anchors)[lessons, :, None] * start[:, None, :]
    confusion_prior = (1 + (RIGHT_PRIOR - 1) * np.eye(size))[:, :, None]
    posterior = posterior[lessons]
    for _ in range(iterations):
        mass = belief.sum(axis=0)
        subtypes = expected_log(mass + SUBTYPE_PRIOR / SUBTYPES, axis=1)
        prior = (subtypes + digamma(label_prior + mass.sum(axis=1))[:, None]).ravel()
        counts = (ballots.T @ belief.reshape(-1, size * SUBTYPES)).reshape(-1, size, size, SUBTYPES)
        evidence = expected_log(counts + confusion_prior, axis=1).reshape(-1, size * SUBTYPES)
        belief = softmax(ballots @ evidence + prior).reshape(-1, size, SUBTYPES)
        before, posterior = posterior, belief @ np.ones(SUBTYPES)
        belief[known] = normalise(belief[known] + 1e-200) * answers
        if not len(lessons) or settled(before, posterior):
            break
    return softmax(votes.ballots @ evidence + prior).reshape(-1, size, SUBTYPES).sum(axis=2)


def expected_log(dirichlet: Floats, axis: int) -> Floats:
    return digamma(dirichlet) - digamma(dirichlet.sum(axis=axis, keepdims=True))
