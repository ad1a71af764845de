from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import Signal
from django.urls import reverse
from django.utils import timezone

from accounts import tokens
from accounts.domain import users
from accounts.models import Invitation, User
from labelwright.errors import NotFound

LIFETIME = timedelta(days=7)
GONE = "This link has been used, has expired or was withdrawn. Ask for a new one."

# Sent with `invitation` and `user`, for the app that knows what a scope is.
accepted = Signal()


def create(*, title: str, **grant: Any) -> str:
    """The path of a new link. `grant` holds fields of Invitation."""
    token = tokens.new_token()
    Invitation.objects.create(
        digest=tokens.digest(token), title=title, expires_at=timezone.now() + LIFETIME, **grant
    )
    return reverse("invitation", args=[token])


def for_first_admin(*, destination: str = "") -> str | None:
    """A link that creates the first site admin, replacing earlier ones; None once there is one."""
    if User.objects.filter(is_superuser=True, is_active=True).exists():
        return None
    Invitation.objects.filter(site_admin=True, user=None).delete()
    return create(title="Set up Labelwright", site_admin=True, destination=destination)


def for_password(*, user: User, created_by: User | None = None) -> str:
    Invitation.objects.filter(user=user).delete()
    return create(title=f"Choose a password for {user.username}", user=user, created_by=created_by)


def pending() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now())


def find(token: str) -> Invitation:
    invitation = pending().filter(digest=tokens.digest(token)).first()
    if invitation is None:
        raise NotFound(GONE)
    return invitation


@transaction.atomic
def sign_up(*, invitation: Invitation, username: str, password: str) -> User:
    if user := invitation.user:
        users.change_password(user=user, password=password)
    else:
        user = users.create(username=username, password=password)
    accept(invitation=invitation, user=user)
    return user


@transaction.atomic
def accept(*, invitation: Invitation, user: User) -> None:
    # Of two people who follow one link together, only one deletes the row.
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise NotFound(GONE)
    if invitation.site_admin:
        users.set_site_admin(user=user, value=True)
    accepted.send(sender=None, invitation=invitation, user=user)


def withdraw(*, invitations: QuerySet[Invitation]) -> None:
    invitations.delete()
