"""Every route in the URL configuration, and an address that reaches it."""

import re
from dataclasses import dataclass

from django.urls import URLResolver, get_resolver

PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")


@dataclass(frozen=True)
class Route:
    name: str
    pattern: str
    methods: tuple[str, ...]

    @property
    def is_api(self):
        return self.name.startswith("api-")

    @property
    def parameters(self):
        return PARAMETER.findall(self.pattern)

    def url(self, ids, **overrides):
        """`ids` gives a value for each parameter, or for one route's parameter as "ROUTE.PARAMETER"."""

        def value(match):
            name = match[1]
            return str(overrides.get(name) or ids.get(f"{self.name}.{name}") or ids[name])

        query = ids.get(f"{self.name}?")
        return "/" + PARAMETER.sub(value, self.pattern) + (f"?{query}" if query else "")


def routes(patterns=None, prefix=""):
    found = []
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        pattern = prefix + str(entry.pattern)
        if isinstance(entry, URLResolver):
            found += routes(entry.url_patterns, pattern)
        elif api := getattr(entry.callback, "cls", None):
            methods = [
                name.upper() for name in ("get", "post", "put", "patch", "delete") if hasattr(api, name)
            ]
            found.append(Route(entry.name, pattern, tuple(methods)))
        else:
            found.append(Route(entry.name, pattern, ("GET", "POST")))
    return found


def pages():
    return [route for route in routes() if not route.is_api]
