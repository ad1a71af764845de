"""With 10% of labels flipped: the precision of our top suspects and of cleanlab's, on the same probabilities.

python -m benchmarks.training_label_errors DATA/text --cleanlab PEER_PYTHON
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.training_sets import SINGLE_LABEL, as_dataset, ask_peer, column, read_rows
from training.learn.fitting import Problem, cross_validate
from training.learn.settings import Settings
from training.learn.suspects import suspects


def with_flips(folder):
    """Out-of-fold predictions from the noisy labels, and which of those labels were flipped."""
    rows, generator = read_rows(folder / "train.csv"), np.random.default_rng(1)
    names, labels = np.unique(column(rows, "label"), return_inverse=True)
    flipped = generator.random(len(rows)) < 0.1
    noisy = (labels + flipped * generator.integers(1, len(names), len(rows))) % len(names)
    problem = Problem(as_dataset(column(rows, "text"), noisy), Settings("keywords"))
    predictions = cross_validate(problem, "keywords", problem.sides[0]).predictions
    return predictions, flipped


def precisions(predictions, flipped, theirs):
    ours = column(suspects(predictions, limit=len(predictions)), "item")
    theirs = {method: predictions.item_ids[order] for method, order in theirs.items()}
    issues = theirs.pop("find_label_issues")
    count = flipped[predictions.item_ids].sum()
    # Dividing by the count asked for makes a list that is too short lose.
    return {
        "top k, k = flips: ours": flipped[ours[:count]].sum() / count,
        **{f"cleanlab {method}": flipped[order[:count]].mean() for method, order in theirs.items()},
        "top k, k = cleanlab's issues: ours": flipped[ours[: len(issues)]].sum() / len(issues),
        "cleanlab find_label_issues": flipped[issues].mean(),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cleanlab", required=True, metavar="PYTHON")
    options = parser.parse_args()
    cases = [with_flips(options.data / name) for name in SINGLE_LABEL]
    question = [(each.truth.argmax(axis=1).tolist(), each.probabilities.tolist()) for each, _ in cases]
    answers = ask_peer(options.cleanlab, "training_cleanlab.py", question)
    table = pd.DataFrame(
        [precisions(*case, theirs) for case, theirs in zip(cases, answers, strict=True)], SINGLE_LABEL
    ).T
    print((100 * table.assign(mean=table.mean(axis=1))).round(1).to_string())


if __name__ == "__main__":
    main()
