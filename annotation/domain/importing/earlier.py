"""The items that a project held before an import."""

from collections.abc import Collection
from itertools import chain, compress

import numpy as np

from annotation.domain.importing import identity
from annotation.models import Import, Item


class Earlier:
    """Once a file has outgrown them, their hashes are cheaper to hold than to look up in the growing indexes."""

    def __init__(self, origin: Import) -> None:
        items = Item.objects.filter(project=origin.project).order_by("pk")
        last = items.values_list("pk", flat=True).last()
        self.exist = last is not None
        self.have_text = bool(items.values_list("text", flat=True).first())
        self._items = items.filter(pk__lte=last or 0)
        self._rows_read = 0
        self._hashes: identity.Tally | None = None

    def count_rows(self, rows: int) -> None:
        self._rows_read += rows
        if self._hashes is None and not self._items[self._rows_read :].exists():
            self._hashes = identity.Tally()
            pairs = self._items.values_list("key", "fingerprint").iterator()
            self._hashes.add(np.fromiter(chain.from_iterable(pairs), np.int64))

    def candidates(self, hashes: Collection[int]) -> list[int]:
        """Those of the keys or fingerprints that an earlier item may have."""
        wanted = list(hashes)
        return wanted if self._hashes is None else list(compress(wanted, self._hashes.counts(wanted)))
