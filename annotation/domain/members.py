"""Who is in a project, and in which role."""

from collections.abc import Iterable
from itertools import count
from typing import Any

from django.db.models import Q, QuerySet

from accounts.domain import invitations
from accounts.models import ApiKey, Invitation, User
from annotation.domain import audit, slots
from annotation.domain.locks import locked
from annotation.models import Member, Project, Role
from labelwright.errors import Conflict, Forbidden


def with_article(role: str) -> str:
    return f"a {role}" if role == Role.LEAD else f"an {role}"


def current(project: Project) -> QuerySet[Member]:
    """The team: members with an account of their own."""
    return project.members.filter(user__is_guest=False, removed=False).select_related("user").order_by("name")


def add(*, project: Project, user: User, role: str, actor: Member | None, name: str = "") -> Member:
    """Add the user, bring them back, or change their role."""
    with locked(project):
        member = project.members.filter(user=user).first()
        if member is None:
            member = Member(project=project, user=user, name=_free_name(project, name or user.username))
        elif not member.removed and member.role == role:
            return member
        _check_may_manage(actor, role, member.role)
        if member.pk and not member.removed and role != Role.ADMIN:
            _check_not_last_admin(member, actor)
        if member.pk and role != Role.ADMIN:
            _hand_over_keys(member)
        member.role, member.removed, member.own_role = role, False, None
        member.save()
        slots.reopen(project)
        audit.record(
            project=project, actor=actor, action="role", subject=member, summary=f"Made {with_article(role)}"
        )
    return member


def admit_site_admin(*, project: Project, user: User) -> Member:
    with locked(project):
        before = current(project).filter(user=user).first()
        if before and before.is_admin:
            return before
        member = add(project=project, user=user, role=Role.ADMIN, actor=None)
        member.own_role = before.role if before else ""
        member.save(update_fields=["own_role"])
    return member


def dismiss_site_admin(*, user: User, **signal: Any) -> None:
    """Take back what they had only for being one."""
    for member in user.memberships.filter(own_role__isnull=False, removed=False).order_by("project"):
        if member.own_role:
            add(project=member.project, user=user, role=member.own_role, actor=None)
        else:
            remove(member=member, actor=None)


def set_role(*, member: Member, role: str, actor: Member) -> Member:
    assert member.user
    if member.user.is_superuser and role != Role.ADMIN:
        raise Conflict(f"{member.name} is a site admin, and so an admin of every project.")
    return add(project=member.project, user=member.user, role=role, actor=actor)


def remove(*, member: Member, actor: Member | None) -> None:
    """Their votes stay and go on counting."""
    with locked(member.project):
        _check_may_manage(actor, member.role)
        _check_not_last_admin(member, actor)
        member.removed = True
        member.save(update_fields=["removed"])
        _hand_over_keys(member)
        slots.release(member)
        slots.reopen(member.project)
        invitations.withdraw(
            invitations=Invitation.objects.filter(scope=member.project_id, created_by=member.user)
        )
        audit.record(
            project=member.project,
            actor=actor,
            action="role",
            subject=member,
            summary="Removed from the project",
        )


def set_standing(
    *, member: Member, standing: str, actor: Member | None, reason: str = "", **evidence: Any
) -> None:
    """Pause, exclude or reinstate. Votes that stop counting are kept, and their items reopen."""
    _check_may_manage(actor, member.role)
    project = member.project
    with locked(project):
        if not Member.objects.filter(pk=member.pk).exclude(standing=standing).update(standing=standing):
            return
        member.standing = standing
        slots.release(member)
        verb = "Reinstated" if standing == Member.Standing.GOOD else standing.capitalize()
        summary = f"{verb}: {reason}" if reason else verb
        audit.record(
            project=project, actor=actor, action="standing", subject=member, summary=summary, **evidence
        )
        slots.recount_soon(project, voter=member)


def anonymise(*, user: User, **signal: Any) -> None:
    """Their votes stay and count, but no longer say whose they were. Their notes go, being in their own words."""
    for member in user.memberships.select_related("project").order_by("project"):
        with locked(member.project):
            name = _free_name(member.project, f"Erased {member.pk}")
            theirs = member.project.imports.filter(labels_are="votes", labels_by__iexact=member.name)
            theirs.update(labels_by=name)
            member.name, member.removed = name, True
            member.save(update_fields=["name", "removed"])
            _hand_over_keys(member)
            member.votes.exclude(note="").update(note="")
            slots.release(member)
            slots.reopen(member.project)
            audit.record(
                project=member.project, actor=None, action="role", subject=member, summary="Account erased"
            )


def outsiders(*, project: Project, names: Iterable[str]) -> dict[str, Member]:
    """The members with these names, for votes that come in a file. Unknown names become outside annotators."""
    with locked(project):
        known = {member.name: member for member in project.members.all()}
        new = [Member(project=project, name=name) for name in dict.fromkeys(names) if name not in known]
        return known | {member.name: member for member in Member.objects.bulk_create(new)}


def claim_votes(*, project: Project, user: User) -> None:
    """Let a user be the outside annotator of the same name. Only for those who can vouch for that."""
    if not project.members.filter(user=user).exists():
        project.members.filter(user=None, name=user.username).update(user=user)


def invite(*, project: Project, role: str, actor: Member, note: str = "") -> str:
    _check_may_manage(actor, role)
    return invitations.create(
        title=f"Join {project.name} as {with_article(role)}",
        scope=project.pk,
        role=role,
        note=note,
        created_by=actor.user,
        destination=project.get_absolute_url(),
    )


def join(*, invitation: Invitation, user: User, **signal: Any) -> None:
    """An invitation never lowers a role, and is worth only what its author may still grant."""
    project = Project.objects.filter(pk=invitation.scope or 0).first()
    if project is None:
        return
    member = current(project).filter(user=user).first()
    if not (member and member.has_role(invitation.role)):
        author = project.members.filter(user=invitation.created_by).first()
        add(project=project, user=user, role=invitation.role, actor=author)


def _check_may_manage(actor: Member | None, *roles: str) -> None:
    if actor and not actor.is_admin and not (actor.is_lead and set(roles) == {Role.ANNOTATOR}):
        raise Forbidden("Leads manage annotators; only an admin can manage leads and admins.")


def _check_not_last_admin(member: Member, actor: Member | None) -> None:
    others = current(member.project).filter(role=Role.ADMIN).exclude(pk=member.pk)
    if actor and member.is_admin and not others.exists():
        raise Conflict("A project needs an admin. Make someone else one first.")


def _hand_over_keys(member: Member) -> None:
    """An application must go on predicting after the admin who made its key has left."""
    admins = Q(memberships__in=current(member.project).filter(role=Role.ADMIN)) | Q(is_superuser=True)
    if (
        heir := User.objects.filter(admins)
        .exclude(pk=member.user_id or 0)
        .order_by("is_superuser", "pk")
        .first()
    ):
        ApiKey.objects.filter(user=member.user_id or 0, serving_scope=member.project_id).update(user=heir)


def _free_name(project: Project, name: str) -> str:
    options = (name if n == 1 else f"{name} ({n})" for n in count(1))
    return next(option for option in options if not project.members.filter(name=option).exists())
