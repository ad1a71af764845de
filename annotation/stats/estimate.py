"""A figure with its sample size and 95% interval, or the reason why there is none."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from annotation.stats.table import Floats, VoteTable

Z = 1.96
ONE_LABEL = "Every compared vote gives the same answer, so agreement cannot be told from chance."


@dataclass(frozen=True)
class Estimate:
    value: float | None = None
    low: float | None = None
    high: float | None = None
    n: int = 0
    reason: str = ""


def obstacle(votes: VoteTable) -> Estimate | None:
    """Why these votes cannot be compared at all, if so."""
    if not len(votes):
        return Estimate(reason="There are no votes to compare yet.")
    if votes.annotator.min() == votes.annotator.max():
        return Estimate(reason="Only one annotator has voted. Agreement needs two people on the same items.")
    if votes.votes_per_item.max() < 2:
        return Estimate(reason="No item has two votes yet. Agreement needs an overlap of 2 or more.")
    return None


def wilson(share: float, n: float) -> tuple[float, float]:
    centre = share + Z**2 / (2 * n)
    half = Z * sqrt(max(share * (1 - share), 0) / n + Z**2 / (4 * n**2))
    return max((centre - half) / (1 + Z**2 / n), 0), min((centre + half) / (1 + Z**2 / n), 1)


def proportion(hits: float, n: int, reason: str) -> Estimate:
    return Estimate(hits / n, *wilson(hits / n, n), n) if n else Estimate(reason=reason)


def chance_corrected(observed: float, expected: float, variance: float, n: int) -> Estimate:
    """1 - observed / expected, for disagreements between 0 and 1. `variance` is that of their ratio.

    The interval is Wilson's on the observed disagreement, at the sample size that has this variance.
    Unlike a normal or bootstrap interval, it keeps its width when a few items happen to agree perfectly.
    """
    if expected < 1e-12:
        return Estimate(n=n, reason=ONE_LABEL)
    spread = observed * (1 - observed)
    size = spread / (variance * expected**2) if n > 1 and min(spread, variance) > 1e-15 else n
    low, high = wilson(observed, size)
    value = 1 - observed / expected
    return Estimate(
        float(value), float(min(max(1 - high / expected, -1), value)), float(1 - low / expected), n
    )


def variance_of_sum(influence: Floats, repeats: Floats | None = None) -> float:
    """From each item's first-order effect on a statistic."""
    repeats = np.ones(len(influence)) if repeats is None else repeats
    n = repeats.sum()
    return float(repeats @ (influence - repeats @ influence / n) ** 2 * n / max(n - 1, 1))
