"""A project's votes as arrays. This loads scipy, so import it where it is used."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce

from annotation import answers
from annotation.domain import labels
from annotation.models import Item, Member, Project, Vote
from annotation.stats.table import UNKNOWN, Bools, Ints, VoteTable, label_sets

ANSWER = "answer"
BATCH = 2000


class Codes(dict[str | None, int]):
    """Numbers the stored answers as they are met, following merged labels."""

    def __init__(self, project: Project) -> None:
        super().__init__({None: UNKNOWN})
        self.multilabel = project.is_multilabel
        self.known = labels.of(project)
        self.labels = [label for label in self.known.all if self.known.by_id[label.pk] is label]
        self.answers: list[str] = [] if self.multilabel else [str(label.pk) for label in self.labels]
        self.update({answer: code for code, answer in enumerate(self.answers)})

    def __missing__(self, stored: str) -> int:
        ids = answers.decode(stored)
        if not self.known.by_id.keys() >= set(ids):
            return UNKNOWN  # A label added since the refresh began; the next one will see it.
        current = self.known.current(stored)
        if current != stored:
            self[stored] = self[current]
        elif self.multilabel:
            self[stored] = len(self.answers)
            self.answers.append(stored)
        return self.get(stored, UNKNOWN)

    def sets(self) -> Any:
        column = {label.pk: index for index, label in enumerate(self.labels)}
        members = [[column[pk] for pk in answers.decode(answer)] for answer in self.answers]
        return label_sets(members, len(column)) if self.multilabel else None


def columns(rows: QuerySet[Any], codes: Codes, **kinds: Any) -> dict[str, np.ndarray]:
    """Each named field as an array of the given type, or of codes for ANSWER."""
    parts: dict[str, list[np.ndarray]] = {name: [] for name in kinds}
    # A plain cursor, since the ORM's work on each row would take longer than all the statistics.
    with connection.chunked_cursor() as cursor:
        cursor.execute(*rows.values_list(*kinds).query.sql_with_params())
        while batch := cursor.fetchmany(BATCH):
            for index, (name, kind) in enumerate(kinds.items()):
                values = [row[index] for row in batch]
                coded = (
                    np.fromiter(map(codes.__getitem__, values), int)
                    if kind is ANSWER
                    else np.array(values, kind)
                )
                parts[name].append(coded)
    return {
        name: np.concatenate(parts[name] or [np.empty(0, int if kind is ANSWER else kind)])
        for name, kind in kinds.items()
    }


@dataclass(frozen=True)
class Ballots:
    """Rows of `table` match those of `vote`; its items match `item`, and its annotators `members`."""

    table: VoteTable
    vote: dict[str, np.ndarray]
    item: dict[str, np.ndarray]
    members: list[Member]
    codes: Codes

    @property
    def counted(self) -> Bools:
        return np.array([member.standing == Member.Standing.GOOD for member in self.members], dtype=bool)

    @property
    def anchors(self) -> Ints:
        return self.item["anchor"]


def load(project: Project, votes: QuerySet[Vote], *, vote: dict[str, Any], item: dict[str, Any]) -> Ballots:
    """These votes, skips aside, and the items that have or had any, with the further fields named."""
    codes = Codes(project)
    cast = columns(
        votes.filter(answer__isnull=False), codes, item_id=int, member_id=int, answer=ANSWER, **vote
    )
    voted = Exists(Vote.objects.filter(item=OuterRef("pk"))) | Q(source=Item.Source.VOTES)
    rows = Item.objects.visible(project).filter(voted | Q(state=Item.State.DISPUTED)).order_by("pk")
    rows = rows.annotate(anchor=Coalesce("ruled_answer", "gold_answer"))
    items = columns(rows, codes, pk=int, anchor=ANSWER, **item)
    members = list(project.members.order_by("pk"))
    usable = np.isin(cast["item_id"], items["pk"]) & (cast["answer"] != UNKNOWN)
    cast = {name: values[usable] for name, values in cast.items()}
    table = VoteTable(
        np.searchsorted(items["pk"], cast["item_id"]),
        np.searchsorted([member.pk for member in members], cast["member_id"]),
        cast["answer"],
        len(items["pk"]),
        len(members),
        len(codes.answers),
        codes.sets(),
    )
    return Ballots(table, cast, items, members, codes)
