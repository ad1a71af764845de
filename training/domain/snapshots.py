"""Freezing a project's final labels into the data that a run learns from."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from annotation.domain import finals, labels
from annotation.formats.records import SIDES
from annotation.models import Import, Item, Project
from annotation.models.items import ItemQuerySet
from labelwright.errors import Refused
from training.learn.dataset import Dataset, Example, NotEnoughData, require_enough
from training.learn.settings import Settings

# Above this many labelled items, the worker is left to find what may be missing.
INSTANT_CHECK = 2000

Split = dict[str, Any] | None


def labelled(project: Project) -> ItemQuerySet:
    return Item.objects.visible(project).filter(answer__isnull=False)


def freeze(*, project: Project, split: Split = None, seed: int = 0) -> Dataset:
    """Every item with a final label in use, on its own side unless an experiment's `split` says otherwise."""
    finals.refresh(project)
    project.refresh_from_db(fields=["labels_stamp"])
    known = labels.of(project)
    names = {label.pk: label.name for label in known.active}
    mined = set(Import.objects.filter(project=project, train_only=True).values_list("pk", flat=True))

    @cache
    def in_use(answer: str) -> tuple[int, ...] | None:
        given = known.of(answer)
        kept = tuple(sorted(label.pk for label in given if label.pk in names))
        return kept if kept or (project.is_multilabel and not given) else None

    fields = ("pk", "text", "answer", "is_test", "group", "origin", "time", "data", "ref", "fingerprint")
    # Read at once, not streamed: one statement sees one moment, whatever is being labelled meanwhile.
    rows = labelled(project).order_by("pk").values_list(*fields)
    examples = []
    for pk, text, answer, test, group, origin, time, data, ref, fingerprint in rows:
        if (ids := in_use(answer)) is None:
            continue
        if split:
            test = _experiment_side(split, data or {}, f"{seed} {group or fingerprint}")
        train_only, seconds = origin in mined, time.timestamp() if time else None
        examples.append(
            Example(pk, text, ids, test and not train_only, group or "", train_only, seconds, data or {}, ref)
        )
    if split and "column" in split and not any(example.test for example in examples):
        raise Refused(f"No labelled item is marked “test” in the column “{split['column']}”.")
    return Dataset(examples, names, project.is_multilabel)


def _experiment_side(split: dict[str, Any], columns: dict[str, Any], lot: str) -> bool:
    if "column" in split:
        return SIDES.get(labels.fold(str(columns.get(split["column"])))) == "test"
    return random.Random(lot).random() < split["test_share"]


def refuse_too_little(*, project: Project, settings: Settings, split: Split = None) -> None:
    if not labelled(project)[INSTANT_CHECK:].exists():
        with refusing():
            require_enough(freeze(project=project, split=split, seed=settings.seed), settings.features)


@contextmanager
def refusing() -> Iterator[None]:
    try:
        yield
    except NotEnoughData as error:
        raise Refused(str(error), code="too_little_data") from error
