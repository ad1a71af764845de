import selectors
from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.core.signals import request_started
from django.db import connection
from django.db.backends.signals import connection_created


class LabelwrightConfig(AppConfig):
    name = "labelwright"

    def ready(self) -> None:
        connection_created.connect(_without_jit)
        if not settings.EMBEDDED:
            request_started.connect(_drop_if_hung_up)


def _drop_if_hung_up(**signal: Any) -> None:
    """After PostgreSQL restarts, each thread's next request would fail. Django's own check costs a query."""
    if connection.connection is not None and not connection.connection.closed:
        with selectors.DefaultSelector() as selector:
            selector.register(connection.connection, selectors.EVENT_READ)
            if selector.select(0):  # An idle connection has nothing to say, unless it is goodbye.
                connection.close()


def _without_jit(*, connection: Any, **signal: Any) -> None:
    """PostgreSQL would spend most of a second compiling queries that take a millisecond."""
    if connection.vendor == "postgresql":
        with connection.connection.cursor() as cursor:
            cursor.execute("SET jit = off")
