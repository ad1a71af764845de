"""Reading and writing tens of thousands of rows at once, several times faster than through models."""

import io
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

import orjson
from django.db import connection
from django.db.models import Model
from django.db.models.expressions import RawSQL

_ROWS_PER_STATEMENT = 100
_COPY_ESCAPES = (("\\", "\\\\"), ("\n", "\\n"), ("\r", "\\r"), ("\t", "\\t"))


def listed(values: Collection[int] | Collection[str]) -> RawSQL:
    """For `field__in=`: any number of values as one parameter."""
    return RawSQL(f"SELECT value FROM {values_table(values)}", [as_json(list(values))])


def values_table(values: Collection[int] | Collection[str]) -> str:
    """SQL for a table with the column `value`. Its one parameter is the values as JSON."""
    if connection.vendor == "sqlite":
        return "json_each(%s)"
    kind = "text" if isinstance(next(iter(values), 0), str) else "bigint"
    return f"unnest(ARRAY(SELECT json_array_elements_text(%s::json)::{kind})) AS value"


def as_json(value: Any) -> str:
    return orjson.dumps(value).decode()


def insert(model: type[Model], columns: Mapping[str, Sequence[Any]], **constants: Any) -> None:
    """`columns` holds one database-ready value per row. Other fields get their constant or their default."""
    rows = len(next(iter(columns.values())))
    if not rows:
        return
    # Empty columns are left to be NULL, which is much cheaper than sending them.
    columns = {
        name: values for name, values in columns.items() if values[0] is not None or values.count(None) < rows
    }
    for field in model._meta.concrete_fields:
        if not field.primary_key and field.attname not in columns:
            value = constants[field.attname] if field.attname in constants else field.get_default()
            if value is not None:
                columns[field.attname] = [field.get_db_prep_save(value, connection)] * rows
    target = f"{model._meta.db_table} ({', '.join(map(connection.ops.quote_name, columns))})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "sqlite":
            _insert_values(connection.connection, target, list(columns.values()))
        else:
            lines = map("\t".join, zip(*map(_for_copy, columns.values()), strict=True))
            cursor.copy_expert(f"COPY {target} FROM STDIN", io.BytesIO("\n".join(lines).encode()), 2**20)


def _insert_values(database: Any, target: str, columns: list[Sequence[Any]]) -> None:
    """Many rows to a statement. Outside `tuned`, each statement would write a journal file."""
    # The driver binds an int several times faster than a bool.
    columns = [list(map(int, values)) if isinstance(values[0], bool) else values for values in columns]
    row = f"({', '.join(['?'] * len(columns))})"
    rows = zip(*columns, strict=True)
    while values := list(chain.from_iterable(islice(rows, _ROWS_PER_STATEMENT))):
        placeholders = ", ".join([row] * (len(values) // len(columns)))
        database.execute(f"INSERT INTO {target} VALUES {placeholders}", values)


def _for_copy(values: Sequence[Any]) -> list[str]:
    if len(values) > 1 and values[0] is values[-1] and values.count(values[0]) == len(values):
        return _for_copy(values[:1]) * len(values)
    # No text holds NUL, so a whole column can be escaped at once.
    joined = "\0".join(["" if value is None else str(value) for value in values])
    for character, escape in _COPY_ESCAPES:
        joined = joined.replace(character, escape)
    cells = joined.split("\0")
    if None in values:
        return ["\\N" if value is None else cell for value, cell in zip(values, cells, strict=True)]
    return cells


@contextmanager
def tuned() -> Iterator[None]:
    """Keep SQLite's indexes and journals in memory, and sync less: only the publication must last."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    with connection.cursor() as cursor:
        fast = {"cache_size": -120_000, "synchronous": 1, "temp_store": 2}
        usual = {name: cursor.execute(f"PRAGMA {name}").fetchone()[0] for name in fast}
        try:
            for name, value in fast.items():
                cursor.execute(f"PRAGMA {name} = {value}")
            yield
        finally:
            for name, value in usual.items():
                cursor.execute(f"PRAGMA {name} = {value}")
