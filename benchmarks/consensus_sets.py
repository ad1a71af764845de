"""Reading the public crowd sets, and scoring a consensus against their true labels."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from annotation.stats.majority import Consensus
from annotation.stats.table import UNKNOWN, Ints, VoteTable

REPLAYED = ("sp", "rte", "dog", "web")


@dataclass(frozen=True)
class CrowdSet:
    votes: VoteTable
    truth: Ints

    def accuracy(self, result: Consensus) -> float:
        """In percent. An item left without a label counts as wrong."""
        known = np.flatnonzero(self.truth != UNKNOWN)
        return 100 * float(np.mean(result.label[known] == self.truth[known]))

    def majority_accuracy(self, votes: VoteTable) -> float:
        """In percent, with a tie scored as a fair draw among the leaders."""
        known = np.flatnonzero(self.truth != UNKNOWN)
        counts = votes.counts.toarray()[known]
        leaders = counts == counts.max(axis=1, keepdims=True)
        return 100 * float(np.mean(leaders[np.arange(len(known)), self.truth[known]] / leaders.sum(axis=1)))


def read_set(folder: Path) -> CrowdSet:
    rows = pd.read_csv(folder / "votes.csv", dtype=str).drop_duplicates(["item", "annotator"], keep="last")
    known = pd.read_csv(folder / "truth.csv", dtype=str).set_index("item")["label"]
    (item, items), (annotator, annotators), (answer, labels) = (
        pd.factorize(rows[column]) for column in ("item", "annotator", "label")
    )
    votes = VoteTable(item, annotator, answer, len(items), len(annotators), len(labels))
    return CrowdSet(votes, labels.get_indexer(known.reindex(items)))


def simulate(items: int, annotators: int, labels: int, overlap: int, seed: int = 0) -> CrowdSet:
    """Each annotator has an accuracy of their own on each label, and errors that lean their own way."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(labels, items, p=rng.dirichlet(np.full(labels, 5)))
    item = np.repeat(np.arange(items), overlap)
    steps = rng.integers(1, annotators // overlap + 1, (items, overlap))
    annotator = (rng.integers(annotators, size=(items, 1)) + steps.cumsum(axis=1)).ravel() % annotators
    accuracy = rng.uniform(0.5, 0.95, (annotators, 1)) + rng.normal(0, 0.08, (annotators, labels))
    slip = np.where(rng.random(len(item)) < 0.5, annotator, rng.integers(labels - 1, size=len(item)))
    right = rng.random(len(item)) < accuracy[annotator, truth[item]]
    answer = np.where(right, truth[item], (truth[item] + 1 + slip % (labels - 1)) % labels)
    return CrowdSet(VoteTable(item, annotator, answer, items, annotators, labels), truth)
