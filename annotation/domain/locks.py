"""One lock per project puts all changes to its queue, votes and labels in a row.

That makes the counters exact and rules out deadlocks. A vote holds it for about a millisecond.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from annotation.models import Project

# SQLite has one writer anyway; threads that queue here are woken at once, where its own wait polls.
_sqlite_writer = threading.Lock()


@contextmanager
def locked(project: Project) -> Iterator[None]:
    """A transaction that holds the project's lock. Keep it short, and make it the outermost one."""
    if connection.vendor != "sqlite":
        with transaction.atomic():
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [project.pk])
            yield
    elif connection.in_atomic_block:
        # This thread has SQLite's lock already, and must not queue behind one that is waiting for it.
        with transaction.atomic():
            yield
    else:
        with _sqlite_writer, transaction.atomic():
            yield
