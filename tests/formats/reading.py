"""Reads test files the way an import does."""

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path

from annotation.formats.guess import guess_mapping
from annotation.formats.mapping import Mapping
from annotation.formats.opening import open_table
from annotation.formats.records import Record, read_records
from annotation.formats.table import Refusal, Table

SAMPLES = Path(__file__).parent / "samples"
NUMBERED = {"10": "alice", "11": "bob", "12": "carol"}  # Label Studio's ids for the samples' annotators


@dataclass
class Read:
    table: Table
    mapping: Mapping
    records: list[Record]
    refusals: list[Refusal]

    @property
    def pairs(self):
        return [(record.text, record.labels) for record in self.records]

    @property
    def votes(self):
        return [(record.id, *vote[:3]) for record in self.records for vote in record.votes]


def read_path(path, options=None, **chosen):
    with open_table(path, options=options) as table:
        mapping = guess_mapping(table, **chosen)
        rows = list(read_records(table, mapping))
    records = [row for row in rows if isinstance(row, Record)]
    return Read(table, mapping, records, [row for row in rows if isinstance(row, Refusal)])


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
