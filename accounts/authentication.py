from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import authentication, exceptions, permissions
from rest_framework.request import Request

from accounts.domain import keys
from accounts.models import ApiKey, User


class KeyAuthentication(authentication.BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, ApiKey] | None:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        key = keys.find(secret.strip())
        if key is None:
            raise exceptions.AuthenticationFailed("This API key is unknown or was revoked.")
        return key.user, key

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class KeyScheme(OpenApiAuthenticationExtension):
    target_class = KeyAuthentication
    name = "apiKey"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class HasFullAccess(permissions.BasePermission):
    """For endpoints outside any project: closed to guests and to applications' keys."""

    message = "This key or guest account is limited to one project."

    def has_permission(self, request: Request, view: Any) -> bool:
        limited_key = isinstance(request.auth, ApiKey) and request.auth.serving_scope is not None
        return isinstance(request.user, User) and not request.user.is_guest and not limited_key
