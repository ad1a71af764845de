"""The OpenAPI schema, laid out as a page."""

from collections import defaultdict
from functools import cache
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from drf_spectacular.generators import SchemaGenerator

PROJECT = "/api/v1/projects/{slug}/"
MAX_DEPTH = 2


@cache
def schema() -> dict[str, Any]:
    return SchemaGenerator().get_schema(public=True)


@login_required
def reference(request: HttpRequest) -> HttpResponse:
    topics: dict[str, list[Any]] = defaultdict(list)
    for path, operations in schema()["paths"].items():
        short = path.partition(PROJECT)[2] or path
        topic = short.removeprefix("/api/v1/").partition("/")[0]
        topics[topic].extend(_operation(method, short, details) for method, details in operations.items())
    return render(request, "api_reference.html", {"topics": sorted(topics.items())})


def _operation(method: str, path: str, details: dict[str, Any]) -> dict[str, Any]:
    query = [
        (
            parameter["name"],
            _kind(parameter["schema"]),
            parameter.get("required"),
            parameter.get("description", ""),
        )
        for parameter in details.get("parameters", ())
        if parameter["in"] == "query"
    ]
    parts = [("Query", query), ("Body", _fields(_content(details.get("requestBody", {}))))]
    parts += [
        (f"Answer {status}", _fields(_content(answer))) for status, answer in details["responses"].items()
    ]
    return {
        "method": method.upper(),
        "path": path,
        "summary": details.get("summary", ""),
        "parts": [(title, fields) for title, fields in parts if fields or title.startswith("Answer")],
    }


def _content(message: dict[str, Any]) -> dict[str, Any]:
    return next((content["schema"] for content in message.get("content", {}).values()), {})


def _resolved(part: dict[str, Any]) -> dict[str, Any]:
    if "$ref" in part:
        return schema()["components"]["schemas"][part["$ref"].rpartition("/")[2]]
    options = part.get("allOf") or part.get("oneOf")
    return {**_resolved(options[0]), **part} if options else part


def _kind(part: dict[str, Any]) -> str:
    part = _resolved(part)
    if "enum" in part:
        return " | ".join(map(str, part["enum"]))
    kind = f"list of {_kind(part['items'])}" if "items" in part else part.get("type", "any")
    return f"{kind} or null" if part.get("nullable") else kind


def _fields(part: dict[str, Any], prefix: str = "") -> list[tuple[str, str, Any, str]]:
    part = _resolved(part)
    if "items" in part:
        return _fields(part["items"], f"{prefix.removesuffix('.')}[].")
    rows = []
    for name, field in part.get("properties", {}).items():
        about = "" if "enum" in _resolved(field) else field.get("description", "")
        rows.append((prefix + name, _kind(field), name in part.get("required", ()), about))
        if prefix.count(".") < MAX_DEPTH:
            rows += _fields(field, f"{prefix}{name}.")
    return rows
