"""What leads see of paused and flagged people, their own limits for one person, and the audit log."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Count, JSONField, OuterRef, Q, QuerySet, Subquery

from annotation.domain import audit, members, projects
from annotation.domain.locks import locked
from annotation.models import AuditEntry, Member, Project
from labelwright.errors import Forbidden, Refused

CASES = {
    "paused": Q(standing=Member.Standing.PAUSED),
    "flagged": Q(standing=Member.Standing.GOOD, scorecard__flag__gt=""),
    "excluded": Q(standing=Member.Standing.EXCLUDED),
}
OVERRIDES = (
    *("votes_per_minute", "votes_per_day", "skips_per_minute", "min_seconds"),
    *("predictions_per_minute", "feedback_per_key_hour"),
)
LOG_PAGE = 50


def cases(project: Project, kind: str) -> QuerySet[Member]:
    """Members with their scorecard, and the `reason`, `evidence` and time `since` of their standing."""
    last = AuditEntry.objects.filter(subject=OuterRef("pk"), action="standing").order_by("-pk")[:1]
    return (
        project.members.filter(CASES[kind])
        .select_related("scorecard")
        .defer("scorecard__detail", "scorecard__pairs")
        .annotate(
            reason=Subquery(last.values("summary")),
            evidence=Subquery(last.values("detail"), output_field=JSONField()),
            since=Subquery(last.values("created_at")),
        )
        .order_by("-pk")
    )


def counts(project: Project) -> dict[str, int]:
    return project.members.aggregate(**{kind: Count("pk", filter=which) for kind, which in CASES.items()})


def decide(*, member: Member, standing: str, actor: Member) -> None:
    """A lead's decision. Leaving out oneself is refused, as a slip."""
    if member == actor and standing != Member.Standing.GOOD:
        raise Refused("You cannot pause or exclude yourself.")
    members.set_standing(member=member, standing=standing, actor=actor)


def overrides(member: Member) -> dict[str, Any]:
    return {name: member.limit_overrides[name] for name in OVERRIDES if name in member.limit_overrides}


def with_overrides(project: Project) -> QuerySet[Member]:
    return project.members.filter(limit_overrides__has_any_keys=OVERRIDES, removed=False).order_by("name")


def set_overrides(*, member: Member, actor: Member, **own: float | None) -> None:
    """Replace the member's own limits. None lifts a limit; one that is left out is the project's."""
    for name, value in own.items():
        try:
            Project._meta.get_field(name).run_validators(value)  # type: ignore[union-attr]
        except ValidationError as error:
            raise Refused(f"{name}: {error.messages[0]}") from error
    with locked(actor.project):
        member.refresh_from_db(fields=["limit_overrides"])
        before = overrides(member)
        if own == before:
            return
        changed = {name for name, _ in own.items() ^ before.items()}
        if not actor.is_admin and (reserved := projects.ADMIN_SETTINGS & changed):
            raise Forbidden(f"Only an admin can change {', '.join(sorted(reserved))}.")
        kept = {name: value for name, value in member.limit_overrides.items() if name not in OVERRIDES}
        member.limit_overrides = kept | own
        member.save(update_fields=["limit_overrides"])
        summary = f"Given limits of their own: {in_words(own)}" if own else "Put back on the project's limits"
        audit.record(project=actor.project, actor=actor, action="settings", subject=member, summary=summary)


def in_words(limits: dict[str, Any]) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {value or 'unlimited'}" for name, value in limits.items())


def log(
    project: Project, *, action: str = "", member: int | None = None, before: int | None = None
) -> tuple[list[AuditEntry], int | None]:
    """A page of the audit log, latest first, and the `before` of the next page if there is one."""
    entries = project.audit_entries.select_related("actor", "subject").order_by("-pk")
    if action:
        entries = entries.filter(action=action)
    if member:
        entries = entries.filter(Q(actor=member) | Q(subject=member))
    if before:
        entries = entries.filter(pk__lt=before)
    found = list(entries[: LOG_PAGE + 1])
    return found[:LOG_PAGE], found[LOG_PAGE - 1].pk if len(found) > LOG_PAGE else None


def topics(project: Project) -> list[str]:
    return list(project.audit_entries.order_by("action").values_list("action", flat=True).distinct())
