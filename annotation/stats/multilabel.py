"""Dawid-Skene for label sets: each annotator has a hit rate and a false-alarm rate for each label.

Only the (item, label) pairs that someone ticked are in question; all others count as true negatives.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from annotation.stats.adaptive import ASSUMED_ACCURACY
from annotation.stats.dawid_skene import CROWD_WEIGHT, VOTE_SHARE
from annotation.stats.table import UNKNOWN, Bools, Floats, Ints, VoteTable, sum_by

# Beyond this many items the vote shares' part fades, or labels that people tend to overlook would stay lost.
FEW_ITEMS = 80


@dataclass(frozen=True)
class Ticks:
    """The (item, label) pairs that were voted for or are known to hold, sorted by item."""

    item: Ints
    label: Ints
    share: Floats  # of the item's votes
    known: Bools  # the item's anchor has the label


def ticks(votes: VoteTable, anchors: Ints) -> Ticks:
    anchored = np.flatnonzero(anchors != UNKNOWN)
    size = votes.members.shape[1]
    given, held = (votes.counts @ votes.members).tocoo(), votes.members[anchors[anchored]].tocoo()
    given_keys, held_keys = (
        given.row.astype(np.int64) * size + given.col,
        anchored[held.row] * size + held.col,
    )
    keys = np.union1d(given_keys, held_keys)
    item, label = np.divmod(keys, size)
    yeses = sum_by(np.searchsorted(keys, given_keys), given.data, len(keys))
    return Ticks(item, label, yeses / np.maximum(votes.votes_per_item[item], 1), np.isin(keys, held_keys))


def label_chances(votes: VoteTable, anchors: Ints, pairs: Ticks, iterations: int) -> Floats:
    """For each pair, the chance that the label holds."""
    size = votes.members.shape[1]
    shape = (votes.n_annotators, size)
    # One row for each voter on each pair.
    ballots = votes.ballots[pairs.item].tocoo()
    pair, (annotator, answer) = ballots.row, np.divmod(ballots.col.astype(np.int64), votes.n_answers)
    label = pairs.label[pair]
    members = votes.members.tocoo()
    yes = np.isin(answer * size + label, members.row.astype(np.int64) * size + members.col)
    cell = annotator * size + label
    checkable = votes.checkable(anchors)
    teaches = checkable[pairs.item][pair]
    seen = votes.per_annotator(checkable[votes.item])[:, None]
    yeses = sum_by(cell, yes & teaches, shape[0] * size).reshape(shape)
    n_voted = np.count_nonzero(votes.votes_per_item)
    anchored = anchors[pairs.item] != UNKNOWN
    ticked = (sum_by(pairs.label, pairs.share, size) + 1) / (n_voted + 2)
    assumed_alarms = (1 - ASSUMED_ACCURACY) * np.minimum(ticked / (1 - ticked), 1)
    hedge = VOTE_SHARE * FEW_ITEMS / max(int(checkable.sum()), FEW_ITEMS)
    chance = pairs.share
    for _ in range(iterations):
        truth = np.where(anchored, pairs.known, (1 - hedge) * chance + hedge * pairs.share)
        weight = truth[pair] * teaches
        positives = sum_by(cell, weight, shape[0] * size).reshape(shape)
        hits = sum_by(cell, weight * yes, shape[0] * size).reshape(shape)
        hit = rates(hits, positives, ASSUMED_ACCURACY)
        alarm = rates(yeses - hits, seen - positives, assumed_alarms)
        evidence = np.where(
            yes, np.log(hit / alarm).ravel()[cell], np.log((1 - hit) / (1 - alarm)).ravel()[cell]
        )
        prevalence = (sum_by(pairs.label, truth * (votes.votes_per_item[pairs.item] > 0), size) + 1) / (
            n_voted + 2
        )
        chance = expit(logit(prevalence)[pairs.label] + sum_by(pair, evidence, len(pairs.item)))
    return chance


def rates(events: Floats, trials: Floats, assumed: float | Floats) -> Floats:
    """Annotators x labels, drawn towards the label's rate shifted by how the annotator does on all labels."""
    crowd = (events.sum(axis=0) + CROWD_WEIGHT * assumed) / (trials.sum(axis=0) + CROWD_WEIGHT)
    expected = trials @ crowd
    odds = (events.sum(axis=1) + CROWD_WEIGHT) / (expected + CROWD_WEIGHT)
    odds *= (trials.sum(axis=1) - expected + CROWD_WEIGHT) / ((trials - events).sum(axis=1) + CROWD_WEIGHT)
    prior = expit(logit(crowd) + np.log(odds)[:, None])
    weight = CROWD_WEIGHT / np.minimum(prior, 1 - prior)
    return ((events + weight * prior) / (trials + weight)).clip(1e-9, 1 - 1e-9)
