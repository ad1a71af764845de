"""Bringing the database up to date, and keeping it so."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime

from django.conf import settings
from django.core.management import call_command
from django.core.management.commands import migrate
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from labelwright.cli import OWN_APPS
from labelwright.errors import Refused


def upgrade(*, copy_first: bool = True) -> None:
    """Apply missing migrations, after copying an embedded database that holds data."""
    if not _pending():
        return
    with FileLock(settings.HOME / "migrate.lock"):
        if not _pending():
            return
        if copy_first and settings.EMBEDDED and connection.introspection.table_names():
            _copy_embedded()
        call_command(migrate.Command(), verbosity=0, interactive=False, skip_checks=True)


def require_current() -> None:
    """A shared database is only upgraded on request, because other hosts may be using it."""
    if settings.EMBEDDED:
        upgrade()
    elif _pending():
        raise Refused("The database is not up to date. Run `labelwright migrate` first.")


def _pending() -> bool:
    executor = MigrationExecutor(connection)
    leaves = executor.loader.graph.leaf_nodes()
    # Names start with their number. After a downgrade, this code would misread the newer tables.
    latest = {app: name for app, name in leaves if app in OWN_APPS}
    if any(name > latest.get(app, name) for app, name in executor.loader.applied_migrations):
        raise Refused(
            "A newer Labelwright has upgraded this database. Install that version, or restore an older backup."
        )
    return bool(executor.migration_plan(leaves))


def _copy_embedded() -> None:
    folder = settings.HOME / "backups"
    folder.mkdir(exist_ok=True)
    with closing(
        sqlite3.connect(folder / f"before-upgrade-{datetime.now(UTC):%Y%m%d-%H%M%S}.sqlite3")
    ) as copy:
        connection.connection.backup(copy)
