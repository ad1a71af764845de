"""The one place that decides who may do what in a project."""

from typing import Any

from accounts.models import ApiKey, User
from annotation.domain import members
from annotation.models import Member, Project
from labelwright.errors import Forbidden, NotFound
from labelwright.lookups import Lookup

# No address can hold this character, so a project whose slug starts with it is out of reach.
DELETING = "!"

_MEMBERSHIP = Lookup(Member, "project", where="own.user_id = %s AND related.slug = %s AND NOT own.removed")


def enter(
    *, user: User, slug: str, role: str, key: Any = None, serving: bool = False, guests: bool = False
) -> Member:
    """The user's membership, with its project, if it allows what needs `role`.

    An application's key passes only where `serving` is set, and a guest only where `guests` is.
    To outsiders, a project does not exist.
    """
    member = _membership(user, slug)
    scope = key.serving_scope if isinstance(key, ApiKey) else None
    if member is None or scope not in (None, member.project_id):
        raise NotFound("There is no such project, or you are not a member of it.")
    member.user = user
    if scope is not None and not serving:
        raise Forbidden("This key can only predict and send feedback.")
    if user.is_guest and not guests:
        raise Forbidden("Guests can only open the task that they were invited to.")
    if not member.has_role(role):
        raise Forbidden(
            f"This needs the role of {role} in the project; you are {members.with_article(member.role)}."
        )
    return member


def _membership(user: User, slug: str) -> Member | None:
    member = _MEMBERSHIP.first(user.pk, slug)
    if user.is_superuser and not (member and member.is_admin):
        project = Project.objects.filter(slug=slug).first()
        return members.admit_site_admin(project=project, user=user) if project else None
    return member


def projects_of(user: User) -> list[Project]:
    projects = Project.objects.exclude(slug__startswith=DELETING).order_by("name")
    if not user.is_superuser:
        projects = projects.filter(members__user=user, members__removed=False)
    return list(projects)
