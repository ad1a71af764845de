"""Geometry for the SVG charts in templates/parts. Render with `{% line_chart chart %}`."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

WIDTH, HEIGHT = 560, 260
LEFT, RIGHT, TOP, BOTTOM = 72, 24, 12, 46


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    title: str = ""
    url: str = ""
    interval: tuple[float, float] | None = None


@dataclass(frozen=True)
class Series:
    name: str
    points: Sequence[Point]
    colour: int = 0
    dots: bool = True
    dashed: bool = False


@dataclass(frozen=True)
class Axis:
    title: str
    bounds: tuple[float, float] | None = None
    format: Callable[[float], str] = "{:,g}".format
    whole: bool = False

    def ticks(self, values: Sequence[float]) -> list[float]:
        """About five round numbers that span the values."""
        low, high = self.bounds or (min(values, default=0), max(values, default=1))
        rough = ((high - low) or abs(high) or 1) / 5
        magnitude = 10 ** math.floor(math.log10(rough))
        step = next(magnitude * n for n in (1, 2, 5, 10) if magnitude * n >= rough * 0.999)
        step = max(step, 1) if self.whole else step
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        return [round(n * step, 10) for n in range(first, max(last, first + 1) + 1)]


@dataclass(frozen=True)
class LineChart:
    description: str
    series: Sequence[Series]
    x: Axis
    y: Axis

    def layout(self) -> dict[str, Any]:
        points = [point for series in self.series for point in series.points]
        x_ticks = self.x.ticks([point.x for point in points])
        y_ticks = self.y.ticks([y for point in points for y in (point.y, *(point.interval or ()))])
        across = _scale(x_ticks, LEFT, WIDTH - RIGHT)
        up = _scale(y_ticks, HEIGHT - BOTTOM, TOP)

        def place(point: Point) -> dict[str, Any]:
            title = point.title or f"{self.x.format(point.x)}: {self.y.format(point.y)}"
            interval = [up(y) for y in point.interval or ()]
            return {
                "x": across(point.x),
                "y": up(point.y),
                "title": title,
                "url": point.url,
                "interval": interval,
            }

        return {
            "chart": self,
            "x_ticks": [(across(tick), self.x.format(tick)) for tick in x_ticks],
            "y_ticks": [(up(tick), self.y.format(tick)) for tick in y_ticks],
            "lines": [(series, [place(point) for point in series.points]) for series in self.series],
        }


def _scale(ticks: Sequence[float], start: float, end: float) -> Callable[[float], float]:
    return lambda value: round(start + (end - start) * (value - ticks[0]) / (ticks[-1] - ticks[0]), 1)
