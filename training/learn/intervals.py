"""A reported score: a value with its sample size and 95% interval, or the reason why there is none."""

from typing import Any

import numpy as np

Score = dict[str, Any]
Z = 1.96


def unknown(why: str) -> Score:
    return {"value": None, "low": None, "high": None, "n": 0, "why": why}


def wilson(value: float, size: float) -> tuple[float, float]:
    centre = value + Z**2 / (2 * size)
    margin = Z * (value * (1 - value) / size + Z**2 / (4 * size**2)) ** 0.5
    return max(0.0, (centre - margin) / (1 + Z**2 / size)), min(1.0, (centre + margin) / (1 + Z**2 / size))


def score(value: float, size: int, resampled: np.ndarray | None = None) -> Score:
    """The bootstrap interval, widened to Wilson's: resampling ten right answers would claim certainty."""
    value = min(float(value), 1.0)
    low, high = wilson(value, size)
    if resampled is not None:
        lowest, highest = np.quantile(resampled, [0.025, 0.975]).clip(0, 1).tolist()
        low, high = min(low, lowest), max(high, highest)
    return {"value": value, "low": min(low, value), "high": max(high, value), "n": int(size)}


def share(hits: np.ndarray, why: str) -> Score:
    return score(hits.mean(), len(hits)) if len(hits) else unknown(why)


def resampled_sums(values: np.ndarray, groups: np.ndarray, resamples: int = 500) -> np.ndarray:
    """The columns' sums, and below them the same for each resample of whole groups.

    This is Rubin's Bayesian bootstrap: groups get random weights, so no rare label drops out of a resample.
    """
    generator = np.random.default_rng(0)
    order = np.argsort(groups, kind="stable")
    starts = np.unique(groups[order], return_index=True)[1]
    by_group = np.add.reduceat(values[order], starts, dtype=np.float32)
    sums = np.zeros((1 + resamples, values.shape[1]))
    sums[0] = values.sum(axis=0)
    for start in range(0, len(by_group), 4096):
        chunk = by_group[start : start + 4096]
        sums[1:] += generator.standard_exponential((resamples, len(chunk)), np.float32) @ chunk
    return sums
