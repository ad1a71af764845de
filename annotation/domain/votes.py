"""Taking a member's votes, skips, corrections and undos."""

from collections.abc import Sequence

from django.db import connection
from django.dispatch import Signal

from annotation.domain import labels, pace, queue, slots
from annotation.domain.holdings import ANSWERED, HELD, RETURNED, Holding, Holdings, Target, execute
from annotation.domain.locks import locked
from annotation.models import Label, Member, Vote
from labelwright.errors import Conflict, Refused

# Sent with `member` and `vote` once a new row is committed.
stored = Signal()

_COLUMNS = [field.attname for field in Vote._meta.concrete_fields if not field.primary_key]
_INSERT = f"""
    INSERT INTO annotation_vote ({", ".join(f'"{name}"' for name in _COLUMNS)})
    VALUES ({", ".join(f"%({name})s" for name in _COLUMNS)}) RETURNING id
"""
_UPDATE_ITEM = "UPDATE annotation_item SET vote_count = %s, skip_count = %s, slots = %s WHERE id = %s"
_REWIND = """
    UPDATE annotation_member SET cursor = %(rank)s WHERE project_id = %(project)s AND cursor > %(rank)s
    AND id NOT IN (SELECT member_id FROM annotation_vote WHERE item_id = %(item)s AND ended IS NULL)
"""


def cast(
    *,
    member: Member,
    item_id: int,
    chosen: Sequence[Label] | None,
    undo: bool = False,
    key: str | None = None,
    unsure: bool = False,
    note: str = "",
    seconds: float | None = None,
    convention_version: int | None = None,
) -> list[Holding]:
    """Store a vote, a skip (`chosen` is None) or an undo, and return all that the member then holds.

    It supersedes their live vote on the item. A repeat changes nothing and is charged to no limit.
    """
    project = member.project
    vote = Vote(
        project_id=project.pk,
        item_id=item_id,
        member_id=member.pk,
        answer=None if chosen is None or undo else labels.answer_of(project, chosen),
        ended=Vote.Ended.UNDO if undo else None,
        convention_version=min(convention_version or project.convention_version, project.convention_version),
        round=project.round,
        unsure=unsure,
        note=note,
        seconds=seconds,
        key=key,
    )
    with pace.watch(member, item_id), locked(project):
        holdings = Holdings(member, target=item_id, key=key)
        target = holdings.target
        if target is None:
            raise Conflict(
                "This item was not served to you. Ask the queue for items first.", code="not_served"
            )
        if _repeats(vote, target, member):
            queue.check_standing(member)
        else:
            _check(vote, target, member, chosen or ())
            pace.admit(holdings, vote)
            _store(vote, target, holdings)
        held = queue.refill(holdings)
    if vote.pk:
        stored.send(sender=None, member=member, vote=vote)
    return held


def _repeats(vote: Vote, target: Target, member: Member) -> bool:
    if target.key_was_used:
        return True
    if target.live_vote_id is None:
        # With no lease either, a new round has ended their vote. Only a new key shows that this is no late copy.
        return vote.ended == Vote.Ended.UNDO or (
            vote.key is None and target.holding.state in (ANSWERED, None)
        )
    live = None if target.live_answer is None else labels.of(member.project).current(target.live_answer)
    return not vote.ended and (live, target.live_unsure, target.live_note) == (
        vote.answer,
        vote.unsure,
        vote.note,
    )


def _check(vote: Vote, target: Target, member: Member, chosen: Sequence[Label]) -> None:
    queue.check_standing(member)
    for label in chosen:
        # A vote made while the label was still on screen is kept.
        if label.retired_at and (
            target.live_vote_id or label.retired_at.timestamp() < target.holding.issued_at
        ):
            raise Refused(f"The label “{label.name}” has been retired.", code="retired")


def _store(vote: Vote, target: Target, holdings: Holdings) -> None:
    holding, undo = target.holding, vote.ended == Vote.Ended.UNDO
    was_live = holding.state == HELD and holding.expires_at > holdings.now
    was_full = target.wanted - target.vote_count <= target.leased_to_others + was_live
    votes, skips = target.vote_count, target.skip_count
    if target.live_vote_id:
        ended = Vote.Ended.UNDONE if undo else Vote.Ended.CORRECTED
        execute("UPDATE annotation_vote SET ended = %s WHERE id = %s", [ended.value, target.live_vote_id])
        # The counters may not include it yet, if a recount is under way.
        votes = max(votes - (target.live_answer is not None), 0)
        skips = max(skips - (target.live_answer is None), 0)
    if not undo:
        votes += vote.answer is not None
        skips += vote.answer is None
    free = max(target.wanted - votes, 0)

    vote.on_gold, vote.suggested = holding.as_gold, holding.suggested
    values = {**vars(vote), "created_at": connection.ops.adapt_datetimefield_value(vote.created_at)}
    vote.pk = execute(_INSERT, {name: values[name] for name in _COLUMNS})[0][0]
    execute(_UPDATE_ITEM, [votes, skips, free, vote.item_id])

    if not undo:
        holdings.set_state(holding, ANSWERED)
    else:
        holdings.set_state(holding, HELD if holding.as_gold or free > target.leased_to_others else RETURNED)
    if free < target.leased_to_others:  # A late vote took a slot that had gone to someone else.
        holdings.save()
        slots.end_surplus_leases(holdings.member.project)
    elif was_full and not undo and free > target.leased_to_others:
        # Others may have passed the item while all its slots were taken.
        execute(_REWIND, {"rank": target.rank, "project": vote.project_id, "item": vote.item_id})
