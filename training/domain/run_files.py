"""What a run keeps in storage: its snapshot, model, predictions and report."""

import os
import shutil
from typing import Any

import orjson
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from labelwright.errors import Conflict
from training.learn.dataset import Dataset
from training.learn.model import Model
from training.learn.predictions import Predictions
from training.models.runs import Run

SNAPSHOT, MODEL, REPORT = "snapshot.zip", "model.npz", "report.json"
HOLDOUT, OUT_OF_FOLD = "holdout.npz", "out_of_fold.npz"


def _path(run: Run, name: str = "") -> str:
    return f"projects/{run.project_id}/runs/{run.pk}/{name}"


def exists(run: Run, name: str) -> bool:
    return default_storage.exists(_path(run, name))


def read(run: Run, name: str) -> bytes:
    try:
        with default_storage.open(_path(run, name)) as file:
            return file.read()
    except FileNotFoundError as error:
        raise Conflict(f"The file {name} of run {run.number} is missing from storage.") from error


def write(run: Run, name: str, data: bytes) -> None:
    """Whole or not at all, so that neither a reader nor a job that is tried again meets half a file."""
    draft = default_storage.save(_path(run, f"{name}.draft"), ContentFile(data))
    os.replace(default_storage.path(draft), default_storage.path(_path(run, name)))


def remove(run: Run) -> None:
    shutil.rmtree(default_storage.path(_path(run)), ignore_errors=True)


def snapshot(run: Run) -> Dataset:
    return Dataset.from_bytes(read(run, SNAPSHOT))


def model(run: Run) -> Model:
    return Model.from_bytes(read(run, MODEL))


def holdout(run: Run) -> Predictions:
    return Predictions.from_bytes(read(run, HOLDOUT))


def out_of_fold(run: Run) -> Predictions:
    return Predictions.from_bytes(read(run, OUT_OF_FOLD))


def report(run: Run) -> dict[str, Any]:
    return orjson.loads(read(run, REPORT))
