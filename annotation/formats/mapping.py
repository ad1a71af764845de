"""What each column of a table means."""

from dataclasses import asdict, dataclass, field
from typing import Any

ONE_COLUMN = (
    *("id", "key", "label", "gold", "annotator", "skip", "seconds", "assignment", "status"),
    *("group", "time", "split", "confidence"),
)
MANY_COLUMNS = ("text", "label_columns", "vote_columns", "ignore")


@dataclass
class Mapping:
    """Columns are given by name, and "" is none. Columns with no role here are kept with the item."""

    text: list[str] = field(default_factory=list)  # joined by an empty line
    id: str = ""
    key: str = ""  # the item's own key, in a file that we sent out
    label: str = ""
    label_columns: list[str] = field(default_factory=list)  # one 0/1 column per label
    vote_columns: list[str] = field(default_factory=list)  # one column per annotator
    gold: str = ""  # a known answer beside the vote
    confidence: str = ""  # of a suggestion
    annotator: str = ""
    skip: str = ""
    seconds: str = ""
    assignment: str = ""
    status: str = ""  # of a crowd assignment
    group: str = ""
    time: str = ""
    split: str = ""
    ignore: list[str] = field(default_factory=list)
    multilabel: bool = False
    separator: str = "|"  # between the labels in one cell; "" never splits
    day_first: bool | None = None  # how to read 01/02/2024
    decimal_mark: str = ""  # how to read 1,234 and 1.234 where the column does not show it
    decimal_marks: dict[str, str] = field(default_factory=dict)  # of number columns that need rewriting
    own_export: bool = False
    mask: bool = False  # hide e-mail addresses and phone numbers

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def has_labels(self) -> bool:
        return bool(self.label or self.label_columns)

    @property
    def has_votes(self) -> bool:
        return bool(self.annotator or self.vote_columns)

    def used_columns(self) -> set[str]:
        used = {getattr(self, role) for role in ONE_COLUMN}
        return used.union(*(getattr(self, role) for role in MANY_COLUMNS)) - {""}
