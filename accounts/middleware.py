from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from labelwright.errors import Forbidden


class NoAccountPagesForGuests(MiddlewareMixin):
    """allauth's pages would let a guest set a password, and so keep or share the account."""

    def process_view(self, request: Any, view: Any, *arguments: Any) -> HttpResponse | None:
        if (
            view.__module__.startswith("allauth.")
            and request.resolver_match.url_name not in ("account_login", "account_logout")
            and getattr(request.user, "is_guest", False)
        ):
            error = Forbidden("Guests can only open the task that they were invited to.")
            return render(request, "refused.html", {"error": error}, status=error.status)
        return None
