"""Plain majority, and the shape in which every consensus answers."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from annotation.stats.multilabel import Ticks, ticks
from annotation.stats.table import UNKNOWN, Bools, Floats, VoteTable, incidence, sum_by, top_two


@dataclass(frozen=True)
class Consensus:
    """One entry per item, from the votes alone: callers put known answers over it."""

    labels: sparse.csr_array  # items x labels; an empty row where nothing is decided
    decided: Bools  # false without votes, and for a tie that nothing breaks
    confidence: Floats
    split: Bools  # a head count gives a tie
    overruled: Bools  # a head count gives another answer

    @property
    def label(self) -> np.ndarray:
        """Each item's label in a single-label table, or UNKNOWN."""
        label = np.full(len(self.decided), UNKNOWN)
        label[self.decided] = self.labels.indices
        return label


def majority(votes: VoteTable) -> Consensus:
    """The confidence is the winner's share of the votes."""
    if votes.sets is not None:
        pairs = ticks(votes, votes.no_anchors())
        sureness = np.maximum(pairs.share, 1 - pairs.share)
        return from_ticks(votes, pairs, pairs.share > 0.5, sureness, pairs.share == 0.5)
    tally = votes.tally
    row, lead = top_two(tally.item, tally.count, votes.n_items)
    return from_tally(votes, row, tally.count / votes.votes_per_item[tally.item], lead > 0)


def from_tally(votes: VoteTable, row: np.ndarray, chance: Floats, decided: Bools) -> Consensus:
    """Each item takes the answer in its `row` of the tally."""
    tally = votes.tally
    head_count, lead = top_two(tally.item, tally.count, votes.n_items)
    voted = row != UNKNOWN
    confidence, overruled = np.zeros(votes.n_items), np.zeros(votes.n_items, dtype=bool)
    confidence[voted] = chance[row[voted]]
    overruled[decided] = tally.count[row[decided]] < tally.count[head_count[decided]]
    labels = incidence(np.flatnonzero(decided), tally.answer[row[decided]], (votes.n_items, votes.n_answers))
    return Consensus(labels, decided, confidence, voted & (lead == 0), overruled)


def from_ticks(votes: VoteTable, pairs: Ticks, holds: Bools, sureness: Floats, tied: Bools) -> Consensus:
    """An item is as sure as all its labels together, and undecided if one of them is tied."""

    def on_any(flags: Bools) -> Bools:
        return sum_by(pairs.item, flags, votes.n_items) > 0

    voted = votes.votes_per_item > 0
    decided = voted & ~on_any(tied)
    keep = holds & decided[pairs.item]
    labels = incidence(pairs.item[keep], pairs.label[keep], (votes.n_items, votes.members.shape[1]))
    confidence = np.exp(sum_by(pairs.item, np.log(sureness.clip(min=1e-9)), votes.n_items)) * voted
    overruled = on_any((holds != (pairs.share > 0.5)) & (pairs.share != 0.5)) & decided
    return Consensus(labels, decided, confidence, on_any(pairs.share == 0.5), overruled)
