"""Replay real votes in random order, asking for the next only while the item is in doubt.

python -m benchmarks.consensus_adaptive DATA/crowd

Nothing is known at the start: reliabilities are relearnt from the votes taken so far, 20 times in all.
"""

import argparse
from pathlib import Path

import numpy as np

from annotation.stats.adaptive import MOST_VOTES, SPOT_CHECKS, in_doubt
from annotation.stats.consensus import consensus, reliabilities
from annotation.stats.table import VoteTable
from benchmarks.consensus_sets import REPLAYED, CrowdSet, read_set


def replay(votes: VoteTable, queues: list[np.ndarray], rng: np.random.Generator) -> VoteTable:
    taken = np.zeros(len(votes), dtype=bool)
    for batch in np.array_split(rng.permutation(votes.n_items), 20):
        shares, accuracy = reliabilities(votes.where(taken), votes.no_anchors())
        prevalence = dict(enumerate(shares))
        for item in batch.tolist():
            cast, planned = [], 2 if rng.random() < SPOT_CHECKS else 1
            for row in queues[item][:MOST_VOTES]:
                taken[row] = True
                cast.append((int(votes.answer[row]), accuracy[votes.annotator[row]]))
                if len(cast) >= planned and not in_doubt(cast, prevalence, votes.n_answers):
                    break
    return votes.where(taken)


def compare(crowd: CrowdSet, rng: np.random.Generator) -> tuple[float, ...]:
    """Accuracy and votes per item of a majority of five, then of adaptive overlap, in one order of votes."""
    votes = crowd.votes
    order = np.lexsort((rng.random(len(votes)), votes.item))
    queues = np.split(order, np.cumsum(votes.votes_per_item)[:-1])
    five, asked = votes.where(np.concatenate([queue[:5] for queue in queues])), replay(votes, queues, rng)
    return (
        crowd.majority_accuracy(five),
        len(five) / votes.n_items,
        crowd.accuracy(consensus(asked)),
        len(asked) / votes.n_items,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--replays", type=int, default=10)
    options = parser.parse_args()
    rng, rows = np.random.default_rng(0), {}
    for name in REPLAYED:
        crowd = read_set(options.data / name)
        rows[name] = np.mean([compare(crowd, rng) for _ in range(options.replays)], axis=0)
    rows["mean"] = np.mean(list(rows.values()), axis=0)
    print("set   majority of 5  votes/item  adaptive  votes/item")
    for name, row in rows.items():
        print("{:5} {:13.1f} {:11.2f} {:9.1f} {:11.2f}".format(name, *row))


if __name__ == "__main__":
    main()
