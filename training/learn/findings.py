"""What a check found, as it is stored and shown."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

Finding = dict[str, Any]
MAX_ITEMS = 200


def finding(
    kind: str,
    message: str,
    remedy: str,
    *,
    items: Iterable[int] = (),
    labels: Iterable[int] = (),
    column: str | None = None,
    words: Iterable[str] = (),
) -> Finding:
    return {
        "kind": kind,
        "message": message,
        "remedy": remedy,
        "items": [int(item) for item in islice(items, MAX_ITEMS)],
        "labels": [int(label) for label in labels],
        "column": column,
        "words": list(words),
    }


def quoted(names: Iterable[str], most: int = 5) -> str:
    listed = [f"“{name}”" for name in names]
    return ", ".join(listed[:most]) + (f" and {len(listed) - most} more" if len(listed) > most else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
