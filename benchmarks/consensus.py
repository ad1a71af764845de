"""The default consensus beside majority and crowd-kit: on the public sets, then on a million votes.

python -m benchmarks.consensus DATA/crowd --crowd-kit PEER_PYTHON
"""

import argparse
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from annotation.stats.consensus import consensus
from annotation.stats.table import UNKNOWN, VoteTable
from benchmarks.consensus_sets import CrowdSet, read_set, simulate


def crowd_kit(python: str, crowds: list[CrowdSet]) -> list[tuple[float, float]]:
    """Accuracy and seconds for each crowd."""
    with tempfile.TemporaryDirectory() as folder:
        files = [(f"{folder}/votes{n}.npy", f"{folder}/labels{n}.npy") for n in range(len(crowds))]
        for crowd, (source, _) in zip(crowds, files, strict=True):
            np.save(source, [crowd.votes.item, crowd.votes.annotator, crowd.votes.answer])
        # -P keeps this folder, whose modules may share names with the peer's, off its path.
        command = [python, "-P", str(Path(__file__).with_name("consensus_crowdkit.py")), *np.ravel(files)]
        seconds = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.split()
        return [
            (100 * np.mean((np.load(target) == crowd.truth)[crowd.truth != UNKNOWN]), float(took))
            for crowd, (_, target), took in zip(crowds, files, seconds, strict=True)
        ]


def measure(crowd: CrowdSet) -> tuple[float, ...]:
    """Majority's accuracy, then our accuracy, calibration error and seconds."""
    votes = crowd.votes
    started = time.perf_counter()
    result = consensus(VoteTable(votes.item, votes.annotator, votes.answer, *shape(votes)))
    seconds = time.perf_counter() - started
    known = crowd.truth != UNKNOWN
    confidence, right = result.confidence[known], (result.label == crowd.truth)[known]
    error = np.abs(np.bincount((confidence * 10).astype(int), confidence - right)).sum() / len(right)
    return crowd.majority_accuracy(votes), crowd.accuracy(result), 100 * error, seconds


def shape(votes: VoteTable) -> tuple[int, int, int]:
    return votes.n_items, votes.n_annotators, votes.n_answers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--crowd-kit", required=True, metavar="PYTHON")
    options = parser.parse_args()
    public = {path.parent.name: read_set(path.parent) for path in sorted(options.data.glob("*/votes.csv"))}
    large = {f"1M votes, {labels} labels": simulate(200_000, 1000, labels, 5) for labels in (2, 5, 10)}
    crowds = public | large
    rows = {name: measure(crowd) for name, crowd in crowds.items()}
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    for name, theirs in zip(crowds, crowd_kit(options.crowd_kit, list(crowds.values())), strict=True):
        rows[name] += theirs
    rows["mean of public sets"] = tuple(np.mean([rows[name] for name in public], axis=0))
    print(f"{'':20} majority    ours  calibration error  seconds  crowd-kit  seconds")
    for name, row in rows.items():
        print("{:20} {:8.2f} {:7.2f} {:18.1f} {:8.2f} {:10.2f} {:8.2f}".format(name, *row))
    print(f"worst loss to majority: {max(rows[name][0] - rows[name][1] for name in public):.2f}")
    print(f"our peak memory, all data included: {peak:.0f} MB")


if __name__ == "__main__":
    main()
