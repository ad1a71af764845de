"""Which items to label next: those that the model doubts, spread over different kinds of text."""

from collections.abc import Sequence

import numpy as np

DIMENSIONS = 128
POOL_FACTOR = 15
CLUSTERING_STEPS = 8


def text_vectors(texts: Sequence[str]) -> np.ndarray:
    """Unit vectors from keywords alone, for when there are no embeddings: a random projection of TF-IDF."""
    from training.learn.counts import KeywordWeights, count_keywords

    counts = count_keywords(texts)
    weighted = KeywordWeights(counts.first_gram, max_features=50_000).fit_transform(counts.matrix)
    vectors = weighted @ np.random.default_rng(0).standard_normal((weighted.shape[1], DIMENSIONS), np.float32)
    return _unit(vectors)


def doubt(probabilities: np.ndarray, multilabel: bool) -> np.ndarray:
    """One minus the margin between the two likeliest answers."""
    if multilabel or probabilities.shape[1] < 2:
        return 1 - np.abs(2 * probabilities - 1).min(axis=1)
    second, best = np.partition(probabilities, -2, axis=1)[:, -2:].T
    return 1 - (best - second)


def select(
    vectors: np.ndarray,
    count: int,
    probabilities: np.ndarray | None = None,
    multilabel: bool = False,
    seed: int = 0,
) -> np.ndarray:
    """Positions of `count` items, best first: a typical item from each cluster of the most doubtful ones.

    Without probabilities, the clusters are of all items (Zhdanov, 2019).
    """
    count = min(count, len(vectors))
    if count <= 0:
        return np.zeros(0, int)
    generator = np.random.default_rng(seed)
    pool, weights = generator.permutation(len(vectors))[: max(10 * count, 5000)], np.ones(len(vectors))
    if probabilities is not None:
        weights = doubt(probabilities, multilabel) + 1e-6
        pool = np.argsort(-weights, kind="stable")[: POOL_FACTOR * count]
    points, weights = _unit(vectors[pool]), weights[pool]
    centres = _spread_out(points, count, generator)
    for _ in range(CLUSTERING_STEPS):
        cluster = (points @ centres.T).argmax(axis=1)
        centres = 1e-3 * centres
        np.add.at(centres, cluster, points * weights[:, None].astype(np.float32))
        centres = _unit(centres)
    fit = (points * centres[cluster]).sum(axis=1) * weights
    by_fit = np.argsort(-fit, kind="stable")
    typical = by_fit[np.unique(cluster[by_fit], return_index=True)[1]]
    typical = typical[np.argsort(-np.bincount(cluster, weights)[cluster[typical]], kind="stable")]
    # Equal vectors leave clusters empty; the rest of the pool makes up the number.
    spare = np.setdiff1d(np.arange(len(pool)), typical)
    return pool[np.concatenate([typical, spare])[:count]]


def _spread_out(points: np.ndarray, count: int, generator: np.random.Generator) -> np.ndarray:
    """First centres as in k-means++: a point is likelier to be drawn if it is far from those drawn."""
    distance = np.full(len(points), 2.0)
    drawn = []
    for _ in range(count):
        drawn.append(np.argmax(distance**2 / generator.standard_exponential(len(points))))
        distance = np.minimum(distance, 1 - points @ points[drawn[-1]])
    return points[drawn]


def _unit(vectors: np.ndarray) -> np.ndarray:
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)).astype(np.float32)
