"""Reading settings from the environment, with errors that name the variable."""

import logging
import os
from collections.abc import Callable
from ipaddress import ip_network
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from django.core.exceptions import ImproperlyConfigured


def read(name: str, default: Any = "", parse: Callable[[str], Any] = str, example: str = "") -> Any:
    """An empty variable counts as unset."""
    value = os.environ.get(name, "").strip()
    try:
        return parse(value) if value else default
    except (ValueError, KeyError) as error:
        # The value stays out of the message, since an address may hold a password.
        raise ImproperlyConfigured(f"{name} is not valid. It should look like {example}.") from error


def required(name: str, *, by: str) -> str:
    if value := read(name):
        return value
    raise ImproperlyConfigured(f"{by} is set, so {name} must be too.")


def flag(name: str) -> bool:
    words = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(
        ("false", "no", "off", "0"), False
    )
    return read(name, False, lambda word: words[word.lower()], "true or false")


def url(name: str, schemes: tuple[str, ...], example: str) -> str:
    def parse(value: str) -> str:
        parts = urlsplit(value)
        if parts.scheme not in schemes or parts.port == 0 or "://" not in value:
            raise ValueError
        return value

    return read(name, "", parse, example)


def names(value: str) -> list[str]:
    return [name.strip() for name in value.split(",") if name.strip()]


def networks(value: str) -> list[str]:
    return [str(ip_network(name, strict=False)) for name in names(value)]


def time_zone(value: str) -> str:
    return ZoneInfo(value).key


def log_format(value: str) -> str:
    if value.lower() not in ("text", "json"):
        raise ValueError
    return value.lower()


def log_level(value: str) -> int:
    return logging.getLevelNamesMapping()[value.upper()]
