"""The charts of runs."""

from collections.abc import Sequence
from typing import Any

from annotation.models import Label
from labelwright.charts import Axis, LineChart, Point, Series
from training.models.runs import Run

GREY = 9
Figure = dict[str, Any]


def _share_axis(title: str) -> Axis:
    return Axis(title, (0, 1), "{:.0%}".format)


def _point(x: float, figure: Figure, name: str, url: str = "") -> Point:
    title = "{}: {value:.3f} ({low:.3f} to {high:.3f}) on {n:,} items".format(name, **figure)
    return Point(x, figure["value"], title, url, (figure["low"], figure["high"]))


def _guide(name: str, start: Point, end: Point) -> Series:
    return Series(name, [start, end], GREY, dots=False, dashed=True)


def history(finished: Sequence[Run], goal: float) -> LineChart | None:
    points = [
        _point(run.number, run.summary["macro_f1"], f"Run {run.number}", run.get_absolute_url())
        for run in reversed(finished)
        if run.summary and run.summary["macro_f1"]["value"] is not None
    ]
    if len(points) < 2:
        return None
    series = [Series("Hold-out", points), _guide("Goal", Point(points[0].x, goal), Point(points[-1].x, goal))]
    return LineChart("Macro-F1 across runs", series, Axis("Run", whole=True), Axis("Macro-F1"))


def precision_recall(curves: Sequence[tuple[Label | None, Figure]]) -> LineChart:
    """A curve without a label is that of all labels together."""
    series = [
        Series(
            f"{label.name if label else 'All labels'} (average precision {curve['average_precision']:.2f})",
            [Point(recall, precision) for recall, precision, _ in curve["points"]],
            label.colour if label else GREY,
            dots=False,
            dashed=label is None and len(curves) > 1,
        )
        for label, curve in curves
        if curve["points"]
    ]
    return LineChart("Precision against recall", series, _share_axis("Recall"), _share_axis("Precision"))


def calibration(bins: Sequence[Figure], items_url: str) -> LineChart:
    points = [
        _point(
            each["confidence"],
            each["accuracy"],
            f"Right when {each['confidence']:.0%} sure",
            items_url and f"{items_url}?band={min(int(each['confidence'] * 10), 9)}",
        )
        for each in bins
    ]
    series = [Series("This model", points), _guide("Perfectly calibrated", Point(0, 0), Point(1, 1))]
    return LineChart("Calibration", series, _share_axis("Confidence"), _share_axis("Right"))


def learning_curve(points: Sequence[Figure]) -> LineChart:
    def line(key: str) -> list[Point]:
        known = [each for each in points if each[key]["value"] is not None]
        return [_point(each["size"], each[key], f"From {each['size']:,} labels") for each in known]

    series = [
        Series("On the test items", line("macro_f1")),
        Series("On its own training items", line("train_macro_f1"), GREY, dots=False, dashed=True),
    ]
    return LineChart("Learning curve", series, Axis("Training items", whole=True), Axis("Macro-F1"))
