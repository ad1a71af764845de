"""How long work reports on itself. A callback may raise to cancel the work."""

from collections.abc import Callable

Progress = Callable[[float, str], None]


def silent(fraction: float, message: str) -> None:
    """Reports to nobody."""


def part(progress: Progress, start: float, end: float, message: str = "") -> Progress:
    """The callback for a step that fills `start` to `end` of the whole; `message` replaces the step's own."""
    return lambda fraction, own: progress(start + fraction * (end - start), message or own)
