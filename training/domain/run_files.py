"""What a run keeps in storage: its snapshot, model, predictions and report."""

import gzip
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import orjson
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from labelwright.errors import Conflict
from training.learn.dataset import Dataset, Example
from training.learn.model import Model
from training.learn.predictions import Predictions
from training.models.runs import Run

SNAPSHOT, MODEL, REPORT = "snapshot.jsonl.gz", "model.npz", "report.json"
HOLDOUT, OUT_OF_FOLD = "holdout.npz", "out_of_fold.npz"


def _path(run: Run, name: str = "") -> str:
    return f"projects/{run.project_id}/runs/{run.pk}/{name}"


def exists(run: Run, name: str) -> bool:
    return default_storage.exists(_path(run, name))


def _open(run: Run, name: str) -> IO[bytes]:
    try:
        return default_storage.open(_path(run, name))
    except FileNotFoundError as error:
        raise Conflict(f"The file {name} of run {run.number} is missing from storage.") from error


def read(run: Run, name: str) -> bytes:
    with _open(run, name) as file:
        return file.read()


def write(run: Run, name: str, data: bytes) -> None:
    """Whole or not at all, so that neither a reader nor a job that is tried again meets half a file."""
    draft = default_storage.save(_path(run, f"{name}.draft"), ContentFile(data))
    os.replace(default_storage.path(draft), default_storage.path(_path(run, name)))


def remove(run: Run) -> None:
    shutil.rmtree(default_storage.path(_path(run)), ignore_errors=True)


def write_snapshot(run: Run, dataset: Dataset) -> None:
    """A line that describes it, then a line per item, so that it can be read without being held whole."""
    head = {
        "format": 1,
        "fields": Example._fields,
        "labels": list(dataset.label_names.items()),
        "multilabel": dataset.multilabel,
    }
    lines = b"\n".join(map(orjson.dumps, [head, *map(tuple, dataset.examples)]))
    write(run, SNAPSHOT, gzip.compress(lines, compresslevel=1, mtime=0))


@contextmanager
def streamed_snapshot(run: Run) -> Iterator[tuple[dict[str, Any], Iterator[Example]]]:
    with _open(run, SNAPSHOT) as stored, gzip.open(stored) as file:
        lines = map(orjson.loads, file)
        head = next(lines)
        yield head, (Example(id, text, tuple(labels), *rest) for id, text, labels, *rest in lines)


def snapshot(run: Run) -> Dataset:
    with streamed_snapshot(run) as (head, examples):
        return Dataset(list(examples), dict(head["labels"]), head["multilabel"])


def split_rows(run: Run) -> Iterator[tuple[str, str, tuple[str, ...], str, dict[str, Any]]]:
    """Each item's imported id, text, labels, side and columns, as the run had them."""
    left_out = set(report(run)["left_out"])
    with streamed_snapshot(run) as (head, examples):
        names = dict(head["labels"])
        for each in examples:
            side = "left out" if each.id in left_out else "test" if each.test else "train"
            yield each.key, each.text, tuple(names[label] for label in each.labels), side, dict(each.columns)


def model(run: Run) -> Model:
    return Model.from_bytes(read(run, MODEL))


def holdout(run: Run) -> Predictions:
    return Predictions.from_bytes(read(run, HOLDOUT))


def out_of_fold(run: Run) -> Predictions:
    return Predictions.from_bytes(read(run, OUT_OF_FOLD))


def report(run: Run) -> dict[str, Any]:
    return orjson.loads(read(run, REPORT))
