"""One text per line."""

from annotation.formats.names import fold
from annotation.formats.table import Row, Source, Table
from annotation.formats.text import TextFile


def read(source: Source, text: TextFile) -> Table:
    header = source.options.header
    if header is None:
        header = fold(text.head().lstrip().partition("\n")[0]) == "text"
    rows = (Row(number, [line.rstrip("\r\n")]) for number, line in enumerate(text.lines(), 1) if line.strip())
    if header:
        next(rows, None)
    return Table("plain text", ["text"], rows, text.progress, has_header=header)
