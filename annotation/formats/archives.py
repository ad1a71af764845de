"""Zip and gzip files, and folders: what they hold, unpacked within the limits."""

import gzip
import lzma
import os
import re
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from annotation.formats import limits
from annotation.formats.table import FormatError, Refusal, Row, Rows, Source, Table, check_unpacked
from annotation.formats.text import detect_encoding

# zipfile raises RuntimeError for a password or a rare compression method, and UnicodeError for a broken name.
DAMAGE = (
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    RuntimeError,
    UnicodeError,
)
_NOT_DATA = re.compile(
    r"(^|/)(\.|__MACOSX/|~\$)"
    r"|(^|/)(readme|licen[cs]e|citation|index$|thumbs\.db|desktop\.ini|datapackage\.json)[^/]*$"
    r"|\.(names|pdf|png|jpe?g|gif|docx?|py|r|ipynb)$",
    re.IGNORECASE,
)


class Member(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes] | gzip.GzipFile]

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name)


def zip_members(source: Source, archive: zipfile.ZipFile) -> list[Member]:
    members = _data_files(
        [
            Member(_name(info), info.file_size, partial(archive.open, info))
            for info in archive.infolist()
            if not info.is_dir()
        ]
    )
    check_unpacked(sum(member.size for member in members), source.path.stat().st_size)
    return members


def _name(info: zipfile.ZipInfo) -> str:
    name = info.filename.replace("\\", "/")
    if info.flag_bits & 0x800 or name.isascii():
        return name
    # macOS and Windows write names in their own encoding without saying so.
    raw = name.encode("cp437", errors="replace")
    return raw.decode(detect_encoding(raw), errors="replace")


def folder_members(folder: Path) -> list[Member]:
    return _data_files(
        [
            Member(path.relative_to(folder).as_posix(), path.stat().st_size, partial(_open_file, path))
            for path in folder.rglob("*")
            if path.is_file()
        ]
    )


def _open_file(path: Path) -> IO[bytes]:
    return path.open("rb")


def gzip_member(source: Source) -> Member:
    return Member(re.sub(r"(?i)\.gz(ip)?$", "", source.name), 0, partial(gzip.GzipFile, source.path))


def _data_files(members: list[Member]) -> list[Member]:
    if len(members) > limits.ARCHIVE_FILES:
        raise FormatError(f"It holds more than {limits.ARCHIVE_FILES:,} files, which is the limit.")
    members = [member for member in members if not _NOT_DATA.search(member.name)]
    if not members:
        raise FormatError("There is no data file in it.")
    return sorted(members, key=lambda member: member.name)


def unpack(source: Source, member: Member, **options: Any) -> Source:
    """The member as a temporary file. Its name never becomes part of a path."""
    path = Path(source.stack.enter_context(tempfile.TemporaryDirectory(prefix="labelwright-")), "unpacked")
    with member.open() as packed, path.open("wb") as file:
        while block := packed.read(limits.MB):
            file.write(block)
            # A zip states its sizes; a gzip shows them only as it is read.
            if isinstance(packed, gzip.GzipFile):
                check_unpacked(file.tell(), os.lseek(packed.fileno(), 0, os.SEEK_CUR))
    return replace(source, path=path, name=member.name, options=replace(source.options, **options))


def documents(source: Source, members: list[Member]) -> Table:
    """Each file is one text. Where the files are spread over folders, each folder is a label."""
    labelled = len({member.path.parent for member in members}) > 1
    top = min((member.path.parent for member in members), key=lambda folder: len(folder.parts))
    if not all(member.path.is_relative_to(top) for member in members):
        top = top.parent
    line = 0

    def rows() -> Rows:
        nonlocal line
        for line, member in enumerate(members, 1):
            if member.size > 4 * limits.CELL_CHARACTERS:
                reason = f"The file is longer than the limit of {limits.CELL_CHARACTERS:,} characters."
                yield Refusal(line, reason, ["", member.name])
                continue
            try:
                with member.open() as file:
                    data = file.read()
            except (*DAMAGE, OSError) as error:
                raise damaged(error) from None
            encoding = source.options.encoding or detect_encoding(data)
            try:
                text = data.decode(encoding)
            except UnicodeError:
                yield Refusal(line, f"The file is not valid {encoding} text.", ["", member.name])
                continue
            label = "" if member.path.parent == top else member.path.parent.name
            yield Row(line, [text.strip("\ufeff\r\n"), member.path.name, label][: 2 + labelled])

    columns = ["text", "file", "label"][: 2 + labelled]
    preset = {"separator": ""} if labelled else {}
    return Table("one text per file", columns, rows(), lambda: line / len(members), preset=preset)


def damaged(error: Exception) -> FormatError:
    if "password" in str(error):
        return FormatError("The archive has a password. Unpack it first.")
    return FormatError(f"The archive is damaged or cut short: {error}.")
