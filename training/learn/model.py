"""The served model: one linear function, kept as plain arrays. It needs numpy, and no server or database.

model = Model.load("model.npz")
model.predict(["The soup was cold."])
"""

import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import compress, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from training.learn import columns, decisions
from training.learn.archive import pack, unpack
from training.learn.embedding import EmbeddingUnavailable, load_embedder
from training.learn.lexicon import Lexicon
from training.learn.text import TOKEN, Cleaning

Row = Mapping[str, Any]
BATCH = 50
# Each small numpy call lets go of the GIL, and threads that take it in turn spend longer switching than working.
_one_thread_at_a_time = threading.Lock()
_PLAIN = (
    "label_ids",
    "label_names",
    "multilabel",
    "encodings",
    "embedding_model",
    "fingerprint",
    "top_keywords",
)


@dataclass(frozen=True, eq=False)
class Model:
    label_ids: list[int]
    label_names: list[str]
    multilabel: bool
    cleaning: Cleaning
    lexicon: Lexicon
    encodings: list[columns.Encoding]
    embedding_model: str
    fingerprint: str
    # Features by labels, for each of "keywords", "embedding" and "columns" that the model reads.
    weights: dict[str, np.ndarray]
    bias: np.ndarray
    thresholds: np.ndarray | None
    top_keywords: list[dict[str, Any]]

    @property
    def uses_text(self) -> bool:
        return "keywords" in self.weights or "embedding" in self.weights

    @property
    def column_names(self) -> list[str]:
        return [encoding["name"] for encoding in self.encodings]

    def scores(
        self,
        texts: Sequence[str],
        rows: Sequence[Row] | None = None,
        vectors: np.ndarray | None = None,
        *,
        strict: bool = True,
    ) -> np.ndarray:
        """Items by labels. Each item is summed alone, so a batch changes no digit of its answer.

        A word in a column of numbers is refused or, unless `strict`, read as an empty cell.
        """
        if isinstance(texts, str):
            raise TypeError("Pass a list of texts, not one string.")
        if strict:
            columns.validate(self.encodings, rows or ())
        cleaned = [self.cleaning.apply(text) for text in texts]
        scores = np.zeros((len(texts), len(self.bias)))
        if (weights := self.weights.get("keywords")) is not None:
            for first in range(0, len(cleaned), BATCH):
                with _one_thread_at_a_time:
                    ids, values, bounds = self.lexicon.features(cleaned[first : first + BATCH])
                    for row, (start, end) in enumerate(pairwise(bounds), first):
                        scores[row] = values[start:end].dot(weights.take(ids[start:end], axis=0))
        for block, matrix in self._dense_features(cleaned, rows, vectors).items():
            for row, values in enumerate(matrix):
                scores[row] += values.dot(self.weights[block])
        scores += self.bias
        return scores

    def probabilities(
        self,
        texts: Sequence[str],
        rows: Sequence[Row] | None = None,
        vectors: np.ndarray | None = None,
        *,
        strict: bool = True,
    ) -> np.ndarray:
        return self._link(self.scores(texts, rows, vectors, strict=strict))

    def decide(
        self,
        probabilities: np.ndarray,
        thresholds: Mapping[int, float] | None = None,
        min_confidence: float = 0.0,
    ) -> list[list[int]]:
        """Each item's label ids; none where the model abstains.

        In a single-label model, a label with a threshold wins when it reaches it and is passed over when not.
        """
        limits = self.thresholds
        ranking = probabilities
        if thresholds:
            own = np.array([thresholds.get(label, np.nan) for label in self.label_ids], float)
            if limits is None:
                ranking = np.where(probabilities < own, -1, probabilities + (probabilities >= own))
            else:
                limits = np.where(np.isnan(own), limits, own)
        if limits is None:
            return [
                [self.label_ids[best]]
                if ranking[row, best] >= 0 and probabilities[row, best] >= min_confidence
                else []
                for row, best in enumerate(ranking.argmax(axis=1).tolist())
            ]
        chosen = decisions.choose(probabilities, np.maximum(limits, min_confidence))
        return [[self.label_ids[column] for column in row.nonzero()[0]] for row in chosen]

    def predict(self, texts: Sequence[str], rows: Sequence[Row] | None = None) -> list[dict[str, Any]]:
        """Labels that share a name, as merged ones do, are joined before the choice is made."""
        probabilities, thresholds = self.probabilities(texts, rows), self.thresholds
        names = list(dict.fromkeys(self.label_names))
        if len(names) < len(self.label_names):
            alike = [[own == name for own in self.label_names] for name in names]
            join = np.max if self.multilabel else np.sum
            probabilities = np.column_stack([join(probabilities[:, each], axis=1) for each in alike])
            thresholds = None if thresholds is None else np.array([thresholds[each].min() for each in alike])
        chosen = decisions.choose(probabilities, thresholds).tolist()
        return [
            {"labels": list(compress(names, given)), "probabilities": dict(zip(names, row, strict=True))}
            for given, row in zip(chosen, probabilities.tolist(), strict=True)
        ]

    def explain(self, text: str, row: Row | None = None, label: int | None = None) -> dict[str, Any]:
        """Why `label` (by default the likeliest): words, columns, embedding and bias add up to its score."""
        cleaned = self.cleaning.apply(text)
        rows = None if row is None else [row]
        dense = self._dense_features([cleaned], rows, None)
        scores = self.scores([text], rows, dense.get("embedding"))
        column = int(scores.argmax()) if label is None else self.label_ids.index(label)
        parts = {block: matrix[0] * self.weights[block][:, column] for block, matrix in dense.items()}
        ends = np.cumsum([columns.width(encoding) for encoding in self.encodings], dtype=int)
        by_column = zip(self.column_names, np.split(parts.get("columns", np.zeros(0)), ends), strict=False)
        return {
            "label": self.label_ids[column],
            "probability": float(self._link(scores)[0, column]),
            "score": float(scores[0, column]),
            "bias": float(self.bias[column]),
            "embedding": float(np.sum(parts.get("embedding", 0))),
            "words": self._word_contributions(cleaned, column) if "keywords" in self.weights else [],
            "columns": [{"column": name, "contribution": float(part.sum())} for name, part in by_column],
        }

    def keywords(self, count: int = 20) -> list[dict[str, Any]]:
        return [
            {**each, "for": each["for"][:count], "against": each["against"][:count]}
            for each in self.top_keywords
        ]

    def renamed(self, names: Mapping[int, str]) -> "Model":
        current = zip(self.label_ids, self.label_names, strict=True)
        return replace(self, label_names=[names.get(label, name) for label, name in current])

    def _link(self, scores: np.ndarray) -> np.ndarray:
        # Two exclusive labels have opposite scores, so each one's sigmoid is its probability.
        return decisions.probabilities(scores, self.multilabel or len(self.bias) == 2)

    def _dense_features(
        self, cleaned: Sequence[str], rows: Sequence[Row] | None, vectors: np.ndarray | None
    ) -> dict[str, np.ndarray]:
        dense = {}
        if "embedding" in self.weights:
            dense["embedding"] = self._embed(cleaned) if vectors is None else vectors
        if "columns" in self.weights:
            if rows is None or len(rows) != len(cleaned):
                raise ValueError(
                    f"This model needs a row for each item, with: {', '.join(self.column_names)}."
                )
            dense["columns"] = columns.encode(self.encodings, rows)
        return dense

    def _embed(self, cleaned: Sequence[str]) -> np.ndarray:
        embedder = load_embedder(self.embedding_model)
        if embedder.fingerprint != self.fingerprint:
            raise EmbeddingUnavailable(
                f"{self.embedding_model} has changed since this model was trained. Retrain."
            )
        return embedder.embed(cleaned)

    def _word_contributions(self, cleaned: str, column: int) -> list[dict[str, Any]]:
        ids, values, _ = self.lexicon.features([cleaned])
        worth = dict(
            zip(ids.tolist(), (values * self.weights["keywords"][ids, column]).tolist(), strict=True)
        )
        matches = list(TOKEN.finditer(cleaned))
        parts = self.lexicon.features_by_token([match[0] for match in matches])
        whole: dict[int, float] = defaultdict(float)
        for id, share in (part for token in parts for part in token):
            whole[id] += share
        return [
            {
                "start": match.start(),
                "end": match.end(),
                "word": match[0],
                "contribution": float(sum(worth[id] * share / whole[id] for id, share in token)),
            }
            for match, token in zip(matches, parts, strict=True)
        ]

    def to_bytes(self) -> bytes:
        document = {name: getattr(self, name) for name in _PLAIN} | {
            "cleaning": asdict(self.cleaning),
            "words": self.lexicon.words,
            "grams": self.lexicon.grams,
            "thresholds": None if self.thresholds is None else self.thresholds.tolist(),
        }
        return pack("model", document, idf=self.lexicon.idf, bias=self.bias, **self.weights)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Model":
        document, arrays = unpack("model", data)
        cleaning, thresholds = document["cleaning"], document["thresholds"]
        return cls(
            **{name: document[name] for name in _PLAIN},
            cleaning=Cleaning(**cleaning | {"masked": tuple(cleaning["masked"])}),
            lexicon=Lexicon(document["words"], document["grams"], arrays.pop("idf")),
            thresholds=None if thresholds is None else np.array(thresholds),
            bias=arrays.pop("bias"),
            weights=arrays,
        )

    @classmethod
    def load(cls, path: str | Path) -> "Model":
        return cls.from_bytes(Path(path).read_bytes())
