"""crowd-kit's side of the consensus benchmarks. It runs in an interpreter that has crowd-kit:

PEER_PYTHON benchmarks/consensus_crowdkit.py VOTES.npy LABELS.npy [VOTES.npy LABELS.npy ...]

It writes Dawid-Skene's label for each item, and prints the seconds that each fit took.
"""

import sys
import time

import numpy as np
import pandas as pd
from crowdkit.aggregation import DawidSkene

if __name__ == "__main__":
    for source, target in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
        votes = pd.DataFrame(np.load(source).T, columns=["task", "worker", "label"])
        started = time.perf_counter()
        labels = DawidSkene().fit_predict(votes)
        print(time.perf_counter() - started)
        np.save(target, labels.reindex(range(votes["task"].max() + 1), fill_value=-1).to_numpy(dtype=int))
