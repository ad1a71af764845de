"""Raw agreement, Fleiss' kappa and Gwet's AC1, for any number of votes per item (Gwet 2014).

They differ only in the agreement that they put down to chance. Label sets agree when they are equal.
"""

from collections.abc import Callable

import numpy as np

from annotation.stats.estimate import ONE_LABEL, Estimate, chance_corrected, obstacle, variance_of_sum
from annotation.stats.table import Floats, VoteTable, sum_by


def raw_agreement(votes: VoteTable) -> Estimate:
    """The share of pairs of votes on an item that match, averaged over items."""
    return beyond_chance(votes, np.zeros_like)


def fleiss_kappa(votes: VoteTable) -> Estimate:
    return beyond_chance(votes, lambda prevalence: prevalence)


def gwet_ac1(votes: VoteTable) -> Estimate:
    """Stays meaningful when one label dominates, where kappa and alpha turn on a handful of items."""
    if votes.n_answers < 2:
        return obstacle(votes) or Estimate(reason=ONE_LABEL)
    return beyond_chance(votes, lambda prevalence: (1 - prevalence) / (votes.n_answers - 1))


def beyond_chance(votes: VoteTable, luck: Callable[[Floats], Floats]) -> Estimate:
    """`luck` gives, from the answers' prevalence, the chance that each is matched by accident."""
    if why := obstacle(votes):
        return why
    tally, voted = votes.tally, votes.votes_per_item > 0
    size = votes.votes_per_item[voted]
    paired = size > 1
    share = tally.count / votes.votes_per_item[tally.item]
    prevalence = sum_by(tally.answer, share, votes.n_answers) / len(size)
    matches = sum_by(tally.item, tally.count * (tally.count - 1), votes.n_items)[voted]
    differ = 1 - matches / np.maximum(size * (size - 1), 1)
    by_luck = sum_by(tally.item, share * luck(prevalence)[tally.answer], votes.n_items)[voted]
    observed, expected = differ[paired].mean(), 1 - by_luck.mean()
    scale = max(expected, 1e-12)
    influence = (differ - observed) * paired / paired.sum() + 2 * observed / scale * by_luck / len(size)
    return chance_corrected(observed, expected, variance_of_sum(influence / scale), int(paired.sum()))
