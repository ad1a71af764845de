"""Limits on labelling. `allowance` and `admit` run under the project's lock on every vote, and make no query."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from accounts import limits
from accounts.limits import DAY, MINUTE, Limit, Tally
from annotation.domain import labels, rules
from annotation.domain.holdings import FULL, LOW, NEWCOMER_ITEMS, Holdings, Target
from annotation.models import Member, Vote
from labelwright.errors import Forbidden, Limited

# A guest's terms, kept among their limit overrides: how many votes, and until when they get new items.
VOTES_IN_ALL, UNTIL = "votes_in_all", "until"
OUTBOX_GRACE = DAY
# A guest who only skips must not get to read the whole project.
SERVED_PER_VOTE = 3

# Several tabs or threads may have sent the same vote before any of them heard of the wait.
SENDERS = 4


def limit_of(member: Member, name: str) -> Any:
    """The member's own limit if they have one, else the project's. None is no limit."""
    project, overrides = member.project, member.limit_overrides
    if name in overrides:
        return overrides[name]
    if name == "votes_per_day" and member.user and member.user.is_guest:
        return min(filter(None, (project.guest_votes_per_day, project.votes_per_day)), default=None)
    return getattr(project, name)


def allowance(holdings: Holdings, most: int) -> int:
    """How many items the member may hold."""
    member = holdings.member
    if cap := member.limit_overrides.get(VOTES_IN_ALL):
        _check_open(holdings)
        if holdings.now > member.limit_overrides[UNTIL] or member.served > SERVED_PER_VOTE * cap + 2 * FULL:
            return 0
        most = min(most, cap - holdings.votes_given)
    if len(holdings.held) <= LOW and member.project.gold_share and member.gold_served:
        # The queue makes up for gold that it believes it has not served.
        extra = rules.extra_gold(member, 1 if member.served < NEWCOMER_ITEMS else 2)
        member.gold_served = max(member.gold_served - extra, 0)
    return most


def admit(holdings: Holdings, vote: Vote) -> None:
    """Charge a vote, skip or undo that is about to be stored, or refuse it."""
    member, target = holdings.member, holdings.target
    assert target
    gained = (vote.answer is not None) - (target.live_answer is not None)
    if cap := member.limit_overrides.get(VOTES_IN_ALL):
        _check_open(holdings)
        if gained > 0 and holdings.votes_given >= cap:
            raise Forbidden("You have given all the votes that were asked of you.", code="finished")
        holdings.votes_given += gained

    what = "skips" if vote.answer is None and not vote.ended else "votes"
    charged = [Limit(member.pk, f"{what} a minute", limit_of(member, f"{what}_per_minute"), MINUTE)]
    if gained > 0:
        charged.append(Limit(member.pk, "votes a day", limit_of(member, "votes_per_day"), DAY, counter=True))
        with _reading_time(holdings, target):
            limits.charge_all(charged)
    else:
        limits.charge_all(charged)

    if target.holding.as_gold and target.gold_answer is not None and vote.answer is not None:
        rules.note_gold(
            member, given=vote.answer, known=labels.of(member.project).current(target.gold_answer)
        )


@contextmanager
def watch(member: Member, item_id: int) -> Iterator[None]:
    """Strike a member who sends a vote again while told to wait. Being refused is in itself no offence.

    It goes round the transaction, which a refusal rolls back.
    """
    try:
        yield
    except Limited as refusal:
        if Tally("told to wait", member.pk, item_id, seconds=refusal.retry_after).add() > SENDERS:
            rules.strike(member, "hasty_votes" if refusal.code == "too_fast" else "ignored_waits")
        raise


@contextmanager
def _reading_time(holdings: Holdings, target: Target) -> Iterator[None]:
    """Refuse a vote unless the member can have spent the minimum time on it and on each one before it.

    Their clock says when, at the earliest, they could have finished the last item. It runs from the issue
    of the leases and not from the arrival of votes, so a full outbox may arrive all at once.
    """
    seconds, issued_at = limit_of(holdings.member, "min_seconds"), target.holding.issued_at
    if not seconds or holdings.now - issued_at >= FULL * seconds:
        yield
        return
    clock = Tally("reading clock", holdings.member.pk, seconds=DAY)
    before = clock.read()
    # It can be ahead only if Redis came back between a reading and an addition, and then says nothing.
    last = before / 1000 if before / 1000 <= holdings.now else 0
    finished = max(last, issued_at) + seconds
    if finished > holdings.now:
        message = f"Each item takes at least {seconds:g} seconds here."
        raise Limited(message, retry_after=finished - holdings.now, code="too_fast")
    yield
    clock.add(int(finished * 1000) - before)


def _check_open(holdings: Holdings) -> None:
    if holdings.now > holdings.member.limit_overrides[UNTIL] + OUTBOX_GRACE:
        raise Forbidden("This task has ended.", code="finished")
