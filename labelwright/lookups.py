"""Look-ups for the paths that every vote and prediction takes.

The ORM needs longer to build a query with a join than all the rest of a vote does, so these are built once.
"""

from functools import cached_property
from typing import Any

from django.db import connection
from django.db.models import Model


class Lookup:
    """One row, as an instance of `model` with the foreign key `related` loaded.

    In `where`, the two tables are called `own` and `related`.
    """

    def __init__(self, model: type[Model], related: str, *, where: str) -> None:
        self._where = where
        self._link: Any = model._meta.get_field(related)
        self._models: dict[str, Any] = {"own": model, "related": self._link.related_model}

    def first(self, *parameters: Any) -> Any:
        with connection.cursor() as cursor:
            cursor.execute(self._sql, parameters)
            row = cursor.fetchone()
        if row is None:
            return None
        values = list(row)
        for index, column, convert in self._converters:
            values[index] = convert(values[index], column, connection)
        own, related = self._models.values()
        split = len(own._meta.concrete_fields)
        instance = own(*values[:split])
        other = related(*values[split:])
        for loaded in (instance, other):
            loaded._state.adding, loaded._state.db = False, "default"
        self._link.set_cached_value(instance, other)
        return instance

    @cached_property
    def _columns(self) -> list[Any]:
        return [
            field.get_col(alias)
            for alias, model in self._models.items()
            for field in model._meta.concrete_fields
        ]

    @cached_property
    def _sql(self) -> str:
        names = ", ".join(f'{column.alias}."{column.target.column}"' for column in self._columns)
        own, related = (model._meta.db_table for model in self._models.values())
        join = f"{own} own JOIN {related} related ON related.id = own.{self._link.column}"
        return f"SELECT {names} FROM {join} WHERE {self._where}"

    @cached_property
    def _converters(self) -> list[tuple[int, Any, Any]]:
        return [
            (index, column, convert)
            for index, column in enumerate(self._columns)
            for convert in (*connection.ops.get_db_converters(column), *column.get_db_converters(connection))
        ]
