from django.contrib.auth import SESSION_KEY
from django.contrib.auth.password_validation import validate_password
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.dispatch import Signal

from accounts.models import Invitation, User
from labelwright.errors import Conflict, NotFound, Refused

# Sent with `user` just before their account is deleted.
erasing = Signal()
# Sent with `user` once they are no longer a site admin.
demoted = Signal()


def find(username: str) -> User | None:
    return User.objects.filter(username__iexact=username.strip()).first()


def named(username: str) -> User:
    if user := find(username):
        return user
    raise NotFound(f"There is no user “{username}”.")


def create(*, username: str, password: str | None = None) -> User:
    """Without a password, the user can use keys, and signs in after following a link that sets one."""
    user = User(username=User.normalize_username(username.strip()))
    try:
        User._meta.get_field("username").clean(user.username, user)
    except ValidationError as error:
        raise Refused(f"“{username}” cannot be a username: use 1 to 150 letters, digits and @.+-_") from error
    _set_password(user, password)
    try:
        with transaction.atomic():
            user.save()
    except IntegrityError as error:
        raise Conflict(f"The username “{username}” is taken.") from error
    return user


def change_password(*, user: User, password: str) -> None:
    _set_password(user, password)
    user.save(update_fields=["password"])


def _set_password(user: User, password: str | None) -> None:
    try:
        if password is not None:
            validate_password(password, user)
    except ValidationError as error:
        raise Refused(" ".join(error.messages)) from error
    user.set_password(password)


@transaction.atomic
def set_site_admin(*, user: User, value: bool) -> None:
    if user.is_guest:
        raise Conflict("A guest cannot be a site admin.")
    if not value:
        _check_not_last_site_admin(user)
    user.is_superuser = value
    user.save(update_fields=["is_superuser"])
    if not value:
        Invitation.objects.filter(created_by=user).delete()
        demoted.send(sender=None, user=user)


@transaction.atomic
def erase(*, user: User) -> None:
    """Delete the account with its keys and links. The apps keep its work, under no name."""
    _check_not_last_site_admin(user)
    erasing.send(sender=None, user=user)
    _delete_sessions(user)
    user.delete()


def _delete_sessions(user: User) -> None:
    """They hold the name that was signed in with."""
    sessions = Session.objects.iterator()
    theirs = [each.pk for each in sessions if each.get_decoded().get(SESSION_KEY) == str(user.pk)]
    Session.objects.filter(pk__in=theirs).delete()


def _check_not_last_site_admin(user: User) -> None:
    if user.is_superuser and not User.objects.filter(is_superuser=True).exclude(pk=user.pk).exists():
        raise Conflict("The site needs an admin. Make someone else one first.")
