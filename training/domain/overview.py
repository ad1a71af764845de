"""Where a project stands in the loop from import to feedback, and the one next step."""

from dataclasses import dataclass
from functools import cached_property

from django.template.defaultfilters import pluralize
from django.urls import reverse

from annotation.domain import finals, labels
from annotation.models import Label, Project
from training.domain import deployments, inbox, plans, runs

# Below this many final labels a score says little, so labelling comes before training.
WORTH_TRAINING = 100
# A run is out of date once there are this many times the labels that it saw.
GROWTH = 1.2


@dataclass(frozen=True)
class Stage:
    name: str
    url: str
    status: str
    done: bool


@dataclass(frozen=True)
class Step:
    stage: str
    title: str
    reason: str
    url: str
    needs_admin: bool = False


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{pluralize(number)}"


class Overview:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.progress = finals.progress(project)
        self.items, self.labelled = self.progress["items"], self.progress["labelled"]
        self.open, self.disputed = (self.progress["states"].get(state, 0) for state in ("open", "disputed"))
        self.alpha = self.progress["alpha"]
        self.labels = labels.of(project).active
        self.undefined = sum(not label.definition for label in self.labels)
        self.run = runs.latest(project)
        self.summary = (self.run and self.run.summary) or {}
        self.f1 = self.summary.get("macro_f1")
        self.deployment = deployments.current(project)
        self.feedback = inbox.waiting(project).count()

    def _url(self, page: str) -> str:
        return reverse(page, args=[self.project.slug])

    @property
    def label_counts(self) -> list[tuple[Label, int, float]]:
        """Each label with its items and its share of the commonest label's, commonest first."""
        counts = {label: self.progress["labels"].get(label.pk, 0) for label in self.labels}
        most = max(counts.values(), default=0) or 1
        return [
            (label, count, count / most) for label, count in sorted(counts.items(), key=lambda pair: -pair[1])
        ]

    @property
    def states(self) -> list[tuple[str, str, int, float]]:
        meanings = {
            "settled": "a final label to rely on",
            "provisional": "more votes wanted",
            "disputed": "a tie, or in doubt",
            "open": "no vote yet",
        }
        counts = {state: self.progress["states"].get(state, 0) for state in meanings}
        return [(state, meanings[state], count, count / (self.items or 1)) for state, count in counts.items()]

    @property
    def stages(self) -> list[Stage]:
        alpha, deployed = self.alpha.get("value"), self.deployment
        defined = f"{_count(len(self.labels), 'label')}" + (
            f", {self.undefined:,} undefined" if self.undefined else ""
        )
        rows = [
            ("Import", "imports", _count(self.items, "item"), self.items > 0),
            ("Convention", "convention", defined, len(self.labels) > 1 and not self.undefined),
            (
                "Label",
                "label",
                f"{self.labelled:,} of {self.items:,} labelled",
                self.items > 0 and not self.open,
            ),
            (
                "Agreement",
                "agreement",
                "Not measured yet" if alpha is None else f"Alpha {alpha:.2f}",
                self.alpha.get("grade") in ("good", "fair"),
            ),
            ("Review", "review", _count(self.disputed, "dispute"), self.labelled > 0 and not self.disputed),
            (
                "Train",
                "runs",
                f"Macro-F1 {self.f1['value']:.2f}" if self.f1 else "No run yet",
                bool(self.run),
            ),
            (
                "Deploy",
                "deployment",
                f"Serving run {deployed.run.number}" if deployed else "Not yet",
                bool(deployed),
            ),
            ("Feedback", "feedback", f"{self.feedback:,} waiting", bool(deployed) and not self.feedback),
        ]
        return [Stage(name, self._url(page), status, done) for name, page, status, done in rows]

    @cached_property
    def next_step(self) -> Step:
        return self._gather_labels() or self._check_labels() or self._use_labels()

    def _step(self, stage: str, page: str, title: str, reason: str) -> Step:
        return Step(stage, title, reason, self._url(page), needs_admin=stage in ("Train", "Deploy"))

    def _gather_labels(self) -> Step | None:
        if not self.items:
            return self._step(
                "Import", "imports", "Import your texts", "Bring a file, with or without labels."
            )
        if not self.labels or (self.undefined and not self.labelled):
            reason = "People agree far more when each label has a definition and examples."
            return self._step("Convention", "convention-edit", "Write the convention", reason)
        if self.open and self.labelled < WORTH_TRAINING and not self.run:
            reason = f"A first run is worth it from about {WORTH_TRAINING} labelled items; there are {self.labelled}."
            return self._step("Label", "label", "Start labelling", reason)
        return None

    def _check_labels(self) -> Step | None:
        if flagged := self.alpha.get("flagged"):
            reason = (
                f"The votes of {_count(flagged, 'annotator')} look careless or hostile. See the evidence."
            )
            return self._step("Agreement", "annotators", "Check the annotators", reason)
        if self.run:
            return None
        if self.alpha.get("grade") == "poor":
            return self._step("Agreement", "agreement", "See why people disagree", self.alpha["verdict"])
        if self.disputed:
            reason = f"The votes leave {_count(self.disputed, 'item')} in doubt. One key rules on each."
            return self._step("Review", "review", "Rule on the disputes", reason)
        return None

    def _use_labels(self) -> Step:
        run, goal = self.run, plans.of(self.project).goal
        if not run or not self.f1 or self.labelled > GROWTH * self.summary["sizes"]["items"]:
            reason = f"There are {self.labelled:,} labelled items to learn from and to test on."
            return self._step("Train", "runs", "Train again" if run else "Train a model", reason)
        score = f"Run {run.number} scores a macro-F1 of {self.f1['value']:.2f}, and the goal is {goal:.2f}."
        if self.f1["value"] >= goal and not (self.deployment and self.deployment.run.number >= run.number):
            return Step("Deploy", f"Deploy run {run.number}", score, run.get_absolute_url(), needs_admin=True)
        if self.feedback:
            reason = f"End users corrected {_count(self.feedback, 'text')}. Nothing is learned until you accept it."
            return self._step("Feedback", "feedback", "Review the feedback", reason)
        if self.disputed:
            return self._step("Review", "review", "Rule on the disputes", f"{score} Cleaner labels raise it.")
        if self.open:
            return self._step("Label", "label", "Label more", f"{score} More labels usually raise it.")
        return self._step("Import", "imports", "Import more texts", f"{score} Every item has a label.")
