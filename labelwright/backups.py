"""A whole site in one zip file that either database can read.

    manifest.json          the format, the migrations that the rows follow, and each table's columns
    tables/APP.MODEL.jsonl one JSON array per row
    files/...              uploads, snapshots and models
    secret-key             unless it comes from the environment

A later release restores it by migrating to the manifest's state, loading the rows, and migrating on.
"""

import base64
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import date, datetime
from itertools import islice
from pathlib import Path
from typing import IO, Any

import orjson
from django.apps import apps
from django.conf import settings
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

from labelwright import database
from labelwright.errors import Conflict, Refused

FORMAT = 1
BATCH = 2000
# Django makes the first two again by itself.
LEFT_OUT = {"contenttypes.contenttype", "auth.permission", "labelwright.worker"}
# A site that was started but never used has rows here.
NO_SIGN_OF_USE = {"accounts.invitation", "labelwright.job", "sessions.session"}


def write(target: Path) -> None:
    """A backup that is cut short leaves an earlier file as it was."""
    try:
        if target.exists() and not target.is_file():  # A pipe or a device must not be replaced.
            with target.open("wb") as file:
                stream(file)
            return
        target = target.resolve()
        draft = target.with_name(f"{target.name}.partial")
        if draft.is_relative_to(settings.MEDIA_ROOT):
            raise Refused(f"Choose a place outside {settings.MEDIA_ROOT}, which is part of the backup.")
        try:
            draft.touch(mode=0o600)
            with draft.open("wb") as file:
                stream(file)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise Refused(f"Cannot write {target}: {error.strerror}.") from error


def stream(file: IO[bytes]) -> None:
    """Safe while people work: all tables are read from one snapshot."""
    # Most likely a scheduled job without the site's settings, about to replace a good backup.
    if not _in_use():
        raise Refused(f"The site at {settings.HOME} is empty. Check LABELWRIGHT_HOME and DATABASE_URL.")
    if apps.get_model("training.Run").objects.finished().exists() and not Path(settings.MEDIA_ROOT).exists():
        raise Refused(
            f"The models are not in {settings.MEDIA_ROOT}. Set LABELWRIGHT_HOME as the server has it."
        )
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with _snapshot():
            migrations = sorted(MigrationExecutor(connection).loader.graph.leaf_nodes())
            tables = {model._meta.label_lower: _write_table(archive, model) for model in _tables(apps)}
        # A file is stored before the row that names it, so every file that the snapshot needs exists by now.
        for path in [*_stored_files(), settings.HOME / "secret-key"]:
            with suppress(FileNotFoundError):
                archive.write(path, path.relative_to(settings.HOME))
        manifest = {"format": FORMAT, "migrations": migrations, "tables": tables}
        archive.writestr("manifest.json", orjson.dumps(manifest))


