"""What every API endpoint shares: JSON in and out, and one shape of error."""

import codecs
import logging
from collections.abc import Iterable, Mapping
from typing import IO, Any

import orjson
from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent
from django.db import InterfaceError, OperationalError
from rest_framework import exceptions, negotiation, parsers, renderers, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from labelwright.errors import Refused, Unavailable
from labelwright.proxies import WRONG_ORIGIN, is_about_origin

logger = logging.getLogger(__name__)


class JSONRenderer(renderers.BaseRenderer):
    media_type = "application/json"
    format = "json"
    charset = None

    def render(self, data: Any, accepted_media_type: Any = None, renderer_context: Any = None) -> bytes:
        if data is None:
            return b""
        return orjson.dumps(data, default=str, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS)


class JSONParser(parsers.BaseParser):
    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: Any = None, parser_context: Any = None) -> Any:
        try:
            # Reading `body` applies Django's limit on the size of a request.
            return orjson.loads(parser_context["request"]._request.body.removeprefix(codecs.BOM_UTF8))
        except orjson.JSONDecodeError as error:
            raise exceptions.ParseError(f"The body is not valid JSON: {error}") from error


class AlwaysJSON(negotiation.DefaultContentNegotiation):
    """Ignore Accept, and leave `?format=` free to name an export's format."""

    def select_renderer(self, request: Request, renderers: Iterable[Any], format_suffix: Any = None) -> Any:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type

    def select_parser(self, request: Request, parsers: Iterable[Any]) -> Any:
        """`curl -d` calls its JSON a form."""
        return super().select_parser(request, parsers) or JSONParser()


def validated(serializer: type[serializers.Serializer], data: Any, **options: Any) -> dict[str, Any]:
    checked = serializer(data=data, **options)
    checked.is_valid(raise_exception=True)
    return checked.validated_data


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    """Every error is `{"detail": a sentence, "code": a word}`."""
    from rest_framework.views import exception_handler  # It reads the settings that name this module.

    if isinstance(error, RequestDataTooBig | TooManyFieldsSent):
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 2**20
        return Response(
            {"detail": f"The body is over {limit} MB. Send less, or a file.", "code": "too_large"}, 413
        )
    if isinstance(error, OperationalError | InterfaceError):
        logger.error("The database failed", exc_info=error)
        error = Unavailable("The database is not answering. Try again shortly.")
    if isinstance(error, Refused):
        return Response({"detail": str(error), "code": error.code}, error.status, headers=error.headers)
    response = exception_handler(error, context)
    if response is None:
        return None
    if isinstance(error, exceptions.ValidationError):
        response.data = {"detail": _sentence(error.detail), "code": "invalid", "fields": error.detail}
    else:
        detail = response.data["detail"]
        response.data = {"detail": WRONG_ORIGIN if is_about_origin(detail) else detail, "code": detail.code}
    return response


def _sentence(detail: Any) -> str:
    if isinstance(detail, Mapping):
        return " ".join(
            _sentence(problem) if field == "non_field_errors" else f"{field}: {_sentence(problem)}"
            for field, problem in detail.items()
        )
    return " ".join(map(_sentence, detail)) if isinstance(detail, list) else str(detail)
