"""The votes that a member can look back on and correct."""

from django.db.models import QuerySet

from annotation.domain import labels, search
from annotation.models import Member, Vote

PAGE = 50
KINDS = {"unsure": {"unsure": True}, "skipped": {"answer__isnull": True}}


def live(member: Member) -> QuerySet[Vote]:
    votes = Vote.objects.visible(member.project).filter(member=member, ended=None, item__removed=False)
    return votes.select_related("item")


def page(
    member: Member, *, q: str = "", label: int | None = None, kind: str = "", before: int | None = None
) -> tuple[list[Vote], int | None]:
    """The newest that match, and the `before` of the next page if there is one."""
    votes = live(member).filter(**KINDS.get(kind, {}))
    for word in q.split():
        votes = votes.filter(item__text__regex=search.pattern(word).pattern)
    if label:
        votes = votes.filter(labels.of(member.project).containing("answer", [label]))
    if before:
        votes = votes.filter(pk__lt=before)
    found = list(votes.order_by("-pk")[: PAGE + 1])
    return found[:PAGE], found[PAGE - 1].pk if len(found) > PAGE else None
