"""What an import would do, judged by its first rows. Nothing is stored."""

from collections import Counter
from dataclasses import dataclass, field

from annotation.domain import labels
from annotation.domain.importing import reading
from annotation.formats.mapping import Mapping
from annotation.formats.names import label_key
from annotation.formats.records import Record, read_records, refusal
from annotation.formats.table import SAMPLE_ROWS, Refusal, Table, take_head
from annotation.models import Import
from labelwright.errors import Refused

SHOWN_ROWS = 8
SHOWN_CHARACTERS = 240


@dataclass
class FoundLabel:
    name: str
    count: int
    is_new: bool


@dataclass
class Preview:
    problem: str = ""  # why the import cannot start as it is
    format: str = ""
    columns: list[str] = field(default_factory=list)
    sheet: str = ""
    sheets: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    mapping: Mapping = field(default_factory=Mapping)
    rows: list[list[str]] = field(default_factory=list)
    sampled: int = 0
    is_whole: bool = False  # the sample is the whole file
    labels: list[FoundLabel] = field(default_factory=list)
    annotators: list[str] = field(default_factory=list)
    refusals: list[tuple[int, str]] = field(default_factory=list)

    @property
    def has_new_labels(self) -> bool:
        return any(label.is_new for label in self.labels)

    @property
    def doubts_labels(self) -> bool:
        return sum(label.is_new for label in self.labels) > max(50, self.sampled * 0.4)


def preview(origin: Import) -> Preview:
    result = Preview()
    try:
        with reading.opened(origin) as table:
            result.format, result.columns, result.notes = table.format, table.columns, table.notes
            result.sheet, result.sheets = table.sheet, table.sheets
            masked = bool(origin.chosen.get("mask"))
            for row in table.sample[:SHOWN_ROWS]:
                cells = refusal(row.line, "", row.cells, masked=masked).cells
                result.rows.append(
                    [cell[:SHOWN_CHARACTERS] + "…" * (len(cell) > SHOWN_CHARACTERS) for cell in cells]
                )
            result.mapping = Mapping(**origin.chosen)  # shown if the next line finds fault with it
            result.mapping = reading.mapping_for(origin, table)
            _read_sample(origin, table, result)
    except Refused as error:
        result.problem = str(error)
    return result


def _read_sample(origin: Import, table: Table, result: Preview) -> None:
    head = take_head(table.rows)
    result.sampled = len(head)
    result.is_whole = len(head) < SAMPLE_ROWS and next(table.rows, None) is None
    table.rows = iter(head)
    rows = list(read_records(table, result.mapping))
    records = [row for row in rows if isinstance(row, Record)]
    result.refusals = [(row.line, row.reason) for row in rows if isinstance(row, Refusal)]
    result.annotators = sorted({vote.annotator for record in records for vote in record.votes})
    names = [name for record in records for name in record.labels or ()]
    names += [name for record in records for vote in record.votes for name in vote.labels]
    known = {label_key(label.name): label.name for label in labels.of(origin.project).all}
    spellings = {label_key(name): name for name in reversed(dict.fromkeys(names))} | known
    result.labels = [
        FoundLabel(spellings[key], count, key not in known)
        for key, count in Counter(map(label_key, names)).most_common()
    ]
    several = any(
        len(record.labels or ()) > 1 or any(len(vote.labels) > 1 for vote in record.votes)
        for record in records
    )
    if several and not origin.project.is_multilabel:
        result.notes.append("Some rows have several labels. This project takes one, so they will be refused.")
    if not head:
        result.problem = "There are no rows to import."
