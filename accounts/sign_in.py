"""What allauth's OpenID Connect and two-factor sign-in need from us."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from allauth.account.adapter import get_adapter
from allauth.mfa.utils import is_mfa_enabled
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin
from requests import RequestException

from accounts.domain import invitations, users
from labelwright.errors import NotFound, Unavailable

logger = logging.getLogger("labelwright.sign_in")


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
        if users.find(username):  # allauth would call them "user".
            username = get_adapter().generate_unique_username([username, "user"])
        return super().populate_user(request, sociallogin, {**data, "username": username, "email": ""})


def require_two_factor(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    """Without it, a signed-in person reaches only the pages that set it up, and the invitation that brought them."""

    def middleware(request: Any) -> HttpResponse:
        user = request.user
        if user.is_authenticated and not user.is_guest and not is_mfa_enabled(user):
            open_pages = [reverse(name) for name in ("mfa_index", "account_logout", "account_reauthenticate")]
            invitation_pages = reverse("invitation", args=["token"]).removesuffix("token/")
            if not request.path.startswith((*open_pages, invitation_pages)):
                return redirect("mfa_activate_totp")
        return get_response(request)

    return middleware


class ProviderOutages(MiddlewareMixin):
    """allauth lets it crash the page when the provider's own description cannot be fetched."""

    def process_exception(self, request: Any, error: Exception) -> HttpResponse | None:
        if not (
            isinstance(error, RequestException) and request.resolver_match.url_name.startswith("openid_")
        ):
            return None
        logger.error("No usable answer from LABELWRIGHT_OIDC_URL: %s", error)
        refusal = Unavailable(
            "The single sign-on provider does not answer. Try again later. "
            "If this lasts, whoever runs the site should check LABELWRIGHT_OIDC_URL."
        )
        return render(request, "refused.html", {"error": refusal}, status=refusal.status)
