"""Task and review files for Mechanical Turk, Turkle and Toloka."""

import csv
import html
import io
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from annotation.formats.cells import escape_formula
from annotation.formats.names import ITEM_KEY_COLUMN
from annotation.formats.writers.dataset import Dataset

# Line breaks and whatever is not ASCII, since emoji are refused; "$", which could start a variable; and a
# first character at which a spreadsheet would see a formula.
_AS_REFERENCE = re.compile(r"[^ -~\x80-\x9f]|\$|^[=+\-@ ]")


class Task(NamedTuple):
    key: int
    text: str
    gold: Sequence[str] | None


class Verdict(NamedTuple):
    assignment: str
    task: str
    worker: str
    approved: bool
    reason: str


def mturk_tasks(tasks: Iterable[Task]) -> Dataset:
    """Cells are pasted into the template as HTML. Nothing marks the gold."""
    rows = ([str(task.key), _AS_REFERENCE.sub(_reference, html.escape(task.text))] for task in tasks)
    return Dataset({ITEM_KEY_COLUMN: str, "text": str}, rows)


def _reference(character: re.Match[str]) -> str:
    return f"&#{ord(character[0])};"


def mturk_template(page: str, *, slot: str) -> str:
    """`slot` marks where the text goes; nothing else in the page may read as a variable."""
    return page.replace("$", "&#36;").replace(slot, "${text}").encode("ascii", "xmlcharrefreplace").decode()


def toloka_tasks(tasks: Iterable[Task]) -> Dataset:
    rows = ([str(task.key), task.text, ",".join(task.gold or ())] for task in tasks)
    return Dataset({f"INPUT:{ITEM_KEY_COLUMN}": str, "INPUT:text": str, "GOLDEN:label": str}, rows)


def mturk_review(verdicts: Iterable[Verdict]) -> Dataset:
    rows = [[*verdict[:3], "x" if verdict.approved else "", verdict.reason] for verdict in verdicts]
    return Dataset(dict.fromkeys(("AssignmentId", "HITId", "WorkerId", "Approve", "Reject"), str), rows)


def toloka_review(verdicts: Iterable[Verdict]) -> Iterable[bytes]:
    """The verdicts + and - must not get the quote that guards cells against spreadsheets."""
    lines = io.StringIO()
    writer = csv.writer(lines, delimiter="\t")
    writer.writerow(["ASSIGNMENT:assignment_id", "ACCEPT:verdict", "ACCEPT:comment"])
    for verdict in verdicts:
        writer.writerow(
            [escape_formula(verdict.assignment), "+" if verdict.approved else "-", verdict.reason]
        )
    return [lines.getvalue().encode()]
