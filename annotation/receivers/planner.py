"""Fixed statistics for SQLite's query planner.

Left alone, it takes "this project" to be as narrow as "this item", and may scan a project once for each of its items.
Measured statistics would be wrong for every project that is young, so we state the proportions that always hold.
"""

from typing import Any

from django.apps import AppConfig
from django.db import connection
from django.db.models.signals import post_migrate
from django.dispatch import receiver

LARGE_TABLES = ("annotation_item", "annotation_vote", "annotation_suggestion")
ROWS = 10_000_000
# Rows that share one value of a column; any other column is taken to narrow things to a few.
ROWS_PER_VALUE = {"project_id": 200_000, "source": 100_000, "origin_id": 50_000, "member_id": 5_000}
FEW = 3
PARTIAL_INDEX_SHARE = 20


@receiver(post_migrate)
def state_proportions(sender: AppConfig, **signal: Any) -> None:
    if connection.vendor != "sqlite" or sender.label != "annotation":
        return
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE sqlite_master")  # Makes the table of statistics, and later reloads it.
        for table in LARGE_TABLES:
            cursor.execute("DELETE FROM sqlite_stat1 WHERE tbl = %s", [table])
            for _, index, unique, _, partial in cursor.execute(f"PRAGMA index_list({table})").fetchall():
                columns = [name for _, _, name in cursor.execute(f'PRAGMA index_info("{index}")').fetchall()]
                counts = _narrowing(columns, share=PARTIAL_INDEX_SHARE if partial else 1, unique=unique)
                if columns == ["project_id", "id"]:
                    # Stated as narrow, it wins ties. Any other would read a whole project in random order.
                    counts += " sz=2"
                cursor.execute("INSERT INTO sqlite_stat1 VALUES (%s, %s, %s)", [table, index, counts])
        cursor.execute("ANALYZE sqlite_master")


def _narrowing(columns: list[str], *, share: int, unique: bool) -> str:
    """The rows in the index, then those left after each further column."""
    counts = [ROWS // share]
    for column in columns:
        counts.append(min(counts[-1], max(ROWS_PER_VALUE.get(column, FEW) // share, 1)))
    if unique:
        counts[-1] = 1
    return " ".join(map(str, counts))
