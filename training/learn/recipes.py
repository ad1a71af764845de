"""Which heads make up each model."""

from typing import NamedTuple

from training.learn.heads import (
    MANY_LABELS,
    BayesSvmHead,
    Head,
    LogisticHead,
    NaiveBayesHead,
    SparseLogisticHead,
    SvmHead,
)
from training.learn.trees import BoostingHead, TreeHead


class Part(NamedTuple):
    """A head, the features that it reads, and the weight that it usually earns when it is alone."""

    name: str
    block: str
    head: type[Head]
    C: float
    usual_weight: float


_SVM = Part("keyword SVM", "keywords", SvmHead, 0.5, 3.0)
_BAYES_SVM = Part("naive Bayes SVM", "keywords", BayesSvmHead, 0.3, 3.0)
_EMBEDDING = Part("embedding", "embedding", LogisticHead, 10.0, 1.2)
_COLUMNS = Part("columns", "columns", LogisticHead, 1.0, 1.2)

RECIPES = {
    "default": [_SVM, _BAYES_SVM, _EMBEDDING, _COLUMNS],
    "keywords": [_SVM, _BAYES_SVM, _COLUMNS],
    "baseline": [],
    "naive_bayes": [
        Part("keywords", "keywords", NaiveBayesHead, 10.0, 0.5),
        Part("columns", "columns", NaiveBayesHead, 1.0, 0.5),
    ],
    "logistic": [Part("keywords", "keywords", SparseLogisticHead, 10.0, 1.0), _COLUMNS],
    "svm": [_SVM, Part("columns", "columns", SvmHead, 0.5, 2.0)],
    "tree": [Part("tree", "all", TreeHead, 1.0, 0.5)],
    "boosting": [Part("boosting", "columns", BoostingHead, 1.0, 1.0)],
}


def recipe(model: str, blocks: list[str], label_count: int, multilabel: bool) -> list[Part]:
    """The model's parts for which there are features."""
    parts = [part for part in RECIPES[model] if part.block in (*blocks, "all")]
    # Among many exclusive labels, the count ratios cost more time than all the rest and add nothing.
    return [part for part in parts if part is not _BAYES_SVM or multilabel or label_count <= MANY_LABELS]
