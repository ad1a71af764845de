"""Applies an import's changes to items that were already there, and takes them back. Both need the lock."""

from collections.abc import Iterator
from typing import Any

from annotation.domain import search_index, slots
from annotation.domain.importing import bulk
from annotation.domain.importing.ballots import STAGED
from annotation.models import Import, Item, Lease, Suggestion, Vote
from annotation.models.imports import ImportChange

Part = ImportChange.Part
_FIELDS: dict[str, list[str]] = {
    Part.CONTENT: ["text", "data", "fingerprint"],
    Part.IMPORTED: ["imported_answer"],
    Part.GOLD: ["gold_answer"],
}


def apply(origin: Import) -> None:
    for part in (*_FIELDS, Part.SUGGESTION):
        for chunk in _chunks(origin, part):
            new = {item_id: value for _, item_id, _, value in chunk}
            old = _read(origin, part, list(new))
            _write(origin, part, new)
            kept = [(bulk.as_json(old[item_id]), pk) for pk, item_id, _, _ in chunk if item_id in old]
            bulk.update(ImportChange, ["old"], kept)
    rejected = list(origin.changes.filter(part=Part.ENDED_VOTE).values_list("new", flat=True))
    Vote.objects.filter(pk__in=bulk.listed(rejected), ended=None).update(ended=Vote.Ended.UNDONE)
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
    for part in (*_FIELDS, Part.SUGGESTION):
        for chunk in _chunks(origin, part):
            now = _read(origin, part, [item_id for _, item_id, _, _ in chunk])
            untouched = {item_id: old for _, item_id, old, new in chunk if _same(part, now.get(item_id), new)}
            _write(origin, part, untouched)
    origin.votes.filter(ended=None).exclude(item__origin=origin).update(ended=Vote.Ended.UNDONE)
    ended = list(origin.changes.filter(part=Part.ENDED_VOTE).values_list("new", flat=True))
    earlier = Vote.objects.filter(pk__in=bulk.listed(ended), round=origin.project.round)
    by_voter = {
        (item_id, member_id): pk for pk, item_id, member_id in earlier.values_list("pk", "item", "member")
    }
    revived = [by_voter[voter] for voter in by_voter.keys() - _live_votes(set(by_voter)).keys()]
    Vote.objects.filter(pk__in=bulk.listed(revived)).update(ended=None)


def _same(part: str, now: Any, new: Any) -> bool:
    return now is not None and now[:2] == new if part == Part.SUGGESTION else now == new


def _live_votes(voters: set[tuple[int, int]]) -> dict[tuple[int, int], int]:
    """The id of the live vote of each (item, member) that has one."""
    live = Vote.objects.filter(item__in=bulk.listed({item_id for item_id, _ in voters}), ended=None)
    rows = live.values_list("item", "member", "pk")
    return {(item_id, member_id): pk for item_id, member_id, pk in rows if (item_id, member_id) in voters}


def _chunks(origin: Import, part: str) -> Iterator[list[tuple[int, int, Any, Any]]]:
    for ids in slots.chunks(origin.changes.filter(part=part)):  # type: ignore[arg-type]
        changes = ImportChange.objects.filter(pk__in=bulk.listed(ids)).order_by("pk")
        yield list(changes.values_list("pk", "item", "old", "new"))


def _read(origin: Import, part: str, item_ids: list[int]) -> dict[int, Any]:
    if part == Part.SUGGESTION:
        stored = Suggestion.objects.filter(item__in=bulk.listed(item_ids), source=origin.labels_by)
        return {
            item_id: rest for item_id, *rest in stored.values_list("item", "answer", "confidence", "origin")
        }
    rows = Item.objects.filter(pk__in=bulk.listed(item_ids)).values_list("pk", *_FIELDS[part])
    return {pk: rest if part == Part.CONTENT else rest[0] for pk, *rest in rows}


def _write(origin: Import, part: str, values: dict[int, Any]) -> None:
    if part == Part.SUGGESTION:
        Suggestion.objects.filter(item__in=bulk.listed(values), source=origin.labels_by).delete()
        # An earlier suggestion carries its own import; a new one gets this one.
        rows = [(item_id, *value, origin.pk)[:4] for item_id, value in values.items() if value]
        columns = {
            name: [row[index] for row in rows]
            for index, name in enumerate(("item_id", "answer", "confidence", "origin_id"))
        }
        bulk.insert(Suggestion, columns, project_id=origin.project_id, source=origin.labels_by)
    elif part == Part.CONTENT:
        rows = [(text, data and bulk.as_json(data), mark, pk) for pk, (text, data, mark) in values.items()]
        bulk.update(Item, _FIELDS[part], rows)
        search_index.forget(origin.project)
    else:
        bulk.update(Item, _FIELDS[part], [(answer, pk) for pk, answer in values.items()])
