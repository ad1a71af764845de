"""Limits on labelling. Every function runs under the project's lock, on the path of each vote."""

from accounts import limits
from annotation.domain.holdings import Holdings
from annotation.models import Member, Vote


def allowance(member: Member, most: int) -> int:
    """How many items the member may hold."""
    return most


def admit(holdings: Holdings, vote: Vote) -> None:
    """Charge a vote, skip or undo that is about to be stored, or raise Limited."""
    member = holdings.member
    limits.charge(member.pk, what="votes a minute", amount=member.project.votes_per_minute, seconds=60)
