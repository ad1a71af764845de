"""Folds fitted heads and their stack into the one linear function that is served."""

from typing import Any

import numpy as np

from training.learn.counts import Counts, document_frequency
from training.learn.fitting import Heads
from training.learn.lexicon import Lexicon
from training.learn.model import Model
from training.learn.stack import Stack

KEYWORDS_KEPT = 30


def fold_into_model(fitted: Heads, stack: Stack) -> Model:
    dataset, settings, features = fitted.problem.dataset, fitted.problem.settings, fitted.problem.features
    weights: dict[str, np.ndarray] = {}
    bias = stack.bias_.astype(float)
    for part, head, weight in zip(fitted.parts, fitted.heads, stack.weights_, strict=True):
        weights[part.block] = weights.get(part.block, 0) + weight * head.coef_
        bias += weight * head.intercept_
    if len(bias) == 2 and not dataset.multilabel:
        # A softmax of two scores is the sigmoid of their difference, which is easier to explain.
        weights = {block: matrix - matrix[:, ::-1] for block, matrix in weights.items()}
        bias = bias - bias[::-1]
    lexicon, keywords = Lexicon([], [], np.zeros(0, np.float32)), []
    if features.counts:
        learnt = fitted.encoder.keywords
        names = [features.counts.name(feature) for feature in learnt.features_.tolist()]
        lexicon = Lexicon(names[: learnt.first_gram_], names[learnt.first_gram_ :], learnt.idf_)
        keywords = _top_keywords(
            features.counts, learnt.features_, lexicon, weights["keywords"], dataset.label_ids
        )
    embeddings = features.embeddings if "embedding" in weights else None
    return Model(
        label_ids=dataset.label_ids,
        label_names=[dataset.label_names.get(label, str(label)) for label in dataset.label_ids],
        multilabel=dataset.multilabel,
        cleaning=settings.cleaning,
        lexicon=lexicon,
        encodings=fitted.encoder.encodings,
        embedding_model=settings.embedding_model if embeddings else "",
        fingerprint=embeddings.fingerprint if embeddings else "",
        weights=weights,
        bias=bias,
        thresholds=stack.thresholds_,
        top_keywords=keywords,
    )


def _top_keywords(
    counts: Counts, known: np.ndarray, lexicon: Lexicon, weights: np.ndarray, label_ids: list[int]
) -> list[dict[str, Any]]:
    """A keyword's weight is what it adds to the score of a typical text, its character grams included."""
    first_gram, idf = len(lexicon.words), lexicon.idf
    if not first_gram:
        return []
    sample = counts.matrix[:2000][:, known].sign().multiply(idf).power(2).tocsr()
    word_length, gram_length = (
        np.sqrt(block.sum() / block.shape[0]) or 1
        for block in (sample[:, :first_gram], sample[:, first_gram:])
    )
    worth = weights[:first_gram] * (idf[:first_gram, None] / word_length)
    singles = known[known < len(counts.words)]
    grams = counts.grams_of_words[singles][:, known[first_gram:] - counts.first_gram]
    worth[: len(singles)] += grams @ (weights[first_gram:] * (idf[first_gram:, None] / gram_length))
    # A word met once or twice has a large IDF and little evidence behind it.
    frequency = document_frequency(counts.matrix)[known[:first_gram]]
    common = np.flatnonzero(frequency >= min(3, frequency.max()))

    def strongest(column: np.ndarray, sign: int) -> list[dict[str, Any]]:
        best = common[np.argsort(-sign * column[common], kind="stable")[:KEYWORDS_KEPT]]
        return [
            {"word": lexicon.words[id], "weight": float(column[id])} for id in best if sign * column[id] > 0
        ]

    return [
        {"label": label, "for": strongest(column, 1), "against": strongest(column, -1)}
        for label, column in zip(label_ids, worth.T, strict=True)
    ]
