"""The rows of a SQL query, from any database that SQLAlchemy has a driver for."""

import json
from pathlib import Path

import sqlalchemy
from sqlalchemy.exc import SQLAlchemyError

from annotation.formats.cells import to_cell
from annotation.formats.header import name_columns
from annotation.formats.table import FormatError


def fetch(url: str, query: str, target: Path) -> str:
    """Streams the rows to a JSONL file, and returns a name without the password. Nothing is committed."""
    try:
        address = sqlalchemy.make_url(url)
        if address.drivername in ("postgres", "postgresql"):
            address = address.set(drivername="postgresql+psycopg2")
        if address.drivername == "sqlite" and not Path(address.database or "").is_file():
            raise FormatError(f"There is no SQLite database at {address.database}.")
        engine = sqlalchemy.create_engine(address, poolclass=sqlalchemy.NullPool)
        with engine.connect() as connection, target.open("w", encoding="utf-8") as file:
            # Escaped, a colon in the query is not taken for a parameter.
            rows = connection.execution_options(yield_per=2000).execute(
                sqlalchemy.text(query.replace(":", r"\:"))
            )
            columns = name_columns(rows.keys())
            for row in rows:
                file.write(json.dumps(dict(zip(columns, map(to_cell, row), strict=True))) + "\n")
    except ImportError as error:
        raise FormatError(f"The database's driver is not installed: {error}.") from error
    except SQLAlchemyError as error:
        cause = str(getattr(error, "orig", None) or error).strip().splitlines()[0]
        raise FormatError(f"The query failed: {cause}") from error
    return f"Query on {address.host or address.database}"
