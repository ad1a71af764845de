"""Do annotators err independently? Then Dawid-Skene is the right model, and hedging it only loses accuracy.

People seldom do, since some items are hard for everyone. Votes drawn from the fitted model show it:
the real items are more often unanimous, and more often evenly split.
"""

from dataclasses import replace

import numpy as np

from annotation.stats.table import Floats, VoteTable, sum_by

# With fewer items the check passes for want of power.
ITEMS_NEEDED = 20_000
ITEMS_SAMPLED = 50_000


def can_tell(votes: VoteTable) -> bool:
    return int(np.count_nonzero(votes.votes_per_item >= 3)) >= ITEMS_NEEDED


def errs_independently(votes: VoteTable, prevalence: Floats, confusions: Floats) -> bool:
    """`confusions` is annotators x true label x given label."""
    rng = np.random.default_rng(0)
    sample = votes.where((rng.random(votes.n_items) < ITEMS_SAMPLED / votes.n_items)[votes.item])
    truth = rng.choice(votes.n_answers, votes.n_items, p=prevalence)
    thresholds = confusions.cumsum(axis=2)[sample.annotator, truth[sample.item], :-1]
    drawn = replace(sample, answer=(thresholds < rng.random((len(sample), 1))).sum(axis=1))
    real, modelled = agreement_histogram(sample), agreement_histogram(drawn)
    chi_square = ((real - modelled) ** 2 / np.maximum(real + modelled, 1)).sum()
    return bool(chi_square < 30)


def agreement_histogram(votes: VoteTable) -> np.ndarray:
    """Items by the share of their pairs of votes that match, in tenths."""
    size = votes.votes_per_item
    matches = sum_by(votes.tally.item, votes.tally.count * (votes.tally.count - 1), votes.n_items)
    return np.bincount((10 * matches[size > 1] // (size * (size - 1))[size > 1]).astype(int), minlength=11)
