"""Opens any supported file as a table, going by what it holds before what it is called."""

import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from annotation.formats import (
    archives,
    delimited,
    doccano,
    excel,
    fasttext,
    json_records,
    label_studio,
    limits,
    mturk,
    own_exports,
    parquet,
    plain,
    toloka,
)
from annotation.formats.archives import Member
from annotation.formats.table import FormatError, ReadOptions, Source, Table, choose_sheet, listed
from annotation.formats.text import TextFile, check_encoding

_TABLE_SUFFIXES = (*delimited.SUFFIXES, *json_records.SUFFIXES, *excel.SUFFIXES, ".parquet", ".data", ".gz")
_NOT_TABLES = {
    b"%PDF-": "a PDF",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"SQLite format": "a SQLite database, which is read with a query",
    b"7z\xbc\xaf": "a 7z archive",
    b"Rar!\x1a": "a RAR archive",
    b"BZh91AY": "a bzip2 archive",
    b"\xfd7zXZ": "an xz archive",
    b"<!doctype html": "a web page",
    b"<html": "a web page",
    b"<?xml": "XML",
}
_SUPPORTED = "Use CSV, TSV, Excel, JSON, JSONL, Parquet or plain text, or a zip or gzip of one."


@contextmanager
def open_table(path: str | Path, *, name: str = "", options: ReadOptions | None = None) -> Iterator[Table]:
    """Raises FormatError, here or while the rows are read. `name` is the file's name if `path` hides it."""
    path = Path(path)
    with ExitStack() as stack:
        source = Source(path, name or path.name, options or ReadOptions(), stack)
        check_encoding(source.options.encoding)
        try:
            if path.is_dir():
                table = _read_members(source, archives.folder_members(path), 0)
            else:
                check_file_size(path.stat().st_size)
                table = _read_file(source, 0)
        except archives.DAMAGE as error:
            raise archives.damaged(error) from None
        except OSError as error:
            raise FormatError(f"{source.name} cannot be read: {error.strerror or error}.") from None
        for tool in (mturk, toloka, label_studio, doccano, own_exports):
            if not table.preset and tool.recognises(table):
                table = tool.adapt(table)
        yield table


def check_file_size(size: int) -> None:
    if size > limits.FILE_BYTES:
        raise FormatError(f"The file is larger than the limit of {limits.megabytes(limits.FILE_BYTES)}.")


def _read_file(source: Source, depth: int) -> Table:
    if depth > limits.ARCHIVE_DEPTH:
        raise FormatError(f"Archives are nested more than {limits.ARCHIVE_DEPTH} deep, which is the limit.")
    with source.path.open("rb") as file:
        start = file.read(262)
    if start.startswith(b"\x1f\x8b"):
        return _read_file(archives.unpack(source, archives.gzip_member(source)), depth + 1)
    if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        archive = source.stack.enter_context(zipfile.ZipFile(source.path))
        if "word/document.xml" in archive.namelist():
            raise FormatError(f"The file is a Word document. {_SUPPORTED}")
        if not excel.is_workbook(archive):
            return _read_members(source, archives.zip_members(source, archive), depth)
        excel.check_size(archive)
        return excel.read(source)
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        return excel.read(source)
    if start.startswith(b"PAR1\x15") or source.suffix == ".parquet":
        return parquet.read(source)
    if start.endswith(b"ustar"):
        raise FormatError("The file is a tar archive. Unpack it, and import the folder or a zip of it.")
    for mark, kind in _NOT_TABLES.items():
        if start.lstrip().lower().startswith(mark.lower()):
            raise FormatError(f"The file is {kind}. {_SUPPORTED}")
    return _read_text(source)


def _read_text(source: Source) -> Table:
    text = TextFile(source)
    head = text.head()
    if not head.strip():
        raise FormatError("The file is empty.")
    if sum(character < "\t" or "\udc80" <= character <= "\udcff" for character in head[:2000]) > 50:
        raise FormatError(f"The file is not {text.encoding} text. {_SUPPORTED}")
    table = _parse_text(source, text, head)
    if not (source.options.encoding or text.encoding.startswith("utf")):
        table.notes.append(
            f"The encoding was taken to be {text.encoding}. If accents look wrong, name another."
        )
    return table


def _parse_text(source: Source, text: TextFile, head: str) -> Table:
    if not source.options.delimiter:
        if json_records.recognises(source, head):
            return json_records.read(source, text)
        if fasttext.recognises(head):
            return fasttext.read(text)
    delimiter = delimited.find_delimiter(source, head)
    return delimited.read(source, text, delimiter) if delimiter else plain.read(source, text)


def _read_members(source: Source, members: list[Member], depth: int) -> Table:
    def read(member: Member, sheet: str = "") -> Table:
        return _read_file(archives.unpack(source, member, sheet=sheet), depth + 1)

    if len(members) == 1:
        table = read(members[0], source.options.sheet)
        return doccano.merge(members, read) if doccano.recognises(table) else table
    tables = [member for member in members if member.path.suffix.lower() in _TABLE_SUFFIXES]
    in_folders = len({member.path.parent for member in members}) > 1
    if not tables and in_folders and not source.options.sheet:
        return archives.documents(source, members)
    choices = [member.name for member in members]
    if source.options.sheet:
        chosen = members[choices.index(choose_sheet(source.options.sheet, choices))]
    else:
        chosen = max(tables or members, key=lambda each: ("train" in each.path.stem.lower(), each.size))
    table = read(chosen)
    if not source.options.sheet:
        if doccano.recognises(table):
            return doccano.merge(tables, read)
        if not tables and (table.format == "plain text" or len(members) > 20):
            return archives.documents(source, members)
        table.notes.append(f"Read only {chosen.name}. The files are: {listed(choices)}.")
    table.sheet, table.sheets = chosen.name, choices
    return table
