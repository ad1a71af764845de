"""The default consensus: the mean of three models of the annotators, kept from overreaching.

It picks only what someone voted for, and leaves the head count only by a margin that the data can support.
"""

from dataclasses import replace

import numpy as np

from annotation.stats.calibration import USUAL_POWER, calibrate
from annotation.stats.dawid_skene import confusions, dawid_skene
from annotation.stats.ebcc import SUBTYPES, ebcc
from annotation.stats.equals import tied_answers, tied_ticks
from annotation.stats.independence import can_tell, errs_independently
from annotation.stats.majority import Consensus, from_tally, from_ticks, majority
from annotation.stats.multilabel import label_chances, ticks
from annotation.stats.one_coin import one_coin
from annotation.stats.table import UNKNOWN, Floats, Ints, VoteTable, sum_by, top_two

DISSENT = 0.15
FEW_LABELS = 12
DENSE_CELLS = 8_000_000
# Multiplications that each model may spend: effort shrinks with size.
BUDGET = 40_000_000
EBCC_BUDGET = 1_200_000_000


def consensus(votes: VoteTable, anchors: Ints | None = None) -> Consensus:
    """`anchors` are known answers. They show who is reliable, and calibrate the confidence."""
    anchors = votes.no_anchors() if anchors is None else anchors
    if not len(votes) or votes.members.shape[1] < 2:
        return majority(votes)
    if votes.sets is not None:
        return weigh_sets(votes, anchors)
    tally = votes.tally
    chance, independent = weigh(votes, anchors)
    row, margin = top_two(tally.item, chance, votes.n_items)
    head_count, lead = top_two(tally.item, tally.count, votes.n_items)
    clear = margin > needed_margin(votes, anchors)
    clear &= (lead > 0) | ~tied_answers(votes, anchors, row)
    row = np.where(clear | (lead == 0), row, head_count)
    if not independent:  # Dissent marks a hard item, even when it comes from the unreliable.
        chance += DISSENT * (tally.count / votes.votes_per_item[tally.item] - chance)
    power = 1 if independent else USUAL_POWER
    checked = row[(anchors != UNKNOWN) & (row != UNKNOWN)]
    chance = calibrate(chance, chance[checked], tally.answer[checked] == anchors[tally.item[checked]], power)
    return from_tally(votes, row, chance, clear | (lead > 0))


def weigh(votes: VoteTable, anchors: Ints) -> tuple[Floats, bool]:
    """The chance of each row of the tally, and whether the errors proved independent."""
    if not has_few_labels(votes):
        return one_coin(votes, anchors, iterations(votes)).posterior, False
    if can_tell(votes):
        posterior = dawid_skene(votes, anchors, 3 * iterations(votes), hedged=False)
        if errs_independently(
            votes, posterior.mean(axis=0), confusions(votes, posterior, anchors, hedged=False)
        ):
            return posterior[votes.tally.item, votes.tally.answer], True
    return blend(votes, anchors), False


def weigh_sets(votes: VoteTable, anchors: Ints) -> Consensus:
    pairs = ticks(votes, anchors)
    chance = label_chances(votes, anchors, pairs, iterations(votes))
    unanimous = (pairs.share == 0) | (pairs.share == 1)
    clear = (np.abs(2 * chance - 1) > needed_margin(votes, anchors)) & ~unanimous
    clear &= ~tied_ticks(votes, anchors, pairs)
    holds = np.where(clear, chance, pairs.share) > 0.5
    result = from_ticks(
        votes, pairs, holds, np.where(holds, chance, 1 - chance), ~clear & (pairs.share == 0.5)
    )
    checked = (anchors != UNKNOWN) & result.decided
    right = sum_by(pairs.item, holds != pairs.known, votes.n_items) == 0
    return replace(
        result, confidence=calibrate(result.confidence, result.confidence[checked], right[checked])
    )


def blend(votes: VoteTable, anchors: Ints) -> Floats:
    rounds, voted = iterations(votes), (votes.tally.item, votes.tally.answer)
    posteriors = [dawid_skene(votes, anchors, rounds)[voted], one_coin(votes, anchors, rounds).posterior]
    # The digamma of a confusion cell costs about as much as twenty multiplications.
    cost = (len(votes) + 5 * votes.n_items + 20 * votes.n_annotators * votes.n_answers) * votes.n_answers
    affordable = EBCC_BUDGET // (cost * SUBTYPES)
    if affordable >= 30:
        posteriors.append(ebcc(votes, anchors, min(affordable, 200))[voted])
    return np.mean(posteriors, axis=0)


def has_few_labels(votes: VoteTable) -> bool:
    """Whether a confusion matrix per annotator can be learnt and held."""
    cells = (votes.n_items + votes.n_annotators * votes.n_answers) * votes.n_answers
    return votes.sets is None and 2 <= votes.n_answers <= FEW_LABELS and cells <= DENSE_CELLS


def iterations(votes: VoteTable) -> int:
    return int(np.clip(BUDGET // (len(votes) * min(votes.n_answers, FEW_LABELS) + 1), 6, 50))


def needed_margin(votes: VoteTable, anchors: Ints) -> float:
    """How far ahead an answer must be to break a tie or beat the majority. It falls as evidence grows."""
    # Between two people, only known answers can tell who is right.
    among_three = len(np.unique(votes.annotator)) >= 3
    lessons = votes.checkable(anchors) if among_three else (anchors != UNKNOWN) & (votes.votes_per_item > 0)
    return max(15 / (np.count_nonzero(lessons) + 10), 1e-6)


def reliabilities(votes: VoteTable, anchors: Ints) -> tuple[list[float], list[float]]:
    """Each answer's prevalence and each annotator's accuracy, as `in_doubt` takes them."""
    model = one_coin(votes, anchors, min(iterations(votes), 10))
    return model.prevalence.tolist(), model.accuracy.tolist()
