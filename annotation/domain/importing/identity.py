"""What an item is known by, and what its duplicates share. Stored items depend on these hashes never changing."""

import string
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from hashlib import blake2b

import numpy as np

from annotation.formats.cells import to_cell
from annotation.formats.records import Record

_NOT_WORDS = (string.punctuation + string.whitespace).encode()


def digest(data: bytes) -> int:
    return int.from_bytes(blake2b(data, digest_size=8).digest(), signed=True)


def key_of_id(ref: str) -> int:
    return digest(b"id\0" + ref.encode())


def key_of_content(record: Record) -> int:
    content = plain(record.text)
    if record.columns or record.group or record.time:
        content += _joined(record.columns) + f"\0{record.group}\0{record.time or ''}".encode()
    return digest(b"content\0" + content)


def key_of_repeat(key: int, occurrence: int) -> int:
    """Equal rows of one file are separate items; the first has occurrence 0."""
    return digest(f"repeat\0{key}\0{occurrence}".encode()) if occurrence else key


def plain(text: str) -> bytes:
    """Equal for one text however its spaces, line ends and accents were saved."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text)
    if "  " in text or not text.isprintable():
        return " ".join(text.split()).encode()
    return text.strip().encode()


def fingerprint(text: str, columns: dict[str, str] | None = None) -> int:
    """Equal for texts that differ only in case, spacing and punctuation, and for equal rows without text."""
    if not text:
        return digest(_joined(columns or {}))
    folded = (text if text.isascii() else unicodedata.normalize("NFKC", text)).casefold().encode()
    return digest(folded.translate(None, _NOT_WORDS) or folded)


def _joined(columns: dict[str, str]) -> bytes:
    return b"".join(sorted(plain(f"\0{name.casefold()}\0{_value(cell)}") for name, cell in columns.items()))


def _value(cell: str) -> str:
    """Equal for 3500, 3500.0 and 3.5E+03, which is how spreadsheets and pandas may save one number."""
    if cell[-1:].isdigit() and ("." in cell or "E" in cell):
        with suppress(ValueError):
            return to_cell(float(cell))
    return cell


class Tally:
    """Counts hashes in 8 bytes each, where a dict would take a hundred."""

    def __init__(self) -> None:
        self._sorted = np.empty(0, np.int64)

    def counts(self, hashes: Sequence[int]) -> list[int]:
        wanted = np.array(hashes, np.int64)
        order = wanted.argsort()  # Searching in order stays in the processor's cache.
        find = self._sorted.searchsorted
        wanted[order] = find(wanted[order], "right") - find(wanted[order])
        return wanted.tolist()

    def add(self, hashes: Sequence[int] | np.ndarray) -> None:
        new = np.sort(np.array(hashes, np.int64))
        self._sorted = np.insert(self._sorted, self._sorted.searchsorted(new), new)

    def occurrences(self, hashes: Sequence[int]) -> list[int]:
        """Adds the hashes, and says how often each had come before."""
        met: dict[int, int] = {}
        result = []
        for value, earlier in zip(hashes, self.counts(hashes), strict=True):
            met[value] = met.get(value, earlier - 1) + 1
            result.append(met[value])
        self.add(hashes)
        return result
