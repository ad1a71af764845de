"""Runs in cleanlab's interpreter: each case's items, likeliest label error first, by each of its rankings."""

import json
import sys

import numpy as np
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores


def rankings(labels, probabilities):
    labels, probabilities = np.array(labels), np.array(probabilities)
    by_score = {
        method: np.argsort(get_label_quality_scores(labels, probabilities, method=method)).tolist()
        for method in ("self_confidence", "normalized_margin")
    }
    issues = find_label_issues(labels, probabilities, return_indices_ranked_by="self_confidence", n_jobs=1)
    return {**by_score, "find_label_issues": issues.tolist()}


print(json.dumps([rankings(*case) for case in json.load(sys.stdin)]))
