"""Add trolls to real crowds, flag them, and see what excluding the flagged restores.

python -m benchmarks.consensus_trolls DATA/crowd

"Caught" counts trolls with 20 votes or more; "good" are the real annotators who are at least 70% right.
"""

import argparse
from pathlib import Path

import numpy as np

from annotation.stats.consensus import consensus
from annotation.stats.table import UNKNOWN, Ints, VoteTable
from annotation.stats.trolls import find_trolls
from benchmarks.consensus_sets import REPLAYED, CrowdSet, read_set

KINDS = ("random", "constant", "colluding wrong", "colluding at random")
TROLL_SHARE = 0.3
GOLD = 15


def add_trolls(crowd: CrowdSet, kinds: tuple[str, ...], rng: np.random.Generator) -> VoteTable:
    """Trolls cast 30% of all votes. Each works as much as a real annotator drawn at random."""
    votes, size = crowd.votes, crowd.votes.n_answers
    workloads, loads = np.bincount(votes.annotator), []
    wanted = round(len(votes) * TROLL_SHARE / (1 - TROLL_SHARE))
    while sum(loads) < wanted:
        loads.append(min(rng.choice(workloads), wanted - sum(loads)))
    wrong, agreed = (
        (crowd.truth + rng.integers(1, size, votes.n_items)) % size,
        rng.integers(size, size=votes.n_items),
    )
    parts = [(votes.item, votes.annotator, votes.answer)]
    for troll, load in enumerate(loads):
        items = rng.choice(votes.n_items, load, replace=False)
        answers = {
            "random": rng.integers(size, size=load),
            "constant": np.full(load, rng.integers(size)),
            "colluding wrong": wrong[items],
            "colluding at random": agreed[items],
        }[kinds[troll % len(kinds)]]
        parts.append((items, np.full(load, votes.n_annotators + troll), answers))
    return VoteTable(*np.hstack(parts), votes.n_items, votes.n_annotators + len(loads), size)


def add_gold(votes: VoteTable, truth: Ints, rng: np.random.Generator) -> tuple[VoteTable, Ints]:
    """Everyone answers 15 new gold items, balanced by label, as accurately as they answered the rest."""
    people, size = votes.n_annotators, votes.n_answers
    known = truth[votes.item] != UNKNOWN
    accuracy = votes.per_annotator(votes.answer == truth[votes.item]) / np.maximum(
        votes.per_annotator(known), 1
    )
    person, gold = np.divmod(np.arange(people * GOLD), GOLD)
    wrong = (gold + rng.integers(1, size, len(gold))) % size
    answer = np.where(rng.random(len(gold)) < accuracy[person], gold % size, wrong)
    rows = np.hstack([(votes.item, votes.annotator, votes.answer), (votes.n_items + gold, person, answer)])
    anchors = np.concatenate([votes.no_anchors(), np.arange(GOLD) % size])
    return VoteTable(*rows, votes.n_items + GOLD, people, size), anchors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    print("set  trolls                 caught  good flagged  troll-free  with trolls  after excluding")
    for name in REPLAYED:
        crowd = read_set(options.data / name)
        clean = crowd.accuracy(consensus(crowd.votes))
        right = crowd.votes.per_annotator(crowd.votes.answer == crowd.truth[crowd.votes.item])
        good = np.flatnonzero(right >= 0.7 * np.bincount(crowd.votes.annotator))
        for kinds in (*((kind,) for kind in KINDS), KINDS):
            votes, anchors = add_gold(add_trolls(crowd, kinds, rng), crowd.truth, rng)
            flagged = find_trolls(votes, anchors).flagged
            busy = np.bincount(votes.annotator) - GOLD >= 20
            troll = np.arange(votes.n_annotators) >= crowd.votes.n_annotators
            before = crowd.accuracy(consensus(votes, anchors))
            after = crowd.accuracy(consensus(votes.where(~flagged[votes.annotator]), anchors))
            print(
                f"{name:4} {kinds[0] if len(kinds) == 1 else 'mixed':20} {flagged[busy & troll].sum():4}/"
                f"{(busy & troll).sum():<4} {flagged[good].mean():11.0%}"
                f" {clean:11.1f} {before:12.1f} {after:16.1f}"
            )


if __name__ == "__main__":
    main()
