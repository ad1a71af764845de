"""Serving under another address than our own: a sub-path, and clear errors for a wrong host or origin."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from labelwright.errors import Forbidden

WRONG_HOST = (
    "This site does not know itself by the name that you used. Whoever runs it can set LABELWRIGHT_URL "
    "to the address that people use, or add the name to LABELWRIGHT_HOSTS.\n"
)
WRONG_ORIGIN = (
    "The request came from an address that this site does not know as its own. "
    "Whoever runs it should set LABELWRIGHT_URL to the address in the browser's bar, https:// included."
)


def under_sub_path(application: Callable[..., Any]) -> Callable[..., Any]:
    """Some proxies strip the sub-path from a request and some leave it."""
    prefix = settings.FORCE_SCRIPT_NAME
    if not prefix:
        return application

    def stripped(environ: dict[str, Any], start_response: Any) -> Any:
        if f"{environ['PATH_INFO']}/".startswith(f"{prefix}/"):
            environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(prefix)
        return application(environ, start_response)

    return stripped


def is_about_origin(csrf_failure: str) -> bool:
    return "checking failed" in csrf_failure


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    expired = "The form has expired, or cookies are blocked. Go back, reload the page and try again."
    error = Forbidden(WRONG_ORIGIN if is_about_origin(reason) else expired)
    return render(request, "refused.html", {"error": error}, status=403)
