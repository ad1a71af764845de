"""Numeric and categorical columns as numbers. An encoding is plain JSON, so it is stored with the model."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

MISSING = {"", "na", "n/a", "nan", "null", "none", "?", "-"}
MAX_CATEGORIES = 200
KNOTS = 6
MAX_DEVIATIONS = 5
_THOUSANDS = re.compile(r"-?\d{1,3}(,\d{3})+(\.\d+)?")
_DECIMAL_COMMA = re.compile(r"\d,(\d{1,2}|\d{4,})\b|\b0,\d")

Encoding = dict[str, Any]


def category(cell: Any) -> str:
    """One spelling for a cell, whether it came as text from a file or as a JSON value."""
    text = str(cell).strip().casefold()
    return "" if text in MISSING else text.removesuffix(".0")


def number(cell: Any, decimal_comma: bool = False) -> float | None:
    """NaN for an empty cell, None for one that is not a number."""
    text = category(cell).strip("$€£% ")
    if "," in text and decimal_comma:
        text = text.replace(".", "").replace(",", ".")
    elif _THOUSANDS.fullmatch(text):
        text = text.replace(",", "")
    try:
        value = float(text or "nan")
    except ValueError:
        return None
    return value if abs(value) < 1e150 else math.nan


def _has_decimal_commas(cells: Sequence[Any]) -> bool:
    return any(_DECIMAL_COMMA.search(text) for text in map(str, cells) if "," in text)


def numbers(cells: Sequence[Any]) -> np.ndarray | None:
    """The column as floats if it is numeric. A few stray words in it count as empty cells."""
    decimal_comma = _has_decimal_commas(cells)
    parsed = [number(cell, decimal_comma) for cell in cells]
    values = np.array(parsed, float)
    known = np.isfinite(values).sum()
    return values if known and parsed.count(None) <= 0.05 * known else None


def fit_encoding(name: str, cells: Sequence[Any]) -> Encoding:
    values = numbers(cells)
    if values is None:
        common = Counter(map(category, cells)).most_common(MAX_CATEGORIES)
        return {"name": name, "categories": [value for value, _ in common]}
    known = values[np.isfinite(values)]
    # Cutting the tails keeps one mistyped value from flattening all the others.
    low, high = np.quantile(known, [0.01, 0.99])
    trimmed = known.clip(low, high)
    return {
        "name": name,
        "decimal_comma": _has_decimal_commas(cells),
        "blanks": sorted({category(cells[row]) for row in np.flatnonzero(np.isnan(values)).tolist()}),
        "mean": float(trimmed.mean()),
        "scale": float(trimmed.std() or known.std() or 1),
        "knots": np.unique(np.quantile(trimmed, np.linspace(0, 1, KNOTS))).tolist(),
    }


def width(encoding: Encoding) -> int:
    return len(encoding["categories"]) if "categories" in encoding else len(encoding["knots"]) + 2


def encode(encodings: Sequence[Encoding], rows: Sequence[Mapping[str, Any]]) -> np.ndarray:
    blocks = [_encode(encoding, [row.get(encoding["name"]) for row in rows]) for encoding in encodings]
    return np.hstack(blocks, dtype=np.float32)


def _encode(encoding: Encoding, cells: Sequence[Any]) -> np.ndarray:
    block = np.zeros((len(cells), width(encoding)), np.float32)
    if "categories" in encoding:
        position = {value: column for column, value in enumerate(encoding["categories"])}
        columns = np.array([position.get(category(cell), -1) for cell in cells], int)
        block[columns >= 0, columns[columns >= 0]] = 1
        return block
    # A straight line, an "empty" flag, and one tent per knot so that the effect can bend.
    values = np.array([number(cell, encoding["decimal_comma"]) for cell in cells], float)
    known = np.isfinite(values)
    block[known, 0] = ((values[known] - encoding["mean"]) / encoding["scale"]).clip(
        -MAX_DEVIATIONS, MAX_DEVIATIONS
    )
    block[~known, 1] = 1
    for column, tent in enumerate(np.eye(len(encoding["knots"])), start=2):
        block[known, column] = np.interp(values[known], encoding["knots"], tent)
    return block


def validate(encodings: Sequence[Encoding], rows: Sequence[Mapping[str, Any]]) -> None:
    """Refuse a word where a number belongs, unless training met that word as an empty cell."""
    for encoding in (each for each in encodings if "knots" in each):
        for cell in (row.get(encoding["name"]) for row in rows):
            if number(cell, encoding["decimal_comma"]) is None and category(cell) not in encoding["blanks"]:
                raise ValueError(f"The column “{encoding['name']}” needs a number, not “{str(cell)[:40]}”.")
