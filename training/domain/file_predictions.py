"""Predicting every row of a file, read exactly as an import would read it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from annotation.domain import imports
from annotation.formats.cells import join_labels
from annotation.formats.guess import guess_mapping
from annotation.formats.opening import open_table
from annotation.formats.records import Record, read_records
from annotation.formats.table import FormatError, Refusal, Table, listed
from annotation.formats.writers import FORMATS, Dataset
from labelwright.errors import Refused
from training.domain import predicting, tallies
from training.domain.predictors import Predictor
from training.learn.columns import validate
from training.learn.progress import Progress, silent

ADDED = {"prediction": str, "probability": float}
BATCH = 200
PROBLEMS_KEPT = 10
# Every column but the text stays with the row, where the model may read it.
NO_ROLES: dict[str, Any] = dict.fromkeys(("id", "key", "label", "gold", "annotator", "split"), "") | {
    "vote_columns": [],
    "label_columns": [],
}


class _AsRead(Dataset):
    def header(self) -> list[str]:
        return list(self.fields)


class FilePrediction:
    """Each row comes out once, in order. One that cannot be read gets no prediction, and is counted."""

    def __init__(self, predictor: Predictor, table: Table, text_columns: Sequence[str]) -> None:
        self.predictor, self.table = predictor, table
        self.rows = self.unread = 0
        self.problems: list[str] = []
        model = predictor.model
        self._features = {name: table.find(name) for name in model.column_names}
        text = (list(text_columns) or self._as_imported()) if model.uses_text else []
        self._mapping = guess_mapping(table, text=text, **NO_ROLES)
        if model.uses_text and not self._mapping.text:
            raise Refused(f"Say which column holds the text. The columns are: {listed(table.columns)}.")

    def csv(self, progress: Progress = silent) -> Iterator[bytes]:
        fields: dict[str, type] = {}
        for name in self.table.columns:
            while name in ADDED or name in fields:
                name = f"earlier_{name}"
            fields[name] = str
        return FORMATS["csv"].write(_AsRead(fields | ADDED, self._predicted(progress)))

    def _as_imported(self) -> list[str] | None:
        """The text columns of the latest import, if this file has them too. None leaves them to be guessed."""
        text = imports.text_columns(self.predictor.run.project)
        return text if text and set(text) <= set(self.table.columns) else None

    def _predicted(self, progress: Progress) -> Iterator[tuple[Any, ...]]:
        records = map(self._checked, read_records(self.table, self._mapping))
        width = len(self.table.columns)
        while batch := list(islice(records, BATCH)):
            progress(self.table.progress(), "Predicting")
            answers = self._answer([record for record in batch if isinstance(record, Record)])
            for record in batch:
                self.rows += 1
                if isinstance(record, Record):
                    yield *record.cells, *next(answers)
                    continue
                self.unread += 1
                if self.unread <= PROBLEMS_KEPT:
                    self.problems.append(f"Line {record.line}: {record.reason}")
                yield *(record.cells + [""] * width)[:width], "", None
        tallies.write()

    def _checked(self, record: Record | Refusal) -> Record | Refusal:
        if isinstance(record, Record):
            record.columns = {name: record.columns.get(found, "") for name, found in self._features.items()}
            try:
                validate(self.predictor.model.encodings, [record.columns])
            except ValueError as error:
                return Refusal(record.line, str(error), record.cells)
        return record

    def _answer(self, records: list[Record]) -> Iterator[tuple[str, float]]:
        predictor = self.predictor
        texts, rows = [record.text for record in records], [record.columns for record in records]
        for each in predictor.named(predicting.answer(predictor, texts, rows)):
            chosen, chances = each["labels"], each["probabilities"]
            if chosen:
                yield join_labels(chosen), round(min(chances[name] for name in chosen), 4)
            elif predictor.model.multilabel:
                yield join_labels([]), round(1 - max(chances.values()), 4)
            else:
                yield "", round(max(chances.values()), 4)


@contextmanager
def opened(
    predictor: Predictor, path: str | Path, *, name: str = "", text_columns: Sequence[str] = ()
) -> Iterator[FilePrediction]:
    try:
        with open_table(path, name=name) as table:
            yield FilePrediction(predictor, table, text_columns)
    except FormatError as error:
        raise Refused(str(error)) from error
