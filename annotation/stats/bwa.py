"""Bayesian weighted average (Li, Rubinstein and Cohn, WWW 2019).

Each label is a yes-or-no question, answered by the mean of the votes weighted by each voter's precision.
"""

from annotation.stats.posterior import normalise, pin, settled, vote_shares
from annotation.stats.table import Floats, Ints, VoteTable, incidence

PRIOR_VOTES = 15.0


def bwa(votes: VoteTable, anchors: Ints, iterations: int) -> Floats:
    """Items x labels."""
    size = votes.n_answers
    lessons = votes.checkable(anchors).astype(float)
    said_yes = incidence(
        votes.item * size + votes.answer,
        votes.annotator * size + votes.answer,
        (votes.n_items * size, votes.n_annotators * size),
    )
    voted = (votes.votes_per_item > 0).astype(float)
    seen = (votes.voters.T @ lessons)[:, None]
    yeses = (votes.ballots.T @ lessons).reshape(-1, size)
    score = vote_shares(votes)
    spread = (lessons * votes.votes_per_item) @ (score * (1 - score))
    error = (spread.sum() + 0.5) / ((seen.sum() + 2) * size)
    prior_error = PRIOR_VOTES * error * 4 * (1 - 1 / size)
    for _ in range(iterations):
        truth = pin(score, anchors) * lessons[:, None]
        squared_error = votes.voters.T @ truth**2 - 2 * (said_yes.T @ truth.ravel()).reshape(-1, size) + yeses
        precision = (PRIOR_VOTES + seen) / (prior_error + squared_error)
        weighted = (said_yes @ precision.ravel()).reshape(-1, size) + voted @ score / voted.sum()
        before, score = score, weighted / (1 + votes.voters @ precision)
        if settled(before, score):
            break
    # The scores are averages, far flatter than the probabilities that they are blended with.
    return normalise(score**2)
