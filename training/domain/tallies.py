"""Counting answers for the monitoring page. Each process counts in memory and writes every few seconds."""

import logging
import threading
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from django.db import Error, connection
from django.utils import timezone

from annotation.domain.locks import locked
from training.domain.predictors import Answers
from training.models.serving import Deployment, Traffic

logger = logging.getLogger(__name__)

WRITE_SECONDS = 3
BANDS = 10


@dataclass
class Tally:
    count: int = 0
    unlabelled: int = 0
    confidence: float = 0  # The sum of each answer's highest probability.
    labels: Counter[int] = field(default_factory=Counter)
    bands: Counter[int] = field(default_factory=Counter)

    def note(self, answers: Answers) -> "Tally":
        for chosen, top in zip(answers.label_ids, answers.probabilities.max(axis=1).tolist(), strict=True):
            self.count += 1
            self.unlabelled += not chosen
            self.confidence += top
            self.bands[min(int(top * BANDS), BANDS - 1)] += 1
            for label_id in chosen:
                self.labels[label_id] += 1
        return self

    def add(self, stored: dict[str, Any]) -> "Tally":
        self.count += stored["count"]
        self.unlabelled += stored["unlabelled"]
        self.confidence += stored["confidence"]
        self.labels.update(dict(stored["labels"]))
        self.bands.update(dict(stored["bands"]))
        return self

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"labels": list(self.labels.items()), "bands": list(self.bands.items())}

    def share(self, amount: float) -> float | None:
        return amount / self.count if self.count else None


_pending: dict[int, Tally] = {}
_lock = threading.Lock()


def note(deployment_id: int, answers: Answers) -> None:
    with _lock:
        if not _pending and not connection.in_atomic_block:
            timer = threading.Timer(WRITE_SECONDS, _write_in_background)
            timer.daemon = True
            timer.start()
        if deployment_id not in _pending:
            _pending[deployment_id] = Tally()
        _pending[deployment_id].note(answers)


def write() -> None:
    """Store what this process has counted."""
    with _lock:
        counted = dict(_pending)
        _pending.clear()
    hour = timezone.now().replace(minute=0, second=0, microsecond=0)
    for deployment in Deployment.objects.filter(pk__in=counted).select_related("project"):
        tally = counted[deployment.pk]
        with locked(deployment.project):
            row = deployment.traffic.filter(hour=hour).first()
            if row:
                tally.add(row.tally)
            row = row or Traffic(deployment=deployment, hour=hour)
            row.tally = tally.to_json()
            row.save()


def _write_in_background() -> None:
    try:
        write()
    except Error as error:
        logger.warning("A few seconds of predictions went uncounted: %s", error)
    finally:
        connection.close()
