"""Predictions for items that the model had not seen. Every score, curve and comparison is made from these."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from training.learn.archive import pack, unpack

_BY_ITEM = ("item_ids", "groups", "probabilities", "truth", "predicted")


@dataclass(frozen=True, eq=False)
class Predictions:
    item_ids: np.ndarray
    groups: np.ndarray
    probabilities: np.ndarray
    truth: np.ndarray
    predicted: np.ndarray
    label_ids: np.ndarray
    multilabel: bool

    def __len__(self) -> int:
        return len(self.item_ids)

    def take(self, rows: np.ndarray) -> "Predictions":
        return replace(self, **{name: getattr(self, name)[rows] for name in _BY_ITEM})

    def without(self, item_ids: Iterable[int]) -> "Predictions":
        return self.take(~np.isin(self.item_ids, list(item_ids)))

    def labels_in(self, row: np.ndarray) -> list[int]:
        return self.label_ids[row].tolist()

    @property
    def correct(self) -> np.ndarray:
        return (self.truth == self.predicted).all(axis=1)

    def cell(self, true_label: int, predicted_label: int) -> list[int]:
        """The items behind one cell of the confusion matrix."""
        actual, given = self.truth, self.predicted
        if true_label != predicted_label:
            actual, given = actual & ~given, given & ~actual
        has = actual[:, self.label_ids == true_label].any(axis=1)
        return self.item_ids[has & given[:, self.label_ids == predicted_label].any(axis=1)].tolist()

    def to_bytes(self) -> bytes:
        arrays = {name: getattr(self, name) for name in (*_BY_ITEM, "label_ids")}
        return pack("predictions", {"multilabel": self.multilabel}, **arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Predictions":
        document, arrays = unpack("predictions", data)
        return cls(multilabel=document["multilabel"], **arrays)
