"""A run's model as it answers today: under the labels' current names, with the admin's thresholds."""

import logging
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from annotation.domain import labels
from labelwright.errors import Refused, Unavailable
from training.domain import run_files
from training.learn.embedding import EmbeddingUnavailable
from training.learn.model import Model, Row
from training.learn.predictions import Predictions
from training.models.runs import Run

logger = logging.getLogger(__name__)

MODELS_KEPT = 16
RETRY_SECONDS = 30


class Answers(NamedTuple):
    probabilities: np.ndarray  # Texts by the predictor's labels.
    label_ids: list[list[int]]


class Predictor:
    """Shared between threads."""

    def __init__(
        self,
        run: Run,
        *,
        deployment_id: int | None = None,
        thresholds: Sequence[Mapping[str, Any]] = (),
        min_confidence: float = 0,
    ) -> None:
        known = labels.of(run.project)
        self.run, self.deployment_id, self.min_confidence = run, deployment_id, min_confidence
        self.model = model_of(run)
        self._failed_at = -np.inf
        self.thresholds = {
            each["label"]: each["threshold"] for each in thresholds if each["threshold"] is not None
        }
        # Labels that were merged after training have several of the model's columns.
        today = [known.by_id[label_id] for label_id in self.model.label_ids]
        self.labels = {label.pk: label for label in today}
        self.names = [label.name for label in self.labels.values()]
        self._today = dict(zip(self.model.label_ids, today, strict=True))
        self._columns = [np.flatnonzero([label.pk == pk for label in today]) for pk in self.labels]
        own = self.model.thresholds
        self._decider = replace(
            self.model,
            label_ids=list(self.labels),
            thresholds=None if own is None else np.array([own[each].min() for each in self._columns]),
        )

    def answer(
        self, texts: Sequence[str], rows: Sequence[Row] | None = None, min_confidence: float | None = None
    ) -> Answers:
        with self._refusing():
            return self.decide(self.model.probabilities(texts, rows), min_confidence)

    def decide(self, probabilities: np.ndarray, min_confidence: float | None = None) -> Answers:
        """From the model's own probabilities."""
        probabilities = self._joined(probabilities)
        least = self.min_confidence if min_confidence is None else min_confidence
        return Answers(probabilities, self._decider.decide(probabilities, self.thresholds, least))

    def as_today(self, stored: Predictions) -> Predictions:
        """The run's stored predictions, with a column for each of today's labels."""
        return replace(
            stored,
            label_ids=np.array(list(self.labels)),
            probabilities=self._joined(stored.probabilities),
            truth=self._joined(stored.truth),
            predicted=self._joined(stored.predicted),
        )

    def _joined(self, matrix: np.ndarray) -> np.ndarray:
        if len(self._columns) == matrix.shape[1]:
            return matrix
        join = np.max if self.model.multilabel or matrix.dtype == bool else np.sum
        return np.column_stack([join(matrix[:, each], axis=1) for each in self._columns])

    def named(self, answers: Answers) -> list[dict[str, Any]]:
        known, names = self.labels, self.names
        return [
            {"labels": [known[pk].name for pk in chosen], "probabilities": dict(zip(names, row, strict=True))}
            for chosen, row in zip(answers.label_ids, answers.probabilities.tolist(), strict=True)
        ]

    def explain(self, text: str, row: Row | None, chosen: Sequence[int]) -> dict[str, Any]:
        """For the label that was chosen, or for the likeliest if several were, or none."""
        sole = chosen[0] if len(chosen) == 1 and chosen[0] in self._today else None
        with self._refusing():
            explanation = self.model.explain(text, row, sole)
        return explanation | {"label": self._today[explanation["label"]].pk}

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        """A failed download is slow, so it is not tried at every call. Its cause is no business of the public's."""
        if time.monotonic() >= self._failed_at + RETRY_SECONDS:
            try:
                yield
                return
            except ValueError as error:
                raise Refused(str(error)) from error
            except EmbeddingUnavailable as error:
                self._failed_at = time.monotonic()
                logger.error("Run %s of %s cannot answer. %s", self.run.number, self.run.project.slug, error)
        raise Unavailable(
            f"Run {self.run.number} cannot answer: the embedding model that it was trained with is missing or "
            "has changed. The server's log has the cause."
        )


_loading = threading.Lock()


def model_of(run: Run) -> Model:
    """Read once per process, however many requests ask at the same moment."""
    with _loading:
        return _model(run, run.finished_at)


@lru_cache(MODELS_KEPT)
def _model(run: Run, finished_at: object) -> Model:
    # The time is part of the key because a restored backup may use a run's id again.
    return run_files.model(run)


def download(run: Run) -> bytes:
    known = labels.of(run.project)
    return model_of(run).renamed({pk: label.name for pk, label in known.by_id.items()}).to_bytes()
