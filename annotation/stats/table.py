"""The one shape that every algorithm here takes: a row per vote, in integer arrays."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]

UNKNOWN = -1


@dataclass(frozen=True)
class Tally:
    """Each distinct (item, answer) that was voted for, sorted by item."""

    item: Ints
    answer: Ints
    count: Ints
    of_vote: Ints


@dataclass(frozen=True)
class VoteTable:
    """Items, annotators and answers are numbered from 0; one annotator votes once on an item.

    An answer is a label, or in a multilabel table a row of `sets` (answers x labels, 1 for a member).
    """

    item: Ints
    annotator: Ints
    answer: Ints
    n_items: int
    n_annotators: int
    n_answers: int
    sets: sparse.csr_array | None = None

    def __len__(self) -> int:
        return len(self.item)

    def where(self, keep: Bools | Ints) -> VoteTable:
        """Some of the votes, under the same numbering."""
        return replace(self, item=self.item[keep], annotator=self.annotator[keep], answer=self.answer[keep])

    def no_anchors(self) -> Ints:
        """Anchors hold each item's known answer, or UNKNOWN."""
        return np.full(self.n_items, UNKNOWN)

    @cached_property
    def members(self) -> sparse.csr_array:
        """Answers x labels, for either kind of table."""
        return sparse.eye_array(self.n_answers, format="csr") if self.sets is None else self.sets

    @cached_property
    def votes_per_item(self) -> Ints:
        return np.bincount(self.item, minlength=self.n_items)

    @cached_property
    def tally(self) -> Tally:
        keys, of_vote, count = np.unique(
            self.item * self.n_answers + self.answer, return_inverse=True, return_counts=True
        )
        item, answer = np.divmod(keys, max(self.n_answers, 1))
        return Tally(item, answer, count, of_vote)

    @cached_property
    def counts(self) -> sparse.csr_array:
        """Items x answers."""
        tally = self.tally
        return sparse.csr_array(
            (tally.count.astype(float), (tally.item, tally.answer)), shape=(self.n_items, self.n_answers)
        )

    @cached_property
    def ballots(self) -> sparse.csr_array:
        """Items x (annotator, answer)."""
        column = self.annotator * self.n_answers + self.answer
        return incidence(self.item, column, (self.n_items, self.n_annotators * self.n_answers))

    @cached_property
    def voters(self) -> sparse.csr_array:
        """Items x annotators."""
        return incidence(self.item, self.annotator, (self.n_items, self.n_annotators))

    def per_item(self, values: Floats | Bools) -> Floats:
        """Sum a value of each vote by item."""
        return sum_by(self.item, values, self.n_items)

    def per_annotator(self, values: Floats | Bools) -> Floats:
        """Sum a value of each vote by annotator."""
        return sum_by(self.annotator, values, self.n_annotators)

    def checkable(self, anchors: Ints) -> Bools:
        """The items that say something of their voters: a lone vote agrees with itself."""
        return (self.votes_per_item > 1) | (anchors != UNKNOWN)


def sum_by(group: Ints, values: NDArray, size: int) -> Floats:
    return np.bincount(group, values, size).astype(float, copy=False)


def incidence(rows: Ints, columns: Ints, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=shape)


def label_sets(sets: Sequence[Iterable[int]], n_labels: int) -> sparse.csr_array:
    """The `sets` of a multilabel table, from each answer's labels."""
    cells = np.array([(row, label) for row, labels in enumerate(sets) for label in labels], dtype=np.int64)
    rows, columns = cells.reshape(-1, 2).T
    return incidence(rows, columns, (len(sets), n_labels))


def pairs_within(group: Ints) -> tuple[Ints, Ints]:
    """Positions (i, j), i < j, of every two rows in one group. `group` is sorted."""
    position = np.arange(len(group))
    later = np.searchsorted(group, group, side="right") - position - 1
    first = np.repeat(position, later)
    return first, first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(later) - later, later)


def top_two(group: Ints, score: NDArray, size: int) -> tuple[Ints, Floats]:
    """Per group, the row with the highest score (UNKNOWN if it has none) and its lead over the next."""
    score = score.astype(float)
    best, second = np.zeros(size), np.zeros(size)
    np.maximum.at(best, group, score)
    row = np.full(size, UNKNOWN)
    leaders = np.flatnonzero(score == best[group])
    row[group[leaders]] = leaders
    score[row[row != UNKNOWN]] = 0
    np.maximum.at(second, group, score)
    return row, best - second
