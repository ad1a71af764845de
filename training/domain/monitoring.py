"""How the deployed run's traffic compares with its test items."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Count
from django.utils import timezone

from annotation.domain import labels
from annotation.models import Label
from training.domain import tallies
from training.domain.tallies import Tally
from training.learn.intervals import Score, score, unknown
from training.models.feedback import Feedback
from training.models.serving import Deployment, Traffic

PERIODS = {1: "24 hours", 7: "7 days", 30: "30 days"}
MIN_TO_COMPARE = 100
MIX_SHIFT, CONFIDENCE_DROP = 0.15, 0.05


class Share(NamedTuple):
    label: Label
    live: float | None
    expected: float | None


@dataclass(frozen=True)
class Report:
    live: Tally
    expected: Tally
    volume: list[tuple[datetime, int]]  # Of every deployment, by hour over one day and else by day.
    mix: list[Share]
    disagreeing: Score

    @property
    def confidence(self) -> float | None:
        return self.live.share(self.live.confidence)

    @property
    def expected_confidence(self) -> float | None:
        return self.expected.share(self.expected.confidence)

    @property
    def unlabelled(self) -> float | None:
        return self.live.share(self.live.unlabelled)

    @property
    def warnings(self) -> list[str]:
        if self.live.count < MIN_TO_COMPARE or not self.expected.count:
            return []
        found = []
        if (self.expected_confidence or 0) - (self.confidence or 0) >= CONFIDENCE_DROP:
            found.append(
                "The model is less sure than on its test items: it may be meeting new kinds of text."
            )
        moved = max(self.mix, key=_shift, default=None)
        if moved and _shift(moved) >= MIX_SHIFT:
            found.append(
                f"“{moved.label.name}” is {moved.live:.0%} of its answers, "
                f"against {moved.expected:.0%} on the test items."
            )
        return found


def report(deployment: Deployment, *, days: int) -> Report:
    tallies.write()
    step = timedelta(hours=1) if days == 1 else timedelta(days=1)
    latest = timezone.localtime().replace(minute=0, second=0, microsecond=0)
    latest = latest if days == 1 else latest.replace(hour=0)
    starts = [latest - step * back for back in reversed(range(timedelta(days=days) // step))]
    live, volume = Tally(), [0] * len(starts)
    rows = Traffic.objects.filter(deployment__project=deployment.project, hour__gte=starts[0])
    for hour, run_id, tally in rows.values_list("hour", "deployment__run", "tally"):
        volume[min((hour - starts[0]) // step, len(starts) - 1)] += tally["count"]
        if run_id == deployment.run_id:
            live.add(tally)
    expected = Tally().add(deployment.baseline)
    return Report(
        live,
        expected,
        list(zip(starts, volume, strict=True)),
        _mix(labels.of(deployment.project), live, expected),
        _disagreeing(deployment, starts[0]),
    )


def _shift(share: Share) -> float:
    return abs((share.live or 0) - (share.expected or 0))


def _mix(known: labels.LabelSet, live: Tally, expected: Tally) -> list[Share]:
    now: Counter[Label] = Counter()
    then: Counter[Label] = Counter()
    for counts, tally in ((now, live), (then, expected)):
        for label_id, count in tally.labels.items():
            counts[known.by_id[label_id]] += count
    shares = [Share(label, live.share(now[label]), expected.share(then[label])) for label in now + then]
    return sorted(shares, key=lambda share: (-_shift(share), share.label.position))


def _disagreeing(deployment: Deployment, since: datetime) -> Score:
    known = labels.of(deployment.project)
    recent = Feedback.objects.filter(run=deployment.run, created_at__gte=since, predicted__isnull=False)
    pairs = list(recent.values_list("answer", "predicted").annotate(Count("pk")))
    against = sum(n for given, predicted, n in pairs if known.current(given) != known.current(predicted))
    total = sum(n for *_, n in pairs)
    return score(against / total, total) if total else unknown("No feedback has come in on its answers.")
