"""Finds erased items among the rows that imports refused, which are often too broken to name their item."""

import re
from collections import defaultdict
from collections.abc import Iterable

from annotation.domain.importing import bulk
from annotation.models import Project
from annotation.models.imports import RefusedRow

# A shorter text could stand in an unrelated row by chance, so it counts only as a whole cell.
TELLING_LETTERS = 20
_NOT_LETTERS = re.compile(r"[\W_]+")


def blank(project: Project, *, texts: Iterable[str], refs: Iterable[str]) -> None:
    """Empty the rows that hold one of the texts or ids. They stay, so that every row is still accounted for."""
    rows = RefusedRow.objects.filter(origin__project=project).exclude(cells=[])
    if not rows.exists():
        return
    sought, ids = _Texts(texts), set(refs) - {""}
    holding = []
    for origin in project.imports.filter(pk__in=rows.values("origin")):
        columns, name = origin.report.get("columns", []), origin.report.get("mapping", {}).get("id")
        id_cell = slice(at := columns.index(name), at + 1) if name in columns else slice(0)
        for pk, cells in rows.filter(origin=origin).values_list("pk", "cells").iterator(250):
            if any(cell.strip() in ids for cell in cells[id_cell]) or sought.among(cells):
                holding.append(pk)
    RefusedRow.objects.filter(pk__in=bulk.listed(holding)).update(
        cells=[], reason="This item was erased for good."
    )


class _Texts:
    """Only letters and digits are compared: a broken row may have lost its commas and quotes."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._short: set[str] = set()
        self._by_start: dict[str, set[str]] = defaultdict(set)
        for text in texts:
            if len(letters := _letters(text)) < TELLING_LETTERS:
                self._short.add(letters or text.strip())
            # A text may have been joined from columns that do not stand side by side.
            for part in {letters, *map(_letters, text.split("\n\n"))}:
                if len(part) >= TELLING_LETTERS:
                    self._by_start[part[:TELLING_LETTERS]].add(part)
        self._short.discard("")

    def among(self, cells: list[str]) -> bool:
        if any((_letters(cell) or cell.strip()) in self._short for cell in cells):
            return True
        row = _letters("".join(cells))
        return any(
            row.startswith(part, start)
            for start in range(len(row))
            for part in self._by_start.get(row[start : start + TELLING_LETTERS], ())
        )


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text.casefold())
