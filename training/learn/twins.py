"""Finds items that are the same but for details, in time linear in their number. It never reads a label."""

import zlib
from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from training.learn.columns import category
from training.learn.counts import Counts, document_frequency, tf_idf
from training.learn.features import Features

SIMILARITY = 0.85
BANDS, BAND_SIZE = 16, 3
CHUNK = 5_000


def find_twins(features: Features) -> np.ndarray:
    """A number per item, shared by near twins."""
    size = len(features.cells)
    links = [np.empty((2, 0), int)]
    has_text = np.zeros(size, bool)
    if counts := features.counts:
        has_text = np.diff(counts.matrix.indptr) > 0
        links += [_equal(_word_keys(counts)), _similar(counts)] if has_text.any() else []
    if features.column_names:
        links.append(
            _equal([None if text else key for text, key in zip(has_text, _row_keys(features), strict=True)])
        )
    return _components(np.hstack(links), size)


def join_groups(twins: np.ndarray, groups: Sequence[str]) -> np.ndarray:
    """A number per item, shared by twins and by the members of a named group."""
    links = np.hstack([_equal(twins.tolist()), _equal([group or None for group in groups])])
    return _components(links, len(twins))


def _components(links: np.ndarray, size: int) -> np.ndarray:
    graph = sparse.csr_matrix((np.ones(links.shape[1], bool), tuple(links)), (size, size))
    return connected_components(graph, directed=False)[1]


def _equal(keys: Sequence[Hashable]) -> np.ndarray:
    """Links from each row to the first with the same key; None links to nothing."""
    first: dict[Hashable, int] = {}
    links = [(row, first.setdefault(key, row)) for row, key in enumerate(keys) if key is not None]
    return np.array(links, int).reshape(-1, 2).T


def _word_keys(counts: Counts) -> list[int | None]:
    """Equal for texts with the same words, whatever their case, order, spacing and punctuation."""
    salt = np.random.default_rng(0).integers(1, 2**44, len(counts.words))
    words = counts.matrix[:, : len(counts.words)].astype(np.int64)
    keys = words @ (salt * [any(map(str.isalnum, word)) for word in counts.words])
    return [key or None for key in np.where(keys, keys, words @ salt).tolist()]


def _row_keys(features: Features) -> list[tuple[str, ...] | None]:
    """Equal rows of a table are twins only if their values are too varied to have met by chance."""
    rows = [tuple(category(cells.get(name)) for name in features.column_names) for cells in features.cells]
    chance = np.ones(len(rows))
    for column in zip(*rows, strict=True):
        tally = Counter(column)
        chance *= [tally[value] / len(rows) for value in column]
    return [row if expected < 0.1 else None for row, expected in zip(rows, chance * len(rows), strict=True)]


def _similar(counts: Counts) -> np.ndarray:
    """Links between texts whose TF-IDF cosine reaches SIMILARITY. Boilerplate has next to no weight."""
    matrix = counts.matrix
    idf = np.log((1 + matrix.shape[0]) / document_frequency(matrix).clip(1)).astype(np.float32)
    rows = np.flatnonzero(np.diff(matrix.indptr))
    signatures = _signatures(counts, idf[counts.first_gram :], rows)
    found = []
    for band in np.split(signatures, BANDS):
        order = np.lexsort(band)
        # Only neighbours in a bucket are compared, so that a huge bucket stays cheap.
        for step in (1, 2):
            first, second = order[:-step], order[step:]
            same = (band[:, first] == band[:, second]).all(axis=0)
            found.append(np.minimum(first, second)[same] * len(rows) + np.maximum(first, second)[same])
    candidates = np.array(np.divmod(np.unique(np.concatenate(found)), len(rows)))
    links = [np.empty((2, 0), int)]
    for start in range(0, candidates.shape[1], CHUNK):
        pairs = candidates[:, start : start + CHUNK]
        pairs = rows[pairs[:, (signatures[:, pairs[0]] == signatures[:, pairs[1]]).mean(axis=0) >= 0.5]]
        left, right = (tf_idf(matrix[side], idf, counts.first_gram) for side in pairs)
        links.append(pairs[:, np.asarray(left.multiply(right).sum(axis=1)).ravel() / 2 >= SIMILARITY])
    return np.hstack(links)


def _signatures(counts: Counts, idf: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Weighted MinHash of each text's grams: the minimum per word first, then over the text's words."""
    words, grams = counts.matrix[:, : len(counts.words)][rows], counts.grams_of_words
    hashes = np.array([zlib.crc32(gram.encode(errors="replace")) for gram in counts.grams], np.uint64)
    multipliers = np.random.default_rng(0).integers(2**62, 2**64, BANDS * BAND_SIZE, np.uint64) | np.uint64(1)
    signatures = np.empty((len(multipliers), len(rows)), np.float32)
    for signature, multiplier in zip(signatures, multipliers, strict=True):
        uniform = ((hashes * multiplier >> np.uint64(32)) + 0.5) / 2**32
        draws = (-np.log(uniform) / idf**2).astype(np.float32)
        by_word = np.minimum.reduceat(draws[grams.indices], grams.indptr[:-1])
        signature[:] = np.minimum.reduceat(by_word[words.indices], words.indptr[:-1])
    return signatures
