"""What goes out: final labels, votes, or the split of a run. Rows are read as they are written."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import PurePath
from typing import Any

import orjson
from django.db.models import Count, Q, QuerySet, Sum, TextField
from django.db.models.functions import Cast, Coalesce, Length
from django.dispatch import Signal

from annotation.domain import browsing, finals, labels
from annotation.formats.cells import to_cell
from annotation.formats.table import FormatError
from annotation.formats.writers import FORMATS, Dataset
from annotation.models import Item, Member, Project, Vote
from labelwright.errors import Refused

FETCH_ROWS = 250  # Few enough that texts at the length limit still fit in memory.
# Hugging Face datasets takes a column's type from the first 10,000 rows of CSV, or the first 10 MB of JSONL.
UNTYPED_FORMATS = ("csv", "tsv", "jsonl")
SAMPLED_ROWS = 10_000
SAMPLED_CHARACTERS = 2_000_000

# Runs belong to an app further up. Sent with `project`; the answer is the numbers of the runs that have a split.
listing_runs = Signal()
# Sent with `project`, `number` and `side`; the answer is a Dataset.
reading_split = Signal()


def write(project: Project, *, format: str, **content: Any) -> Iterator[bytes]:
    if format == "fasttext" and content.get("run") and not content.get("side"):
        raise Refused("fastText's format cannot mark the split. Export the two sides one at a time.")
    return encode(_dataset(project, untyped=format in UNTYPED_FORMATS, **content), format)


def _dataset(
    project: Project,
    *,
    untyped: bool,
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
        return _votes(project, items, narrowed=bool(labelled or filters), details=details, untyped=untyped)
    return _final_labels(project, items, untyped=untyped)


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


def _final_labels(project: Project, items: QuerySet[Item], *, untyped: bool) -> Dataset:
    names = _label_names(project)
    fields: dict[str, type] = {"id": str, "text": str, "labels": tuple, "confidence": float, "source": str}
    fields |= {"state": str, "votes": int}
    own = OwnColumns(project)
    filled = [Q(ref__gt=""), Q(answer__gt=""), Q(confidence__isnull=False), *own.filled]
    leading = _leading(items, filled) if untyped else []
    if leading:  # Equal rows without an id are told apart by their order, so earlier twins go along.
        twins = items.filter(ref="", pk__lt=max(leading))
        twins = twins.filter(fingerprint__in=items.filter(pk__in=leading, ref="").values("fingerprint"))
        leading += twins.order_by("pk").values_list("pk", flat=True)[:SAMPLED_ROWS]
    columns = ("ref", "text", "answer", "confidence", "source", "state", "vote_count")
    stored = own.read(items, *columns, leading=leading)
    rows = ((row[0] or None, row[1], names(row[2]), row[3] and round(row[3], 4), *row[4:]) for row in stored)
    return Dataset(fields, rows, own.names, items.count)


def _votes(
    project: Project, items: QuerySet[Item], *, narrowed: bool, details: bool, untyped: bool
) -> Dataset:
    votes = Vote.objects.visible(project).filter(ended=None)
    votes = votes.filter(Q(item__in=items) if narrowed else Q(item__removed=False))
    names = _label_names(project)
    people = lru_cache(maxsize=None)(lambda pk: Member.objects.only("name", "standing").get(pk=pk))
    # Where items have no text, their columns are what tells them apart.
    textless = items.order_by("pk").values_list("text", flat=True).first() == ""
    own = OwnColumns(project, through="item__", wanted=details or textless)
    fields: dict[str, type] = {"id": str, "text": str, "labels": tuple, "annotator": str}
    columns = ["item__ref", "item__text", "answer", "member"]
    filled = [Q(answer__gt=""), *own.filled]
    if items.filter(ref__gt="").exists():
        filled.append(Q(item__ref__gt=""))
    if details:
        filled += [Q(seconds__isnull=False), Q(note__gt="")]
    else:
        votes = votes.filter(answer__isnull=False)
    leading = _leading(votes, filled, through="item__") if untyped else []
    if not details:
        rows: Iterable[Sequence[Any]] = (
            (row[0] or None, row[1], names(row[2]), people(row[3]).name, *row[4:])
            for row in own.read(votes, *columns, leading=leading)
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
    columns += ["created_at", "seconds", "convention_version", "unsure", "note"]
    stored = own.read(votes, *columns, leading=leading)
    return Dataset(fields, (detailed(*row) for row in stored), own.names, votes.count)


def _leading(rows: QuerySet[Any], filled: Sequence[Q], *, through: str = "") -> list[int]:
    """The rows to move to the top: each is the first to fill a column, and comes too late to give it a type."""
    rows = rows.order_by("pk")
    size = Length(f"{through}text") + Coalesce(Length(Cast(f"{through}data", TextField())), 0)

    def is_late(pk: int) -> bool:
        earlier = rows.filter(pk__lt=pk).annotate(size=size)[:SAMPLED_ROWS]
        found = earlier.aggregate(count=Count("pk"), characters=Sum("size", default=0))
        return found["count"] == SAMPLED_ROWS or found["characters"] > SAMPLED_CHARACTERS

    firsts = {rows.filter(condition).values_list("pk", flat=True).first() for condition in filled}
    return [pk for pk in firsts if pk and is_late(pk)]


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
            if wanted and items.filter(**{f"{field}__isnull": False}).exists()
        ]
        self.filled = [Q(**{f"{through}{field}__isnull": False}) for field in self._fields]
        # Our import takes a last column called "group" for the group, and would split the items by it.
        taken = {"group", *self._fields}
        self.names = [_aside(key, self._keys) if key in taken else key for key in self._keys] + self._fields

    def read(self, rows: QuerySet[Any], *columns: str, leading: Sequence[int]) -> Iterator[Sequence[Any]]:
        """The rows' `columns`, and then a string for each of ours; by id, after those that are `leading`."""
        parts = [rows.filter(pk__in=leading), rows.exclude(pk__in=leading)] if leading else [rows]
        return chain.from_iterable(self._read(part.order_by("pk"), columns) for part in parts)

    def _read(self, rows: QuerySet[Any], columns: Sequence[str]) -> Iterator[Sequence[Any]]:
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


def _aside(name: str, others: Sequence[str]) -> str:
    while name in others:
        name = f"original_{name}"
    return name
