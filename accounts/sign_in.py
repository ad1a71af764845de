"""What allauth's OpenID Connect and two-factor sign-in need from us."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from allauth.mfa.utils import is_mfa_enabled
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from accounts.domain import invitations
from labelwright.errors import NotFound


class SingleSignOnAdapter(DefaultSocialAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest, sociallogin: Any) -> bool:
        """A provider may know the whole world, so by default only an invitation lets a stranger in."""
        if settings.OIDC_SIGNUP:
            return True
        with suppress(NotFound):
            return bool(invitations.find(sociallogin.state.get("next", "").rstrip("/").rpartition("/")[2]))
        return False

    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> None:
        # We send no mail, and an unverified address would keep its owner from setting up two-factor.
        sociallogin.email_addresses = []

    def populate_user(self, request: HttpRequest, sociallogin: Any, data: dict[str, Any]) -> Any:
        username = data.get("username") or (data.get("email") or "").partition("@")[0]
        return super().populate_user(request, sociallogin, {**data, "username": username, "email": ""})


def require_two_factor(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    """Until they have set it up, a signed-in person reaches only the pages that do so."""

    def middleware(request: Any) -> HttpResponse:
        user = request.user
        if user.is_authenticated and not user.is_guest and not request.session.get("has_two_factor"):
            open_pages = (reverse("mfa_index"), reverse("account_logout"), reverse("account_reauthenticate"))
            if is_mfa_enabled(user):
                request.session["has_two_factor"] = True
            elif not request.path.startswith(open_pages):
                return redirect("mfa_activate_totp")
        return get_response(request)

    return middleware
