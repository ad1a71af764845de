"""Whether a run is good enough to deploy. The gate reads stored hold-out scores, and only ever vetoes."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from annotation.domain import labels
from annotation.formats.table import listed
from annotation.models import Label
from training.domain import plans, run_files, runs, serving
from training.models.runs import Run

MIN_TEST_ITEMS = 5
# Giving nearly every label comes this close to giving every one, on either side.
BLIND_MARGIN = 0.02


class Check(NamedTuple):
    name: str
    passed: bool
    sentence: str


@dataclass(frozen=True)
class Verdict:
    checks: list[Check]
    unjudged: list[str]  # Labels with too few test items to be held to the floor.

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    @property
    def sentence(self) -> str:
        """Why the run fails; empty if it passes."""
        return " ".join(check.sentence for check in self.checks if not check.passed)

    @property
    def caveat(self) -> str:
        if not self.unjudged:
            return ""
        return f"Not judged, having fewer than {MIN_TEST_ITEMS} test items: {listed(self.unjudged)}."


def judge(run: Run) -> Verdict:
    plan, holdout, known = plans.of(run.project), run_files.report(run)["holdout"], labels.of(run.project)
    judged = [
        (known.by_id[each["label"]], each["f1"]["value"] or 0)
        for each in holdout["labels"]
        if each["support"] >= MIN_TEST_ITEMS
    ]
    covered = {label for label, _ in judged}
    checks = [_goal(holdout["macro"]["f1"], plan.goal), _floor(judged, plan.label_floor), _no_worse(run)]
    if run.project.is_multilabel and holdout["macro"]["f1"]["value"] is not None:
        checks.append(_beats_giving_every_label(holdout))
    return Verdict(checks, [label.name for label in known.active if label not in covered])


def _goal(f1: dict[str, Any], goal: float) -> Check:
    if f1["value"] is None:
        return Check("goal", False, f"Its hold-out macro-F1 is unknown. {f1['why']}")
    met = f1["value"] >= goal
    return Check(
        "goal",
        met,
        f"Its hold-out macro-F1 of {f1['value']:.3f} ({f1['low']:.2f} to {f1['high']:.2f}, {f1['n']:,} items) "
        f"{'meets' if met else 'is under'} the goal of {goal:g}.",
    )


def _floor(judged: list[tuple[Label, float]], floor: float) -> Check:
    weak = [
        f"{label.name} ({f1:.2f})" for label, f1 in sorted(judged, key=lambda pair: pair[1]) if f1 < floor
    ]
    if weak:
        return Check("floor", False, f"F1 is under the floor of {floor:g} for {listed(weak)}.")
    return Check("floor", True, f"No label with enough test items has an F1 under the floor of {floor:g}.")


def _beats_giving_every_label(holdout: dict[str, Any]) -> Check:
    """Where labels are common, a model that has learned nothing can meet any ordinary goal."""
    supports = [each["support"] for each in holdout["labels"] if each["support"]]
    blind = sum(2 * support / (holdout["size"] + support) for support in supports) / max(len(supports), 1)
    better = holdout["macro"]["f1"]["value"] > blind + BLIND_MARGIN
    verb = "beats" if better else "does not clearly beat"
    return Check("baseline", better, f"It {verb} giving every label to every item, which scores {blind:.3f}.")


def _no_worse(run: Run) -> Check:
    deployed = serving.of(run.project).deployment
    if deployed is None or deployed.run_id == run.pk:
        return Check("comparison", True, "No other run is deployed, so there is none to fall behind.")
    comparison = runs.compare(old=deployed.run, new=run)
    worse = comparison["outcome"] == "worse"
    return Check(
        "comparison",
        not worse,
        f"It is {'' if worse else 'not '}clearly worse than the deployed run {deployed.run.number}. "
        f"{comparison['sentence']}",
    )
