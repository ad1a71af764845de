"""Requests as proxies and HTTP clients really send them, and clear errors for a wrong host or origin."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from labelwright.errors import Forbidden

LARGEST_UPLOAD = 2**32

WRONG_HOST = (
    "This site does not know itself by the name that you used. Whoever runs it can set LABELWRIGHT_URL "
    "to the address that people use, or add the name to LABELWRIGHT_HOSTS.\n"
)
NO_SCHEME = (
    "LABELWRIGHT_URL is an https address, but the proxy in front of this site does not say whether it was "
    "reached by https. Whoever runs it should make the proxy send X-Forwarded-Proto.\n"
)
WRONG_ORIGIN = (
    "The request came from an address that this site does not know as its own. "
    "Whoever runs it should set LABELWRIGHT_URL to the address in the browser's bar, https:// included."
)


def tidying_requests(application: Callable[..., Any]) -> Callable[..., Any]:
    prefix = settings.FORCE_SCRIPT_NAME or ""

    def tidied(environ: dict[str, Any], start_response: Any) -> Any:
        path = environ["PATH_INFO"]
        if f"{path}/".startswith(f"{prefix}/"):  # Some proxies strip the sub-path, and some leave it.
            path = path.removeprefix(prefix)
        if path.startswith("/api/") and not path.endswith("/"):  # A redirect would turn a POST into a GET.
            path += "/"
        environ["PATH_INFO"] = path
        if "HTTP_TRANSFER_ENCODING" in environ and not environ.get("CONTENT_LENGTH"):
            # Django takes a chunked body for an empty one. Given a length, it reads up to that or to the end.
            is_upload = environ.get("CONTENT_TYPE", "").startswith("multipart/")
            environ["CONTENT_LENGTH"] = str(
                LARGEST_UPLOAD if is_upload else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
            )
        return application(environ, start_response)

    return tidied


def would_redirect_for_ever(request: HttpRequest) -> bool:
    """Behind a proxy that names no scheme, https looks like http and is sent to https again."""
    return (
        settings.SECURE_SSL_REDIRECT
        and "X-Forwarded-For" in request.headers
        and "X-Forwarded-Proto" not in request.headers
        and request.path_info != "/healthz"
    )


def is_about_origin(csrf_failure: str) -> bool:
    return "checking failed" in csrf_failure


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    expired = "The form has expired, or cookies are blocked. Go back, reload the page and try again."
    error = Forbidden(WRONG_ORIGIN if is_about_origin(reason) else expired)
    return render(request, "refused.html", {"error": error}, status=403)
