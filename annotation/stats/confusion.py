"""The label pairs that people mix up, and the items on which they do."""

from dataclasses import dataclass

import numpy as np

from annotation.stats.table import Ints, VoteTable, pairs_within


@dataclass(frozen=True)
class ConfusedPair:
    first: int
    second: int
    items: Ints  # the most evenly split first


def confused_pairs(votes: VoteTable, limit: int) -> list[ConfusedPair]:
    """The commonest first. With label sets, a mix-up is one label ticked in place of another."""
    tally, size = votes.tally, votes.members.shape[1]
    one, another = pairs_within(tally.item)
    clash, first, second = swaps(votes, tally.answer[one], tally.answer[another])
    item = tally.item[one][clash]
    evenness = (tally.count[one] * tally.count[another])[clash] / votes.votes_per_item[item] ** 2
    pair = np.minimum(first, second) * size + np.maximum(first, second)
    _, once = np.unique(pair * votes.n_items + item, return_index=True)
    pair, item, evenness = pair[once], item[once], evenness[once]
    keys, starts, counts = np.unique(pair, return_index=True, return_counts=True)
    found = []
    for index in np.argsort(-counts, kind="stable")[:limit]:
        rows = slice(starts[index], starts[index] + counts[index])
        order = np.argsort(-evenness[rows], kind="stable")
        found.append(ConfusedPair(int(keys[index] // size), int(keys[index] % size), item[rows][order]))
    return found


def swaps(votes: VoteTable, answers: Ints, others: Ints) -> tuple[Ints, Ints, Ints]:
    """(position, label only in the answer, label only in the other), for every such two labels."""
    if votes.sets is None:
        differ = np.flatnonzero(answers != others)
        return differ, answers[differ], others[differ]
    difference = (votes.sets[answers] - votes.sets[others]).tocoo()
    one, another = pairs_within(difference.row)
    opposed = difference.data[one] * difference.data[another] < 0
    one, another = one[opposed], another[opposed]
    mine = difference.data[one] > 0
    label = difference.col.astype(np.int64)
    return difference.row[one], label[np.where(mine, one, another)], label[np.where(mine, another, one)]
