import logging
import time
from collections.abc import Callable

from django.contrib import messages
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils.http import url_has_allowed_host_and_scheme

from labelwright.errors import Refused
from labelwright.proxies import NO_SCHEME, WRONG_HOST, would_redirect_for_ever

logger = logging.getLogger("labelwright.requests")

Handler = Callable[[HttpRequest], HttpResponse]

CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; frame-ancestors 'none'"
)


def outermost(get_response: Handler) -> Handler:
    """Check the host's name, add the security policy, and log the request."""

    def middleware(request: HttpRequest) -> HttpResponse:
        start = time.perf_counter()
        try:
            request.get_host()
        except DisallowedHost:
            return HttpResponse(WRONG_HOST, status=400, content_type="text/plain")
        if would_redirect_for_ever(request):
            return HttpResponse(NO_SCHEME, status=400, content_type="text/plain")
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        if logger.isEnabledFor(logging.INFO):
            # The route and not the path, since links that grant access have their secret in it.
            route = request.resolver_match.route if request.resolver_match else ""
            took = round((time.perf_counter() - start) * 1000, 1)
            fields = {"method": request.method, "route": route, "status": response.status_code, "ms": took}
            logger.info("%(method)s /%(route)s %(status)s %(ms)s ms", fields, extra=fields)
        return response

    return middleware


class RefusalPages:
    """Show a refusal as a notice on the page that a button was pressed on, or else as a page of its own."""

    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if isinstance(
            response, HttpResponseNotAllowed
        ):  # As when a sign-in leads back to a button's address.
            error = Refused("This address belongs to a button, and has no page of its own.")
            response.content = render_to_string("refused.html", {"error": error}, request)
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Refused):
            return None
        previous = request.headers.get("Referer", "")
        if (
            request.method == "POST"
            and error.status in (400, 409)
            and "HX-Request" not in request.headers
            and url_has_allowed_host_and_scheme(previous, request.get_host())
        ):
            messages.error(request, str(error))
            return redirect(previous)
        response = render(request, "refused.html", {"error": error}, status=error.status)
        for name, value in error.headers.items():
            response[name] = value
        return response
