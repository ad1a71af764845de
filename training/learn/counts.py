"""Keyword counts, made once for all items. Counting learns nothing; what is learnt is in KeywordWeights."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import count

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from training.learn.text import TOKEN, character_grams, normalise

CHUNK_VALUES = 2_000_000


@dataclass(frozen=True, eq=False)
class Counts:
    """`matrix` is items by features: the words, then the word pairs, then the character grams."""

    matrix: sparse.csr_matrix
    words: list[str]
    pairs: np.ndarray
    grams: list[str]
    grams_of_words: sparse.csr_matrix

    @property
    def first_gram(self) -> int:
        return len(self.words) + len(self.pairs)

    def name(self, feature: int) -> str:
        if feature < len(self.words):
            return self.words[feature]
        if feature >= self.first_gram:
            return self.grams[feature - self.first_gram]
        first, second = divmod(int(self.pairs[feature - len(self.words)]), len(self.words))
        return f"{self.words[first]} {self.words[second]}"


def count_keywords(texts: Iterable[str]) -> Counts:
    tokens, token_ids, lengths = _number(map(TOKEN.findall, texts))
    words, word_of_token, _ = _number([map(normalise, tokens)])
    word_ids = word_of_token[token_ids]
    rows = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    by_word = _tally(rows, word_ids, (len(lengths), len(words)))

    inside = rows[1:] == rows[:-1]
    codes = word_ids[:-1][inside].astype(np.int64) * len(words) + word_ids[1:][inside]
    pairs, pair_ids = np.unique(codes, return_inverse=True)
    by_pair = _tally(rows[1:][inside], pair_ids, (len(lengths), len(pairs)))

    # Grams are cut once per distinct word; a sparse product spreads them over the items.
    grams, gram_ids, sizes = _number(map(character_grams, words))
    grams_of_words = _tally(np.repeat(np.arange(len(words)), sizes), gram_ids, (len(words), len(grams)))
    matrix = sparse.hstack([by_word, by_pair, by_word @ grams_of_words], format="csr")
    matrix.sort_indices()
    return Counts(matrix, words, pairs, grams, grams_of_words)


def _number(sequences: Iterable[Iterable[str]]) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The distinct strings, every string's number in one flat array, and each sequence's length."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    flat: list[int] = []
    ends = [0]
    for sequence in sequences:
        flat += map(numbers.__getitem__, sequence)
        ends.append(len(flat))
    return list(numbers), np.array(flat, np.int32), np.diff(ends)


def _tally(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_matrix:
    return sparse.csr_matrix((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)


def with_values(matrix: sparse.csr_matrix, values: np.ndarray) -> sparse.csr_matrix:
    """The matrix's pattern with other values; the indices are shared, not copied."""
    return sparse.csr_matrix((values, matrix.indices, matrix.indptr), matrix.shape)


def _chunks(matrix: sparse.csr_matrix, rows: np.ndarray | None) -> Iterator[sparse.csr_matrix]:
    """The rows (by default all) a few at a time, so that no step needs a second copy of a large matrix."""
    rows = np.arange(matrix.shape[0]) if rows is None else rows
    size = max(1, CHUNK_VALUES * matrix.shape[0] // (matrix.nnz + 1))
    return (matrix[rows[start : start + size]] for start in range(0, len(rows) or 1, size))


def document_frequency(matrix: sparse.csr_matrix, rows: np.ndarray | None = None) -> np.ndarray:
    tallies = (np.bincount(chunk.indices, minlength=matrix.shape[1]) for chunk in _chunks(matrix, rows))
    return reduce(np.add, tallies)


def tf_idf(counts: sparse.csr_matrix, idf: np.ndarray, first_gram: int) -> sparse.csr_matrix:
    """Sublinear TF-IDF, in place, with the words and the grams of each item scaled to unit length apart."""
    values = counts.data
    np.log(values, out=values)
    values += 1
    values *= idf[counts.indices]
    is_gram = np.arange(counts.shape[1]) >= first_gram
    blocks = np.column_stack([~is_gram, is_gram]).astype(np.float32)

    def by_block(data: np.ndarray) -> np.ndarray:
        return (with_values(counts, data) @ blocks).ravel()

    # Indices are sorted, so each row is one run of words and one run of grams.
    sizes = by_block(np.ones_like(values)).astype(np.intp)
    values /= np.repeat(np.sqrt(by_block(values**2)).clip(1e-12), sizes)
    return counts


class KeywordWeights(TransformerMixin, BaseEstimator):
    """Learns a vocabulary and its IDF from rows of a count matrix, and turns counts into TF-IDF."""

    def __init__(self, first_gram: int = 0, max_features: int = 500_000) -> None:
        self.first_gram = first_gram
        self.max_features = max_features

    def fit(self, X: sparse.csr_matrix, y: None = None, rows: np.ndarray | None = None) -> "KeywordWeights":
        frequency = document_frequency(X, rows)
        size = X.shape[0] if rows is None else len(rows)
        least = 1
        if np.count_nonzero(frequency) > self.max_features:
            least += np.partition(frequency, -self.max_features - 1)[-self.max_features - 1]
        self.features_ = np.flatnonzero(frequency >= least)
        self.idf_ = (np.log((1 + size) / (1 + frequency[self.features_])) + 1).astype(np.float32)
        self.first_gram_ = int(self.features_.searchsorted(self.first_gram))
        return self

    def transform(self, X: sparse.csr_matrix, rows: np.ndarray | None = None) -> sparse.csr_matrix:
        room = np.diff(X.indptr)[slice(None) if rows is None else rows].sum()
        values, indices, ends = np.empty(room, np.float32), np.empty(room, np.int32), [0]
        for chunk in _chunks(X, rows):
            weighted = tf_idf(chunk[:, self.features_], self.idf_, self.first_gram_)
            place = slice(ends[-1], ends[-1] + weighted.nnz)
            values[place], indices[place] = weighted.data, weighted.indices
            ends += (weighted.indptr[1:] + place.start).tolist()
        return sparse.csr_matrix((values, indices, ends), (len(ends) - 1, len(self.features_)))
