"""Values to cells and back. Exports and imports share these pairs, so that they stay each other's inverse."""

import ast
import datetime
import json
import math
import re
from collections.abc import Sequence
from typing import Any

from annotation.formats.names import tidy

# A plain negative number runs nothing, and must stay a number for pandas.
_RUNS = r"(?!-[0-9]+(?:\.[0-9]+)?\Z)(?:\s*[=+\-@]|[\t\r])"
_NEEDS_QUOTE = re.compile(f"'*{_RUNS}")
_HAS_QUOTE = re.compile(f"'+{_RUNS}")
_LONGEST_LIST = 20_000


def escape_formula(cell: str) -> str:
    """Put `'` before a cell that a spreadsheet would run, and before one that already looks escaped."""
    return "'" + cell if _NEEDS_QUOTE.match(cell) else cell


def unescape_formula(cell: str) -> str:
    return cell[1:] if _HAS_QUOTE.match(cell) else cell


def join_labels(labels: Sequence[str] | None) -> str:
    """Empty for no label, `[]` for none of these, `a|b`, or a JSON list where that would mislead."""
    if labels is None:
        return ""
    joined = "|".join(labels)
    if labels and not joined.startswith(("[", "{")) and joined.count("|") == len(labels) - 1:
        return joined
    return to_cell(list(labels))


def split_labels(cell: str, separator: str = "|") -> tuple[str, ...] | None:
    """The labels in a cell. None means that it gives no answer, and () that no label applies."""
    cell = cell.strip()
    if not cell:
        return None
    names = _as_list(cell) if cell[0] in "[{" and len(cell) < _LONGEST_LIST else None
    if names is not None:
        return _distinct(names)
    return _distinct(cell.split(separator) if separator else [cell]) or None


def _distinct(names: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(tidy, names))))


def _as_list(cell: str) -> list[str] | None:
    # pandas writes lists as Python does; Label Studio wraps them in {"choices": ...}.
    for parse in (json.loads, ast.literal_eval):
        try:
            value = parse(cell)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        if isinstance(value, dict):
            value = value.get("choices")
        return [to_cell(name) for name in value] if isinstance(value, list) else None
    return None


def to_cell(value: Any) -> str:
    """A typed value (from JSON, a workbook, Parquet or SQL) as the text that a CSV file would hold."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        if math.isnan(value):
            return ""
        return str(int(value)) if value.is_integer() and abs(value) < 2**53 else repr(value)
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=to_cell)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, bytes | memoryview):
        return bytes(value).decode(errors="surrogateescape")
    return str(value)


def is_true(cell: str) -> bool | None:
    """A yes-or-no cell, where empty is no. None if it is neither."""
    word = cell.strip().casefold()
    if word in ("1", "1.0", "true", "yes", "y", "x"):
        return True
    return False if word in ("", "0", "0.0", "false", "no", "n") else None
