"""One accuracy per annotator, with errors spread evenly: a model for any number of answers.

Only answers that someone gave are weighed one by one, so the cost follows the votes and not the labels.
"""

from dataclasses import dataclass

import numpy as np

from annotation.stats.adaptive import ASSUMED_ACCURACY
from annotation.stats.table import UNKNOWN, Bools, Floats, Ints, VoteTable, sum_by

PRIOR_VOTES = 5.0


@dataclass(frozen=True)
class OneCoin:
    posterior: Floats  # per row of the tally
    support: Floats  # per vote: the chance that it is right, judged by the other votes alone
    accuracy: Floats  # per annotator
    prevalence: Floats  # per answer


def one_coin(votes: VoteTable, anchors: Ints, iterations: int, trusted: Bools | None = None) -> OneCoin:
    """Annotators who are not `trusted` are judged, but have no say."""
    tally, size = votes.tally, max(votes.n_answers, 2)
    say = np.ones(len(votes)) if trusted is None else trusted[votes.annotator].astype(float)
    anchored = anchors[tally.item] != UNKNOWN
    is_anchor = anchors[tally.item] == tally.answer
    teaches = (votes.per_item(say)[votes.item] - say > 0) | anchored[tally.of_vote]
    lessons = votes.per_annotator(teaches)
    voices = votes.per_item(say)
    heard = sum_by(tally.of_vote, say, len(tally.item))
    posterior = heard / np.maximum(voices, 1)[tally.item]
    free = ~anchored & (voices[tally.item] > 0)
    rest, prevalence = np.zeros(votes.n_items), np.full(votes.n_answers, 1 / size)
    for _ in range(iterations):
        right = np.where(anchored, is_anchor, posterior)[tally.of_vote] * teaches
        crowd = (right @ say + PRIOR_VOTES * ASSUMED_ACCURACY) / (teaches @ say + PRIOR_VOTES)
        accuracy = (votes.per_annotator(right) + PRIOR_VOTES * crowd) / (lessons + PRIOR_VOTES)
        # An item's leftover belief goes to the answers that nobody gave it, by their prevalence.
        spare = rest * (voices > 0) * (anchors == UNKNOWN)
        unvoted = spare.sum() - sum_by(tally.answer, spare[tally.item], votes.n_answers)
        mass = sum_by(tally.answer, posterior * free, votes.n_answers) + prevalence * unvoted + 1
        prevalence = mass / mass.sum()
        odds = np.log(accuracy / (1 - accuracy) * (size - 1)).clip(min=0)
        weight = odds[votes.annotator] * say
        score = sum_by(tally.of_vote, weight, len(tally.item))
        peak = np.zeros(votes.n_items)
        np.maximum.at(peak, tally.item, score)
        belief = prevalence[tally.answer] * np.exp(score - peak[tally.item])
        others = (1 - sum_by(tally.item, prevalence[tally.answer], votes.n_items)).clip(min=0)
        total = sum_by(tally.item, belief, votes.n_items) + others * np.exp(-peak)
        posterior = belief / total[tally.item]
        rest = np.exp(-peak) / total
    own = posterior[tally.of_vote]
    without = own * np.exp(-weight)
    return OneCoin(posterior, without / (without + (1 - own).clip(min=1e-300)), accuracy, prevalence)
