"""A text file as lines."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import chardet

from annotation.formats import limits
from annotation.formats.table import FormatError, Source

_SAMPLE_BYTES = 64 * 1024
_FENCE = "```"
# A few Western accents pass for these rarer code pages.
_NAMED_ONLY = ("cp1257", "cp1258", "iso8859-13")


def detect_encoding(data: bytes) -> str:
    found = chardet.detect(
        data,
        prefer_superset=True,
        compat_names=False,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=_NAMED_ONLY,
    )
    return found["encoding"] or "utf-8"  # chardet names none for a short text that holds a NUL


def check_encoding(name: str) -> None:
    try:
        "a".encode(name or "utf-8")
    except (LookupError, ValueError):
        raise FormatError(f"“{name}” is not an encoding. Try utf-8 or cp1252.") from None


def _telling_bytes(path: Path) -> bytes:
    """The first lines that are not plain ASCII, however far in they are. Plain ones would only dilute them."""
    sample = b""
    with path.open("rb") as file:
        while len(sample) < _SAMPLE_BYTES and (block := file.read(_SAMPLE_BYTES)):
            block += file.readline(_SAMPLE_BYTES)
            if _is_telling(block):
                sample += b"".join(line for line in block.splitlines(True) if _is_telling(line))
    return sample


def _is_telling(data: bytes) -> bool:
    return not data.isascii() or b"\0" in data


class TextFile:
    def __init__(self, source: Source) -> None:
        self.encoding = source.options.encoding or detect_encoding(_telling_bytes(source.path))
        # Bytes that do not decode are kept as surrogates, so that only their own row is refused.
        file = source.path.open(encoding=self.encoding, errors="surrogateescape", newline="")
        self.file = source.stack.enter_context(file)
        self.size = source.path.stat().st_size

    def progress(self) -> float:
        return os.lseek(self.file.fileno(), 0, os.SEEK_CUR) / max(self.size, 1)

    def rewind(self) -> None:
        self.file.seek(0)
        if self.read(1) != "\ufeff":
            self.file.seek(0)

    def read(self, size: int) -> str:
        try:
            return self.file.read(size)
        except UnicodeError:
            raise self._undecodable() from None

    def head(self) -> str:
        self.rewind()
        return self.read(_SAMPLE_BYTES)

    def lines(self) -> Iterator[str]:
        """Every line from the start, with its line end. A Markdown fence around them reads as empty lines."""
        fenced = self.head().startswith(_FENCE)
        self.rewind()
        try:
            for number, line in enumerate(iter(partial(self.file.readline, limits.ROW_CHARACTERS), ""), 1):
                if len(line) == limits.ROW_CHARACTERS:
                    raise row_too_long(number)
                yield "\n" if fenced and line.startswith(_FENCE) else line
        except UnicodeError:
            raise self._undecodable() from None

    def _undecodable(self) -> FormatError:
        return FormatError(f"The file is not valid {self.encoding} text. It may have been cut short.")


def row_too_long(line: int) -> FormatError:
    return FormatError(
        f"Line {line:,} is longer than the limit of {limits.ROW_CHARACTERS:,} characters for one row."
    )
