from typing import Any

from django.apps import AppConfig
from django.db.backends.signals import connection_created


class LabelwrightConfig(AppConfig):
    name = "labelwright"

    def ready(self) -> None:
        connection_created.connect(_without_jit)


def _without_jit(*, connection: Any, **signal: Any) -> None:
    """PostgreSQL would spend most of a second compiling queries that take a millisecond."""
    if connection.vendor == "postgresql":
        with connection.connection.cursor() as cursor:
            cursor.execute("SET jit = off")
