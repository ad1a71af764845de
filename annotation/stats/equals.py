"""Ties between equals. A model always leans one way, if only by noise or towards the commoner label.

So a tie stands if its sides have the same record, or if long records show nobody to be better than anyone.
"""

import numpy as np
from scipy import sparse
from scipy.special import chdtrc

from annotation.stats.multilabel import Ticks
from annotation.stats.table import UNKNOWN, Bools, Floats, Ints, VoteTable, sum_by

BY_CHANCE = 0.05
LONG_RECORD = 30
SAME = 1e-9


def tied_answers(votes: VoteTable, anchors: Ints, row: Ints) -> Bools:
    """Per item, whether the answer in its `row` of the tally has a rival with as many and as good voters."""
    tally, weight = votes.tally, backing(votes, anchors)
    chosen = row[tally.item]
    level = (tally.count == tally.count[chosen]) & (np.abs(weight - weight[chosen]) < SAME)
    return sum_by(tally.item, level, votes.n_items) > 1


def tied_ticks(votes: VoteTable, anchors: Ints, pairs: Ticks) -> Bools:
    """Per pair, whether those who ticked the label and those who did not are as many, and as good."""
    tally, weight = votes.tally, backing(votes, anchors)
    by_answer = sparse.csr_array((weight, (tally.item, tally.answer)), shape=votes.counts.shape)
    even = np.flatnonzero(pairs.share == 0.5)
    tied = np.zeros(len(pairs.item), dtype=bool)
    if len(even):
        item = pairs.item[even]
        ticked = (by_answer @ votes.members)[item, pairs.label[even]]
        tied[even] = np.abs(2 * ticked - by_answer.sum(axis=1)[item]) < SAME
    return tied


def backing(votes: VoteTable, anchors: Ints) -> Floats:
    """Per row of the tally, the summed records of its voters: zero if nobody is known to be better."""
    known, others = anchors[votes.item], votes.votes_per_item[votes.item] - 1
    matching = (votes.tally.count[votes.tally.of_vote] - 1) / np.maximum(others, 1)
    (by_votes, differ), (by_known, differ_on_known) = (
        standing_out(votes.annotator[counts], score[counts].astype(float), votes.n_annotators)
        for score, counts in ((matching, others > 0), (votes.answer == known, known != UNKNOWN))
    )
    lengths = votes.per_annotator(others > 0)
    alike = (
        not (differ or differ_on_known) and lengths.any() and np.median(lengths[lengths > 0]) >= LONG_RECORD
    )
    record = (by_votes + by_known) * (not alike)
    return sum_by(votes.tally.of_vote, record[votes.annotator], len(votes.tally.item))


def standing_out(annotator: Ints, score: Floats, people: int) -> tuple[Floats, bool]:
    """How far each annotator's scores are above the crowd's, and whether that is more than chance."""
    count = np.bincount(annotator, minlength=people)
    if np.count_nonzero(count) < 2 or not np.ptp(score):
        return np.zeros(people), False
    lead = sum_by(annotator, score - score.mean(), people) / np.sqrt(np.maximum(count, 1) * score.var())
    return lead, bool(chdtrc(np.count_nonzero(count) - 1, lead @ lead) < BY_CHANCE)