def restore(source: Path | IO[bytes]) -> None:
    """Only into a site that holds nothing, so that a restore never destroys anything."""
    if _in_use():
        raise Conflict("This site already holds data. Restore into an empty LABELWRIGHT_HOME and database.")
    if any(_stored_files()):  # Such as those of the embedded site that is being moved to PostgreSQL.
        raise Conflict(
            f"{settings.MEDIA_ROOT} already holds a site's files. Restore into an empty LABELWRIGHT_HOME."
        )
    name = source if isinstance(source, Path) else "the input"
    try:
        with zipfile.ZipFile(source) as archive:
            manifest = _read_manifest(archive)
            models = _tables(_migrate_to([tuple(node) for node in manifest["migrations"]]))
            with transaction.atomic():
                _load(archive, manifest, models)
                _extract_files(archive)
    except OSError as error:
        raise Refused(f"Cannot restore {name}: {error.strerror}.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, orjson.JSONDecodeError) as error:
        raise Refused(
            f"Cannot restore {name}: it is not a Labelwright backup, or is damaged ({error})."
        ) from error
    finally:
        database.upgrade(copy_first=False)


def _in_use() -> bool:
    tables = (model for model in _tables(apps) if model._meta.label_lower not in NO_SIGN_OF_USE)
    return any(model._base_manager.exists() for model in tables)


def _stored_files() -> Iterator[Path]:
    return (path for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file())


def _tables(registry: Any) -> list[type[Model]]:
    return [model for model in registry.get_models() if model._meta.label_lower not in LEFT_OUT]


@contextmanager
def _snapshot() -> Iterator[None]:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                yield
            return
        cursor.execute("BEGIN DEFERRED")  # atomic() would take the write lock.
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _write_table(archive: zipfile.ZipFile, model: type[Model]) -> list[str]:
    columns = [field.attname for field in model._meta.concrete_fields]
    rows = model._base_manager.order_by("pk").values_list(*columns).iterator(BATCH)
    with archive.open(f"tables/{model._meta.label_lower}.jsonl", "w", force_zip64=True) as file:
        while batch := list(islice(rows, BATCH)):
            file.write(b"".join(orjson.dumps(row, _base64, orjson.OPT_APPEND_NEWLINE) for row in batch))
    return columns


def _base64(value: bytes) -> str:
    return base64.b64encode(value).decode()


def _read_manifest(archive: zipfile.ZipFile) -> dict[str, Any]:
    if "manifest.json" not in archive.namelist():
        raise zipfile.BadZipFile("it has no manifest")
    manifest = orjson.loads(archive.read("manifest.json"))
    known = MigrationExecutor(connection).loader.graph.nodes
    if manifest.get("format") != FORMAT or any(tuple(name) not in known for name in manifest["migrations"]):
        raise Refused("This backup was made by a newer Labelwright. Upgrade, then restore it.")
    return manifest


def _migrate_to(targets: list[Any]) -> Any:
    """Give the empty database the shape that the backup's rows had, and return the models of that time."""
    executor = MigrationExecutor(connection)
    if set(targets) != set(executor.loader.graph.leaf_nodes()):
        with connection.schema_editor() as editor:
            for table in [
                *connection.introspection.django_table_names(only_existing=True),
                "django_migrations",
            ]:
                editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})
        MigrationExecutor(connection).migrate(targets)
    return executor.loader.project_state(targets).apps


def _load(archive: zipfile.ZipFile, manifest: dict[str, Any], models: list[type[Model]]) -> None:
    with connection.cursor() as cursor:
        for model in models:
            name = model._meta.label_lower
            cursor.execute(f'DELETE FROM "{model._meta.db_table}"')
            with archive.open(f"tables/{name}.jsonl") as file:
                _load_table(cursor, model, manifest["tables"][name], file)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
        connection.check_constraints()
        if connection.vendor == "postgresql":
            cursor.execute("ANALYZE")


def _load_table(cursor: Any, model: type[Model], columns: list[str], file: IO[bytes]) -> None:
    fields: list[Any] = [model._meta.get_field(name) for name in columns]
    readers = [(index, field.null, read) for index, field in enumerate(fields) if (read := _reader(field))]
    names = ", ".join(f'"{field.column}"' for field in fields)
    insert = f'INSERT INTO "{model._meta.db_table}" ({names}) VALUES '
    while rows := [orjson.loads(line) for line in islice(file, BATCH)]:
        for index, nullable, read in readers:
            for row in rows:
                if row[index] is not None or not nullable:
                    row[index] = read(row[index])
        if connection.vendor == "postgresql":
            from psycopg2.extras import execute_values

            execute_values(cursor.cursor, f"{insert} %s", rows, page_size=BATCH)
        else:
            cursor.executemany(f"{insert} ({', '.join(['%s'] * len(fields))})", rows)


def _reader(field: Any) -> Callable[[Any], Any] | None:
    """How a value that JSON has no type for goes back into the database."""
    readers: dict[str, Callable[[Any], Any]] = {
        "DateTimeField": lambda text: connection.ops.adapt_datetimefield_value(datetime.fromisoformat(text)),
        "DateField": lambda text: connection.ops.adapt_datefield_value(date.fromisoformat(text)),
        "JSONField": lambda value: orjson.dumps(value).decode(),
        "BinaryField": base64.b64decode,
    }
    return readers.get(field.get_internal_type())


def _extract_files(archive: zipfile.ZipFile) -> None:
    names = [name for name in archive.namelist() if name.startswith("files/") or name == "secret-key"]
    try:
        archive.extractall(settings.HOME, names)  # It drops any ".." from a name.
    except BaseException:
        shutil.rmtree(settings.MEDIA_ROOT, ignore_errors=True)
        raise
