"""A run's report, arranged for the templates. Pages, the download and the public link all draw on it."""

from collections import defaultdict
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from django.urls import reverse
from django.utils.text import Truncator

from annotation.models import Item, Label
from labelwright.charts import LineChart
from training.domain import gate, plans, run_files, run_results
from training.learn.metrics import verdict
from training.learn.settings import MODELS
from training.models.runs import Run
from training.views import run_charts

FEW_LABELS = 8
TONES = {"met": "good", "likely": "good", "close": "warn", "missed": "bad"}
FINDINGS = {
    "leakage": ("Something gives the label away", "bad"),
    "duplicates": ("Duplicates", "warn"),
    "rare_labels": ("Rare labels", "warn"),
    "imbalance": ("Imbalance", "warn"),
    "offline": ("No embeddings", "warn"),
    "amount": ("Amount of data", ""),
}
Row = dict[str, Any]


def titled(findings: list[Row]) -> list[Row]:
    return [each | dict(zip(("title", "tone"), FINDINGS[each["kind"]], strict=True)) for each in findings]


def model_title(run: Run) -> str:
    """Our own model goes by what it really read, which for a table is neither keywords nor embeddings."""
    name = (run.summary or run.settings)["model"]
    if not run.summary or name not in ("default", "keywords"):
        return MODELS[name]
    return " and ".join(run.summary["blocks"]).replace("embedding", "embeddings").capitalize()


class Dashboard:
    """Without `linked`, nothing leads back to the site."""

    def __init__(self, run: Run, *, linked: bool = True, precision: float | None = None) -> None:
        self.run, self.precision = run, precision
        self.report = run_files.report(run)
        self.known = run_results.labels_of(run)
        self.plan = plans.of(run.project)
        self.items_url = reverse("run-items", args=[run.project.slug, run.number]) if linked else ""
        self.model_title = model_title(run)
        self.many_labels = len(self.report["labels"]) > FEW_LABELS

    @cached_property
    def verdict(self) -> Row:
        judged = verdict(self.report["holdout"]["macro"]["f1"], self.plan.goal)
        return judged | {"tone": TONES[judged["status"]]}

    @cached_property
    def warnings(self) -> list[Row]:
        return titled(self.report["warnings"])

    def averages(self) -> list[tuple[str, str, Row]]:
        meanings = {
            "macro": "every label counts the same",
            "micro": "every answer counts the same",
            "weighted": "labels count by their size",
        }
        return [(name, meaning, self.report["holdout"][name]) for name, meaning in meanings.items()]

    def stages(self) -> list[tuple[str, Row]]:
        titles = {"train": "Training items", "cv": "Cross-validation", "holdout": "Hold-out"}
        return [(title, self.report[key]) for key, title in titles.items()]

    def newest(self) -> Row | None:
        found = self.report["newest"]
        return found and found | {"since": datetime.fromtimestamp(found["since"], UTC)}

    @cached_property
    def labels(self) -> list[Row]:
        """Weakest first, and last those with too few test items for the gate to judge."""
        rows = []
        for row in self.report["holdout"]["labels"]:
            judged = row["support"] >= gate.MIN_TEST_ITEMS
            weak = judged and row["f1"]["value"] < self.plan.label_floor
            rows.append(self._named(row) | {"judged": judged, "weak": weak})
        return sorted(rows, key=lambda row: (not row["judged"], not row["support"], row["f1"]["value"] or 0))

    def untested(self) -> int:
        return sum(not row["support"] for row in self.labels)

    def keywords(self) -> list[Row]:
        shown = 6 if self.many_labels else 12
        return [
            self._named(row) | {"for": row["for"][:shown]} for row in self.report["keywords"] if row["for"]
        ]

    def stripped(self) -> list[str]:
        noise = {"strip_markup": "markup", "strip_urls": "URLs", "strip_stop_words": "stop words"}
        return [title for name, title in noise.items() if self.run.settings[name]]

    def of_label(self, section: list[Row], label: Label) -> Row | None:
        return next((self._named(row) for row in section if row["label"] == label.pk), None)

    def mix_ups(self, label: Label | None = None) -> list[Row]:
        cells = self.report["confusion"]["top"]
        if label:
            cells = [cell for cell in self.report["confusion"]["cells"] if cell[:2].count(label.pk) == 1]
        return [
            {"true": self.known[true], "predicted": self.known[predicted], "count": count}
            for true, predicted, count in sorted(cells, key=lambda cell: -cell[2])[:20]
        ]

    def matrix(self) -> Row:
        """Rows of cells. In a large matrix each stretch of empty cells is one, so its size follows the errors."""
        order = self.report["confusion"]["order"]
        support = {row["label"]: row["support"] for row in self.report["holdout"]["labels"]}
        counts: dict[int, dict[int, int]] = defaultdict(dict)
        for true, predicted, count in self.report["confusion"]["cells"]:
            counts[true][predicted] = count
        rows = []
        for true in order:
            cells: list[Row] = []
            for predicted in order:
                if count := counts[true].get(predicted):
                    # Errors are shaded harder than hits, because a few of them are worth seeing.
                    shade = (count / support[true]) ** (1 if true == predicted else 0.4)
                    cells.append({"label": self.known[predicted], "count": count, "shade": shade})
                elif self.many_labels and cells and "gap" in cells[-1]:
                    cells[-1]["gap"] += 1
                else:
                    cells.append({"gap": 1})
            rows.append((self.known[true], cells))
        return {"labels": [self.known[label] for label in order], "rows": rows}

    def automation(self) -> list[Row]:
        chosen = [run_results.automation(self.run, self.precision)] if self.precision else []
        rows = {row["target"]: row for row in [*self.report["automation"], *chosen]}
        return [rows[target] for target in sorted(rows)]

    def precision_recall(self) -> LineChart:
        curves = self.report["pr_curves"]
        own = [] if self.many_labels else [(self.known[each["label"]], each) for each in curves["labels"]]
        return run_charts.precision_recall([*own, (None, curves["micro"])])

    def calibration(self) -> LineChart:
        return run_charts.calibration(self.report["calibration"]["bins"], self.items_url)

    def learning_curve(self) -> Row | None:
        curve = run_results.result_of(self.run.curve_job)
        return curve and curve | {"chart": run_charts.learning_curve(curve["points"])}

    def candidates(self) -> list[Row] | None:
        return run_results.result_of(self.run.candidates_job)

    def worst_errors(self) -> list[Row]:
        return with_items(self.run, self.report["worst_errors"])

    def _named(self, row: Row) -> Row:
        return row | {"label": self.known[row["label"]]}


def with_items(run: Run, rows: list[Row]) -> list[Row]:
    """Predictions with their items and labels in place of ids."""
    items, known = run_results.items_of(run, rows), run_results.labels_of(run)
    return [
        row
        | {"item": item, "excerpt": _excerpt(item)}
        | {key: [known[pk] for pk in row[key]] for key in ("truth", "predicted")}
        for row in rows
        if (item := items.get(row["item"]))
    ]


def _excerpt(item: Item) -> str:
    columns = ", ".join(f"{name}: {cell}" for name, cell in (item.data or {}).items())
    return Truncator(item.text.strip() or columns or "(empty)").chars(400)
