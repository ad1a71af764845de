"""A dataset's raw features, and the part of their preparation that is learnt from training rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from training.learn import columns
from training.learn.counts import Counts, KeywordWeights, count_keywords
from training.learn.dataset import Dataset
from training.learn.embedding import Embeddings
from training.learn.settings import Settings

MAX_KEYWORDS = 500_000
MAX_WEIGHTS = 20_000_000


@dataclass(frozen=True, eq=False)
class Features:
    counts: Counts | None
    embeddings: Embeddings | None
    column_names: Sequence[str]
    cells: Sequence[Mapping[str, Any]]

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings, embeddings: Embeddings | None = None) -> "Features":
        if embeddings is not None and len(embeddings.vectors) != len(dataset):
            raise ValueError(f"There are {len(embeddings.vectors)} embeddings for {len(dataset)} items.")
        reads_text = settings.reads_text(dataset)
        return cls(
            count_keywords(settings.embedding_texts(dataset)) if reads_text else None,
            embeddings if reads_text else None,
            settings.features,
            [example.columns for example in dataset.examples],
        )

    @property
    def blocks(self) -> list[str]:
        present = {"keywords": self.counts, "embedding": self.embeddings, "columns": self.column_names}
        return [block for block, there in present.items() if there]


class Encoder:
    """Vocabulary, IDF and column scales, learnt from `rows` and from nothing else."""

    def __init__(self, features: Features, rows: np.ndarray, label_count: int) -> None:
        self.features = features
        if features.counts:
            most = min(MAX_KEYWORDS, MAX_WEIGHTS // label_count)
            self.keywords = KeywordWeights(features.counts.first_gram, most).fit(
                features.counts.matrix, rows=rows
            )
        self.encodings = [
            columns.fit_encoding(name, [features.cells[row].get(name) for row in rows])
            for name in features.column_names
        ]

    def encode(self, block: str, rows: np.ndarray) -> Any:
        features = self.features
        if block == "keywords" and features.counts:
            return self.keywords.transform(features.counts.matrix, rows)
        if block == "embedding" and features.embeddings:
            return features.embeddings.vectors[rows].astype(np.float32, copy=False)
        if block == "columns":
            return columns.encode(self.encodings, [features.cells[row] for row in rows])
        # "all": what a tree reads. The spare column keeps the matrix from being empty.
        parts = [self.encode(each, rows) for each in features.blocks if each != "embedding"]
        return sparse.hstack(
            [*map(sparse.csr_matrix, parts), sparse.csr_matrix((len(rows), 1))], format="csr"
        )
