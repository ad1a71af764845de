from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from accounts.models import User
from labelwright.errors import Conflict, Refused


def find(username: str) -> User | None:
    return User.objects.filter(username__iexact=username.strip()).first()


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
