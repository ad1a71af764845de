from contextlib import suppress
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from accounts.attempts import attempt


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
        can_confirm = bool(self.get_reauthentication_methods(self.request.user))
        return can_confirm and super().is_reauthentication_required(app=app, **kwargs)

    def add_message(
        self, request: HttpRequest, level: int, message_template: str = "", *args: Any, **kwargs: Any
    ) -> None:
        """The next page shows well enough that signing in or out worked."""
        if "logged_" not in message_template:
            super().add_message(request, level, message_template, *args, **kwargs)
