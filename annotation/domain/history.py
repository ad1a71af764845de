"""Everything that has happened to one item."""

import time
from dataclasses import dataclass
from datetime import datetime

from annotation.domain import finals
from annotation.models import Item, Lease, Member, Project, Suggestion, Vote
from annotation.models.imports import ImportChange
from annotation.models.item_actions import ItemAction
from labelwright.errors import NotFound

# Gold in a crowd gathers votes without end.
MAX_VOTES = 1000
MAX_DUPLICATES = 100
KINDS = {
    "import": "Imported",
    "replacement": "Replaced the text",
    "label": "Imported the label",
    "vote": "Voted",
    "skip": "Skipped",
    "undo": "Took their vote back",
    "ruling": "Ruled",
    "withdrawal": "Withdrew the ruling",
    "gold": "Made it gold",
    "ungold": "Took it out of gold",
    "requeue": "Asked for another vote",
    "remove": "Removed it",
    "restore": "Restored it",
}
_CHANGES: dict[str, str] = {
    ImportChange.Part.CONTENT: "replacement",
    ImportChange.Part.IMPORTED: "label",
    ImportChange.Part.GOLD: "gold",
}
_ENDINGS = {
    Vote.Ended.CORRECTED: "later corrected",
    Vote.Ended.UNDONE: "later undone",
    Vote.Ended.ROUND: "superseded by a new round",
}


@dataclass
class Event:
    """`kind` is one of KINDS. An event that no longer counts is not `in_force`."""

    kind: str
    at: datetime
    by: Member | None
    answer: str | None
    in_force: bool
    remarks: list[str]
    note: str = ""

    @property
    def title(self) -> str:
        return KINDS[self.kind]


@dataclass
class History:
    events: list[Event]
    cut_short: bool
    reason: str
    suggestions: list[Suggestion]
    held_by: list[Member]
    duplicates: list[int]


def find(project: Project, item_id: int) -> Item:
    """Removed items too, so that they can be restored or erased."""
    items = Item.objects.filter(project=project, origin__published=True).select_related("origin__created_by")
    if item := items.filter(pk=item_id).first():
        return item
    raise NotFound("There is no such item. It may have been erased, or its import undone.")


def of(project: Project, item: Item) -> History:
    """Events are oldest first."""
    stored = Vote.objects.visible(project).filter(item=item).select_related("member", "origin")
    votes = list(stored.order_by("-pk")[: MAX_VOTES + 1])
    later = [*map(_vote, votes[:MAX_VOTES][::-1]), *_rulings(item), *_actions(item)]
    changes = ImportChange.objects.filter(item=item, origin__published=True, part__in=_CHANGES)
    changed = list(changes.select_related("origin__created_by").order_by("pk"))
    first_label = next((each.old for each in changed if _CHANGES[each.part] == "label"), item.imported_answer)
    origin = item.origin
    arrival = Event("import", origin.created_at, origin.created_by, first_label, True, [origin.name])
    held = item.leases.filter(state=Lease.State.HELD, expires_at__gt=time.time()).select_related("member")
    twins = Item.objects.visible(project).filter(fingerprint=item.fingerprint).exclude(pk=item.pk)
    return History(
        events=[arrival, *sorted([*later, *map(_change, changed)], key=lambda event: event.at)],
        cut_short=len(votes) > MAX_VOTES,
        reason=finals.explain(project, item),
        suggestions=list(item.suggestions.order_by("source")),
        held_by=[lease.member for lease in held[:20]],
        duplicates=list(twins.values_list("pk", flat=True)[:MAX_DUPLICATES]),
    )


def _vote(vote: Vote) -> Event:
    if vote.ended == Vote.Ended.UNDO:
        return Event("undo", vote.created_at, vote.member, None, True, [])
    counts = vote.member.standing == Member.Standing.GOOD
    remarks = [
        vote.ended and _ENDINGS[Vote.Ended(vote.ended)],
        not counts and f"not counted while they are {vote.member.standing}",
        vote.unsure and "unsure",
        vote.on_gold and "served as gold",
        vote.suggested is not None and "saw a suggestion",
        vote.origin and f"from {vote.origin.name}",
        vote.seconds is not None and f"{vote.seconds:.1f} s",
        not vote.origin and f"convention version {vote.convention_version}",
        vote.round > 1 and f"round {vote.round}",
    ]
    return Event(
        "skip" if vote.answer is None else "vote",
        vote.created_at,
        vote.member,
        vote.answer,
        counts and not vote.ended,
        [remark for remark in remarks if isinstance(remark, str)],
        vote.note,
    )


def _rulings(item: Item) -> list[Event]:
    rulings = list(item.rulings.select_related("actor").order_by("pk"))
    standing = next((ruling for ruling in rulings[::-1] if not ruling.undone_at), None)
    events = []
    for ruling in rulings:
        remarks = {
            "made gold": ruling.made_gold,
            "made an example": ruling.made_example,
            "later undone": ruling.undone_at,
        }
        kind = "withdrawal" if ruling.answer is None else "ruling"
        said = [remark for remark, applies in remarks.items() if applies]
        events.append(Event(kind, ruling.created_at, ruling.actor, ruling.answer, ruling is standing, said))
    return events


def _actions(item: Item) -> list[Event]:
    actions = ItemAction.objects.filter(item=item).select_related("actor").order_by("pk")
    return [Event(each.action, each.created_at, each.actor, each.answer, True, []) for each in actions]


def _change(change: ImportChange) -> Event:
    origin, kind = change.origin, _CHANGES[change.part]
    event = Event(kind, origin.created_at, origin.created_by, None, True, [f"from {origin.name}"])
    if kind != "replacement":
        event.answer = change.new
    elif change.old:
        event.note, event.remarks = change.old[0], ["the text until then", *event.remarks]
    return event
