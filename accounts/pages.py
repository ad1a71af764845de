"""Decorators for pages outside any project."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpResponseBase

from accounts.models import User
from labelwright.errors import Forbidden

View = Callable[..., HttpResponseBase]


def check_site_admin(user: User) -> None:
    if not user.is_superuser:
        raise Forbidden("Only a site admin can do this.")


def user_page(*, site_admin: bool = False) -> Callable[[View], View]:
    """The view is called as `view(request, user, ...)`."""

    def decorate(view: View) -> View:
        @login_required
        @wraps(view)
        def checked(request: Any, **arguments: Any) -> HttpResponseBase:
            if request.user.is_guest:
                raise Forbidden("Guests can only open the task that they were invited to.")
            if site_admin:
                check_site_admin(request.user)
            return view(request, request.user, **arguments)

        return checked

    return decorate
