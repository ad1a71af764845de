from dataclasses import asdict, dataclass, field
from typing import Any

from django.utils.text import get_text_list


@dataclass
class Report:
    """Every row is added, known or refused."""

    added: int = 0
    known: int = 0
    refused: int = 0

    items: int = 0
    texts: int = 0  # for items that had come without one
    votes: int = 0
    skips: int = 0
    answers: int = 0  # labels, gold answers and suggestions
    changed: int = 0  # refused rows that `replace` would take
    replaced: int = 0
    withdrawn: int = 0  # votes of an earlier file whose assignments have since been rejected

    format: str = ""
    columns: list[str] = field(default_factory=list)
    mapping: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    label_ids: list[int] = field(default_factory=list)  # of the labels that it added

    @property
    def rows(self) -> int:
        return self.added + self.known + self.refused

    def to_json(self) -> dict[str, Any]:
        return {"rows": self.rows, **asdict(self)}

    def summary(self) -> str:
        rows = f"{self.added:,} added, {self.known:,} already there, {self.refused:,} refused"
        return f"{counted(self.rows, 'row')}: {rows}. {self.outcome()}"

    def outcome(self) -> str:
        amounts = [
            (self.items, "new item"),
            (self.texts, "missing text"),
            (self.answers, "labelled row"),
            (self.votes, "vote"),
            (self.skips, "skip"),
            (len(self.label_ids), "new label"),
            (self.replaced, "replacement"),
            (self.withdrawn, "withdrawn vote"),
        ]
        brought = in_words(amounts)
        return f"The import brought {brought}." if brought else "Nothing was new, and nothing was doubled."


def in_words(amounts: list[tuple[int, str]]) -> str:
    return get_text_list([counted(number, noun) for number, noun in amounts if number], "and")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
