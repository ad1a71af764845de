"""What goes out: final labels, votes, or the split of a run. Rows are read as they are written."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import PurePath
from typing import Any

import orjson
from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast
from django.dispatch import Signal

from annotation.domain import browsing, finals, labels
from annotation.formats.cells import to_cell
from annotation.formats.table import FormatError
from annotation.formats.writers import FORMATS, Dataset
from annotation.models import Item, Member, Project, Vote
from labelwright.errors import Refused

FETCH_ROWS = 250  # Few enough that texts at the length limit still fit in memory.

# Runs belong to an app further up. Sent with `project`; the answer is the numbers of the runs that have a split.
listing_runs = Signal()
# Sent with `project`, `number` and `side`; the answer is a Dataset.
reading_split = Signal()


def write(project: Project, *, format: str, **content: Any) -> Iterator[bytes]:
    if format == "fasttext" and content.get("run") and not content.get("side"):
        raise Refused("fastText's format cannot mark the split. Export the two sides one at a time.")
    return encode(_dataset(project, **content), format)


def _dataset(
    project: Project,
    *,
    votes: bool = False,
    details: bool = False,
    labelled: bool = False,
    run: int | None = None,
    **filters: Any,
) -> Dataset:
    """`filters` are those of `browsing.matching`."""
    filters = {name: value for name, value in filters.items() if value or name == "ids"}
    if run:
        if votes or details or filters.keys() - {"side"}:
            raise Refused("A run's split is exported whole or one side at a time, and without votes.")
        answers: Any = reading_split.send(
            sender=None, project=project, number=run, side=filters.get("side", "")
        )
        return answers[0][1]
    if not (votes or details) or labelled or filters:
        finals.refresh(project)
    items = browsing.matching(project, **filters)
    if labelled:
        items = items.filter(answer__isnull=False)
    if votes or details:
        return _votes(project, items, narrowed=bool(labelled or filters), details=details)
    return _final_labels(project, items)


def runs(project: Project) -> list[int]:
    answers: Any = listing_runs.send(sender=None, project=project)
    return [number for _, numbers in answers for number in numbers]


def format_for(path: str) -> str:
    suffix = PurePath(path).suffix.lower()
    return next((name for name, format in FORMATS.items() if suffix in format.suffixes), "csv")


def encode(data: Dataset, format: str) -> Iterator[bytes]:
    """The file's bytes. What the format cannot hold is refused now, before any of them is sent."""
    chunks = _stream(data, format)
    next(chunks)
    return chunks


def _stream(data: Dataset, format: str) -> Iterator[bytes]:
    try:
        chunks = FORMATS[format].write(data)
        first = next(chunks, b"")
        yield b""
        yield first
        yield from chunks
    except FormatError as error:
        raise Refused(str(error)) from error
    finally:
        # A cursor left open by a broken download would keep this thread's connection in the past.
        if isinstance(data.rows, Generator):
            data.rows.close()


def _final_labels(project: Project, items: QuerySet[Item]) -> Dataset:
    names = _label_names(project)
    fields: dict[str, type] = {"id": str, "text": str, "labels": tuple, "confidence": float, "source": str}
    fields |= {"state": str, "votes": int}
    own = OwnColumns(project)
    stored = own.read(
        items.order_by("pk"), "ref", "text", "answer", "confidence", "source", "state", "vote_count"
    )
    rows = ((row[0] or None, row[1], names(row[2]), row[3] and round(row[3], 4), *row[4:]) for row in stored)
    return Dataset(fields, rows, own.names, items.count)


def _votes(project: Project, items: QuerySet[Item], *, narrowed: bool, details: bool) -> Dataset:
    votes = Vote.objects.visible(project).filter(ended=None).order_by("pk")
    votes = votes.filter(Q(item__in=items) if narrowed else Q(item__removed=False))
    names = _label_names(project)
    people = lru_cache(maxsize=None)(lambda pk: Member.objects.only("name", "standing").get(pk=pk))
    # Where items have no text, their columns are what tells them apart.
    textless = items.order_by("pk").values_list("text", flat=True).first() == ""
    own = OwnColumns(project, through="item__", wanted=details or textless)
    fields: dict[str, type] = {"id": str, "text": str, "labels": tuple, "annotator": str}
    columns = ["item__ref", "item__text", "answer", "member"]
    if not details:
        votes = votes.filter(answer__isnull=False)
        rows: Iterable[Sequence[Any]] = (
            (row[0] or None, row[1], names(row[2]), people(row[3]).name, *row[4:])
            for row in own.read(votes, *columns)
        )
        return Dataset(fields, rows, own.names, votes.count)

    def detailed(
        ref: str, text: str, answer: str | None, member_id: int, at: Any, *rest: Any
    ) -> Sequence[Any]:
        member = people(member_id)
        counted = member.standing == Member.Standing.GOOD
        when = at.isoformat(timespec="seconds")
        return (ref or None, text, names(answer), member.name, answer is None, counted, when, *rest)

    fields |= {"skip": bool, "counted": bool, "voted_at": str}
    fields |= {"seconds": float, "convention": int, "unsure": bool, "note": str}
    stored = own.read(votes, *columns, "created_at", "seconds", "convention_version", "unsure", "note")
    return Dataset(fields, (detailed(*row) for row in stored), own.names, votes.count)


def _label_names(project: Project) -> Callable[[str | None], tuple[str, ...] | None]:
    @lru_cache(maxsize=4096)
    def names(answer: str | None) -> tuple[str, ...] | None:
        return None if answer is None else tuple(known.names(answer))

    project.refresh_from_db(fields=["labels_stamp", "columns"])
    known = labels.of(project)
    return names


class OwnColumns:
    """The columns that items brought with them, and their group and time if any has one."""

    def __init__(self, project: Project, *, through: str = "", wanted: bool = True) -> None:
        items = Item.objects.filter(project=project)
        self._through = through
        self._keys = list(project.columns) if wanted else []
        self._fields = [
            field
            for field in ("group", "time")
            if wanted and field not in self._keys and items.filter(**{f"{field}__isnull": False}).exists()
        ]
        self.names = self._keys + self._fields

    def read(self, rows: QuerySet[Any], *columns: str) -> Iterator[Sequence[Any]]:
        """The rows' `columns`, and then a string for each of ours, all as of one moment."""
        if not self.names:
            return rows.values_list(*columns).iterator(FETCH_ROWS)
        extra: list[Any] = [
            Cast(f"{self._through}data", TextField()),
            *(self._through + field for field in self._fields),
        ]
        stored = rows.values_list(*columns, *extra).iterator(FETCH_ROWS)
        return ((*row[: len(columns)], *self._cells(*row[len(columns) :])) for row in stored)

    def _cells(self, raw_data: str | None, *fields: Any) -> list[str]:
        data = (raw_data and orjson.loads(raw_data)) or {}
        return [*(to_cell(data.get(key)) for key in self._keys), *map(to_cell, fields)]
