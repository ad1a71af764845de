"""Serving items to a member."""

from annotation.domain import pace
from annotation.domain.holdings import FULL, Holding, Holdings
from annotation.domain.locks import locked
from annotation.models import Member
from labelwright.errors import Forbidden


def serve(*, member: Member) -> list[Holding]:
    """All that the member holds, in order, after a refill."""
    # Someone who has done it all asks again and again, and that search is long; others must not wait for it.
    if not Holdings(member).any_work():
        check_standing(member)
        return []
    with locked(member.project):
        holdings = Holdings(member)
        check_standing(member)
        return refill(holdings)


def check_standing(member: Member) -> None:
    if member.standing != Member.Standing.GOOD:
        raise Forbidden(
            "Your labelling in this project is on hold. A team lead can lift that.", code="paused"
        )
    if member.project.requires_qualification and not member.qualified and not member.is_lead:
        raise Forbidden("This project asks you to pass a short test first.", code="qualification")


def refill(holdings: Holdings) -> list[Holding]:
    if holdings.member.standing == Member.Standing.GOOD:
        holdings.refill(most=pace.allowance(holdings, FULL))
    holdings.save()
    return holdings.held
