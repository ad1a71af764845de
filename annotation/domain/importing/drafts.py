"""An item as an import sees it: either stored already, or about to be."""

import random
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter
from typing import Any

from django.db import connection

from annotation.domain import slots
from annotation.domain.importing import bulk
from annotation.models import Import, Item


@dataclass(slots=True)
class Draft:
    key: int
    text: str
    data: dict[str, str] | None
    pk: int | None = None
    origin_id: int | None = None
    imported_answer: str | None = None
    gold_answer: str | None = None
    answer: str | None = None
    # Only for new items.
    ref: str = ""
    fingerprint: int = 0
    group: str | None = None
    time: datetime | None = None
    is_test: bool | None = None
    votes: int = 0


def load(origin: Import, **lookup: Any) -> list[Draft]:
    fields = ("key", "text", "data", "pk", "origin_id", "imported_answer", "gold_answer", "answer")
    rows = Item.objects.filter(project_id=origin.project_id, **lookup).values_list(*fields)
    return [Draft(*row) for row in rows]


def fetch_ids(origin: Import, drafts: list[Draft]) -> None:
    by_key = {draft.key: draft for draft in drafts}
    stored = Item.objects.filter(project_id=origin.project_id, key__in=bulk.listed(by_key))
    for key, pk in stored.values_list("key", "pk"):
        by_key[key].pk = pk


def as_columns(origin: Import, drafts: list[Draft]) -> dict[str, Any]:
    plain = ("key", "ref", "text", "is_test", "fingerprint", "group", "imported_answer", "gold_answer")
    columns = {name: list(map(attrgetter(name), drafts)) for name in plain}
    answers = [draft.imported_answer if draft.gold_answer is None else draft.gold_answer for draft in drafts]
    gold, imported = Item.Source.GOLD.value, Item.Source.IMPORTED.value
    settled, unlabelled = Item.State.SETTLED.value, Item.State.OPEN.value
    draws, lots = ([random.random() for _ in drafts] for _ in range(2))
    project = origin.project
    wanted = [
        slots.wanted_for(project, lot=lot, known=answer is not None)
        for lot, answer in zip(lots, answers, strict=True)
    ]
    return columns | {
        "data": [bulk.as_json(draft.data) if draft.data else None for draft in drafts],
        "time": [draft.time and connection.ops.adapt_datetimefield_value(draft.time) for draft in drafts],
        "answer": answers,
        "source": [
            gold if draft.gold_answer is not None else None if draft.imported_answer is None else imported
            for draft in drafts
        ],
        "confidence": [None if answer is None else 1.0 for answer in answers],
        "state": [unlabelled if answer is None else settled for answer in answers],
        "draw": draws,
        "rank": draws,
        "lot": lots,
        "wanted": wanted,
        # The recount after publishing has the last word, and far less to rewrite if these are right already.
        "vote_count": [draft.votes for draft in drafts],
        "slots": [max(count - draft.votes, 0) for count, draft in zip(wanted, drafts, strict=True)],
    }
