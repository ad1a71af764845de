from contextlib import suppress
from datetime import timedelta
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.utils import timezone

from accounts.attempts import attempt

JUST_SET_UP = timedelta(minutes=2)


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def authenticate(self, request: HttpRequest, **credentials: Any) -> Any:
        with suppress(PermissionDenied), attempt(credentials.get("username", "")):
            if user := super().authenticate(request, **credentials):
                return user
            raise PermissionDenied
        return None

    def is_reauthentication_required(self, *, app: str, **kwargs: Any) -> bool:
        """Someone who came by single sign-on has no password to confirm, and could never set up two-factor."""
        user = self.request.user
        if not user.has_usable_password():
            # The code that has just set it up is spent, and the recovery codes are shown next.
            settled = timezone.now() - JUST_SET_UP
            if not user.authenticator_set.filter(created_at__lt=settled).exists():
                return False
        return super().is_reauthentication_required(app=app, **kwargs)

    def add_message(
        self, request: HttpRequest, level: int, message_template: str = "", *args: Any, **kwargs: Any
    ) -> None:
        """The next page shows well enough that signing in or out worked."""
        if "logged_" not in message_template:
            super().add_message(request, level, message_template, *args, **kwargs)
