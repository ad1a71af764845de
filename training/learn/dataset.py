"""The frozen, labelled items that a run learns from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

MIN_TRAINING_ITEMS = 10
MIN_TEST_ITEMS = 5


class NotEnoughData(ValueError):
    """No honest run is possible; the message says what is missing."""


class Example(NamedTuple):
    id: int
    text: str
    labels: tuple[int, ...]
    test: bool = False
    group: str = ""
    train_only: bool = False
    time: float | None = None
    columns: Mapping[str, Any] = {}
    key: str = ""


@dataclass(frozen=True)
class Dataset:
    examples: Sequence[Example]
    label_names: Mapping[int, str]
    multilabel: bool = False

    def __len__(self) -> int:
        return len(self.examples)

    @cached_property
    def ids(self) -> np.ndarray:
        return np.array([example.id for example in self.examples], np.int64)

    @cached_property
    def label_ids(self) -> list[int]:
        """The labels that have an example, in the order of every matrix's columns."""
        return sorted({label for example in self.examples for label in example.labels})

    @cached_property
    def truth(self) -> np.ndarray:
        """Items by labels, true where the item has the label."""
        position = {label: column for column, label in enumerate(self.label_ids)}
        truth = np.zeros((len(self), len(position)), bool)
        for row, example in enumerate(self.examples):
            if not self.multilabel and len(example.labels) != 1:
                raise ValueError(f"Item {example.id} needs exactly one label.")
            for label in example.labels:
                truth[row, position[label]] = True
        return truth

    @cached_property
    def train_only(self) -> np.ndarray:
        return np.array([example.train_only for example in self.examples], bool)

    @cached_property
    def test(self) -> np.ndarray:
        """A training-only item is no fair sample, so it is never a test item, whatever its side says."""
        return np.array([example.test for example in self.examples], bool) & ~self.train_only

    def column(self, name: str) -> list[Any]:
        return [example.columns.get(name) for example in self.examples]

    def without(self, item_ids: Iterable[int]) -> "Dataset":
        erased = set(item_ids)
        return replace(self, examples=[example for example in self.examples if example.id not in erased])


def require_enough(dataset: Dataset, features: Sequence[str] = ()) -> None:
    """Raise NotEnoughData unless a run can both learn and be scored."""
    missing = []
    tested = int(dataset.test.sum())
    for count, least, side in (
        (len(dataset) - tested, MIN_TRAINING_ITEMS, "training"),
        (tested, MIN_TEST_ITEMS, "test"),
    ):
        if count < least:
            missing.append(f"{least - count} more labelled {side} items ({count} of at least {least})")
    taught = int(dataset.truth[~dataset.test].any(axis=0).sum())
    if taught < (1 if dataset.multilabel else 2):
        missing.append(
            "training items of " + ("at least one label" if dataset.multilabel else "at least two labels")
        )
    if missing:
        raise NotEnoughData(f"Too little data to train. It needs {' and '.join(missing)}.")
    for name in features:
        if all(cell in (None, "") for cell in dataset.column(name)):
            raise NotEnoughData(f"No labelled item has a value in the feature column “{name}”.")
    if not features and not any(example.text.strip() for example in dataset.examples):
        raise NotEnoughData("The items have no text. Choose the columns to use as features.")
