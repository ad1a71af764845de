"""What a writer is given."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from annotation.formats.cells import join_labels
from annotation.formats.names import ITEM_KEY_COLUMN, words

BATCH_ROWS = 2000
BATCH_CHARACTERS = 2_000_000
# A column with one of these names would change the meaning of the file for our import.
_MEANINGFUL = ("label", "labels", "annotator", "split", "skip", ITEM_KEY_COLUMN)


@dataclass(frozen=True)
class Dataset:
    """A row has a value, or None, for each field, and then a string for each of the items' own columns.

    A field's type is str, int, float, bool or tuple, which stands for the names of labels.
    """

    fields: dict[str, type]
    rows: Iterable[Sequence[Any]]
    own_columns: Sequence[str] = ()
    # For the formats that can hold only so many rows.
    count: Callable[[], int] | None = None

    @property
    def types(self) -> list[type]:
        return [*self.fields.values(), *[str] * len(self.own_columns)]

    def names(self) -> list[str]:
        """A distinct name for every column: one of the items' own gives way to ours."""
        names = list(self.fields)
        reserved = set(map(words, (*names, *_MEANINGFUL)))
        for own in self.own_columns:
            name = own
            while words(name) in reserved or name in names or (name != own and name in self.own_columns):
                name = f"original_{name}"
            names.append(name)
        return names

    def header(self) -> list[str]:
        """The names in a spreadsheet, where an item's labels share one cell."""
        return ["label" if name == "labels" else name for name in self.names()]

    def batches(self) -> Iterator[list[Sequence[Any]]]:
        """A few thousand rows at a time, or fewer if their texts are long."""
        text = list(self.fields).index("text") if "text" in self.fields else None
        batch, size = [], 0
        for row in self.rows:
            batch.append(row)
            if text is not None:
                size += len(row[text])
            if len(batch) == BATCH_ROWS or size > BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch


label_cell = lru_cache(maxsize=4096)(join_labels)
