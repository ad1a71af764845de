"""Links that let people without an account label, and the record by which they are paid."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db.models import Count, Max, Q, QuerySet
from django.utils import timezone

from annotation.domain import agreement, audit, freshness, guests, labels, pace, slots
from annotation.domain.locks import locked
from annotation.formats.writers import Dataset
from annotation.models import Lease, Member, Project, Vote
from annotation.models.crowd import Guest, GuestLink, Outcome, new_exits
from labelwright.errors import Refused

DEFAULT_DAYS, MOST_DAYS = 7, 365
LONGEST_EXIT = 1000
PAYMENT_FIELDS: dict[str, type] = {
    **{"participant": str, "id": int, "name": str, "link": str, "outcome": str, "code": str, "standing": str},
    **{"started": str, "minutes": float, "votes": int, "skips": int},
    **{"gold_votes": int, "gold_accuracy": float, "agreement": float, "flag": str},
}


def of(project: Project) -> QuerySet[GuestLink]:
    return project.guest_links.annotate(guest_count=Count("guests")).order_by("-pk")


def create(
    *,
    project: Project,
    actor: Member | None,
    days: float = DEFAULT_DAYS,
    exits: dict[str, str] | None = None,
    **settings: Any,
) -> GuestLink:
    """An outcome that `exits` leaves out gets a random code."""
    if not labels.of(project).active:
        raise Refused("Add the project's labels before you invite guests.")
    link = GuestLink(project=project, expires_at=timezone.now() + timedelta(days=days), **settings)
    link.exits = new_exits() | {
        outcome: _checked(way) for outcome, way in (exits or {}).items() if way.strip()
    }
    if unknown := link.exits.keys() - set(Outcome.values):
        raise Refused(f"There is no outcome {min(unknown)}. They are: {', '.join(Outcome.values)}.")
    with locked(project):
        link.save()
        summary = (
            f"Made guest link {link.pk} for {link.max_guests:,} guests of {link.votes_per_guest:,} votes each"
        )
        audit.record(project=project, actor=actor, action="guests", summary=summary)
    return link


def _checked(way: str) -> str:
    way = way.strip()
    try:
        if guests.is_url(way):
            URLValidator(["http", "https"])(way)
        elif "/" in way or len(way) > 100:
            raise ValidationError("")
    except ValidationError as error:
        raise Refused(
            f"“{way[:100]}” is neither a short code nor a full address starting https://."
        ) from error
    return way


def revoke(*, link: GuestLink, actor: Member | None) -> None:
    """Nobody new gets in, and guests who are at work are led to their exit."""
    project = link.project
    with locked(project):
        if not GuestLink.objects.filter(pk=link.pk, revoked=False).update(revoked=True):
            return
        link.revoked = True
        people = list(Member.objects.filter(guest__link=link))
        for person in people:
            person.limit_overrides[pace.UNTIL] = 0
        Member.objects.bulk_update(people, ["limit_overrides"], batch_size=500)
        Lease.objects.filter(member__guest__link=link, state=Lease.State.HELD).update(expires_at=0)
        slots.return_expired(project)
        audit.record(project=project, actor=actor, action="guests", summary=f"Revoked guest link {link.pk}")


def guests_of(project: Project, link: GuestLink | None = None) -> QuerySet[Guest]:
    found = Guest.objects.filter(link=link) if link else Guest.objects.filter(link__project=project)
    return (
        found.select_related("link", "member__scorecard")
        .defer("member__scorecard__detail", "member__scorecard__pairs")
        .order_by("pk")
    )


def work(people: Sequence[Guest]) -> list[dict[str, Any]]:
    """PAYMENT_FIELDS for each. Votes that were set aside or ended by a new round were still work."""
    votes = Vote.objects.filter(
        Q(ended=None) | Q(ended=Vote.Ended.ROUND), member__in=[guest.pk for guest in people]
    )
    counted = votes.values("member").annotate(votes=Count("answer"), rows=Count("pk"), last=Max("created_at"))
    totals = {row["member"]: row for row in counted}
    return [_work(guest, totals.get(guest.pk, {})) for guest in people]


def _work(guest: Guest, total: Any) -> dict[str, Any]:
    member, card = guest.member, getattr(guest.member, "scorecard", None)
    end = guest.left_at or total.get("last") or member.joined_at
    return {
        "id": member.pk,
        "participant": guest.participant,
        "name": member.name,
        "link": guest.link.name,
        "outcome": guest.outcome or "unfinished",
        "code": guests.way_out(guest.link, guest.outcome, guest.participant) if guest.outcome else "",
        "standing": member.standing,
        "started": member.joined_at.isoformat(timespec="seconds"),
        "minutes": round((end - member.joined_at).total_seconds() / 60, 1),
        "votes": total.get("votes", 0),
        "skips": total.get("rows", 0) - total.get("votes", 0),
        "gold_votes": card.gold_votes if card else 0,
        "gold_accuracy": card.gold_accuracy if card else None,
        "agreement": card.agreement if card else None,
        "flag": card.flag if card else "",
    }


def refresh_scorecards(project: Project) -> None:
    """For a page. A large project's are renewed in the background."""
    if freshness.is_small(project):
        agreement.refresh(project)


def payments(project: Project, link: GuestLink | None = None) -> Dataset:
    agreement.refresh(project)

    def rows() -> Iterator[list[Any]]:
        people, last = guests_of(project, link), 0
        while chunk := list(people.filter(pk__gt=last)[:500]):
            yield from ([row[name] for name in PAYMENT_FIELDS] for row in work(chunk))
            last = chunk[-1].pk

    return Dataset(PAYMENT_FIELDS, rows())
