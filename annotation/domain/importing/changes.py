"""Applies an import's changes to items that were already there, and takes them back. Both need the lock."""

from typing import Any

from django.db import connection
from django.db.models import Q, QuerySet, Window
from django.db.models.functions import RowNumber

from annotation.domain import search_index, slots
from annotation.domain.importing import bulk
from annotation.domain.importing.ballots import STAGED
from annotation.models import Import, Lease, Suggestion, Vote
from annotation.models.imports import ImportChange

Part = ImportChange.Part
# The columns that each part sets, with their types. A change holds one value as it is, and several as a list.
_OF_ITEM: dict[str, dict[str, str]] = {
    Part.CONTENT: {"text": "text", "fingerprint": "bigint", "data": "jsonb"},
    Part.IMPORTED: {"imported_answer": "text"},
    Part.GOLD: {"gold_answer": "text"},
}
_OF_SUGGESTION = {"answer": "text", "confidence": "float", "origin_id": "bigint"}
_CHANGES = "annotation_importchange AS c"
_OURS = "c.origin_id = %(origin)s AND c.part = %(part)s"


def overruled(origin: Import) -> list[int]:
    """The changes that a later row of the same file changes again."""
    place = Window(RowNumber(), partition_by=["item", "part"], order_by="-pk")
    changes = origin.changes.exclude(part=Part.ENDED_VOTE).annotate(place=place)
    return list(changes.filter(place__gt=1).values_list("pk", flat=True))


def apply(origin: Import) -> None:
    """People wait for this, so each kind of change is a few statements, however many items it touches."""
    for part, columns in _OF_ITEM.items():
        if _remember(origin, part, columns, "annotation_item WHERE id = c.item_id"):
            _set_items(origin, part, "new")
    suggested = "annotation_suggestion AS s WHERE s.item_id = c.item_id AND source = %(source)s"
    if _remember(origin, Part.SUGGESTION, _OF_SUGGESTION, suggested):
        sql = f"""
            INSERT INTO annotation_suggestion (project_id, item_id, source, ranking, {", ".join(_OF_SUGGESTION)})
            SELECT %(project)s, item_id, %(source)s, '', {", ".join(_values("new", _OF_SUGGESTION))}
            FROM {_CHANGES} WHERE {_OURS}
            ON CONFLICT (item_id, source) DO UPDATE
            SET ranking = '', {", ".join(f"{name} = excluded.{name}" for name in _OF_SUGGESTION)}
        """
        _execute(origin, Part.SUGGESTION, sql)
    _ended_votes(origin).filter(ended=None).update(ended=Vote.Ended.UNDONE)
    for ids in slots.chunks(origin.votes.filter(ended=STAGED)):  # type: ignore[arg-type]
        staged = Vote.objects.filter(pk__in=bulk.listed(ids))
        voters = set(staged.values_list("item", "member"))
        ended = [(pk, item_id) for (item_id, _), pk in _live_votes(voters).items()]
        ImportChange.objects.bulk_create(
            ImportChange(origin=origin, item_id=item_id, part=Part.ENDED_VOTE, new=pk)
            for pk, item_id in ended
        )
        Vote.objects.filter(pk__in=bulk.listed([pk for pk, _ in ended])).update(ended=Vote.Ended.CORRECTED)
        staged.update(ended=None)
        # An offline sheet holds its items by leases, which its votes now answer.
        leases = Lease.objects.filter(item__in=bulk.listed({item_id for item_id, _ in voters}))
        answered = [pk for pk, *voter in leases.values_list("pk", "item", "member") if tuple(voter) in voters]
        Lease.objects.filter(pk__in=bulk.listed(answered)).delete()


def revert(origin: Import) -> None:
    """Whatever was changed again since is left as it is."""
    for part, columns in _OF_ITEM.items():
        _set_items(origin, part, "old", f"AND i.{next(iter(columns))} = {_values('new', columns)[0]}")
    sql = f"""
        UPDATE annotation_suggestion AS s SET {_assignments("old", _OF_SUGGESTION)}
        FROM {_CHANGES} WHERE {_OURS} AND c."old" IS NOT NULL AND s.item_id = c.item_id AND s.origin_id = c.origin_id
    """
    _execute(origin, Part.SUGGESTION, sql)
    undone = origin.project.imports.filter(Q(pk=origin.pk) | Q(undone_at__isnull=False))
    Suggestion.objects.filter(origin__in=undone).delete()
    origin.votes.filter(ended=None).exclude(item__origin=origin).update(ended=Vote.Ended.UNDONE)
    earlier = _ended_votes(origin).filter(round=origin.project.round)
    by_voter = {
        (item_id, member_id): pk for pk, item_id, member_id in earlier.values_list("pk", "item", "member")
    }
    revived = [by_voter[voter] for voter in by_voter.keys() - _live_votes(set(by_voter)).keys()]
    Vote.objects.filter(pk__in=bulk.listed(revived)).update(ended=None)


def _ended_votes(origin: Import) -> QuerySet[Vote]:
    ids: list[Any] = list(origin.changes.filter(part=Part.ENDED_VOTE).values_list("new", flat=True))
    return Vote.objects.filter(pk__in=bulk.listed(ids))


def _live_votes(voters: set[tuple[int, int]]) -> dict[tuple[int, int], int]:
    """The id of the live vote of each (item, member) that has one."""
    live = Vote.objects.filter(item__in=bulk.listed({item_id for item_id, _ in voters}), ended=None)
    rows = live.values_list("item", "member", "pk")
    return {(item_id, member_id): pk for item_id, member_id, pk in rows if (item_id, member_id) in voters}


def _remember(origin: Import, part: str, columns: dict[str, str], rows: str) -> int:
    """Note the present values beside each change, for undoing it. Returns the number of changes."""
    if connection.vendor == "sqlite":
        one, several, names = "json_quote", "json_array", ", ".join(columns).replace("data", "json(data)")
    else:
        one, several, names = "to_jsonb", "jsonb_build_array", ", ".join(columns)
    now = f"{several if len(columns) > 1 else one}({names})"
    return _execute(origin, part, f'UPDATE {_CHANGES} SET "old" = (SELECT {now} FROM {rows}) WHERE {_OURS}')


def _set_items(origin: Import, part: str, side: str, condition: str = "") -> None:
    columns = _OF_ITEM[part]
    sql = f"""
        UPDATE annotation_item AS i SET {_assignments(side, columns)}
        FROM {_CHANGES} WHERE {_OURS} AND i.id = c.item_id {condition}
    """
    if _execute(origin, part, sql) and part == Part.CONTENT:
        search_index.forget(origin.project)


def _assignments(side: str, columns: dict[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in zip(columns, _values(side, columns), strict=True))


def _values(side: str, columns: dict[str, str]) -> list[str]:
    """SQL for each of a change's `old` or `new` values."""
    places = list(map(str, range(len(columns)))) if len(columns) > 1 else [""]
    if connection.vendor == "sqlite":
        return [f"""json_extract(c."{side}", '${place and f"[{place}]"}')""" for place in places]
    kinds = zip(places, columns.values(), strict=True)
    return [f"""(c."{side}" #>> '{{{place}}}')::{kind}""" for place, kind in kinds]


def _execute(origin: Import, part: str, sql: str) -> int:
    known: dict[str, Any] = {
        "origin": origin.pk,
        "part": str(part),
        "project": origin.project_id,
        "source": origin.labels_by,
    }
    with connection.cursor() as cursor:
        cursor.execute(sql, known)
        return cursor.rowcount
