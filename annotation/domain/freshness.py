"""Whether stored results still match a project's data, and taking turns to renew them."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection
from django.db.models import CharField, F, OuterRef, QuerySet, Subquery, Value
from django.db.models.functions import Concat
from filelock import FileLock

from annotation.models import Item, Project, Vote
from annotation.models.quality import Quality

MARKS = ("finals_mark", "report_mark")
SMALL_VOTES, SMALL_ITEMS = 5000, 20_000

# Plain SQL, because every page of results asks. `marked` says the same for many projects.
_MARK = """
    SELECT revision, (SELECT MAX(id) FROM annotation_vote WHERE project_id = %s), labels_stamp
    FROM annotation_project WHERE id = %s
"""


def mark(project: Project) -> str:
    """A text that changes with anything that final labels or agreement depend on."""
    with connection.cursor() as cursor:
        cursor.execute(_MARK, [project.pk, project.pk])
        return " ".join("" if part is None else str(part) for part in cursor.fetchone() or ())


def last_vote(mark: str) -> int:
    """The id of the newest vote when the mark was taken."""
    return int(mark.split(" ")[1] or 0) if mark else 0


def marked() -> QuerySet[Project]:
    newest = Subquery(Vote.objects.filter(project=OuterRef("pk")).order_by("-pk").values("pk")[:1])
    parts = F("revision"), Value(" "), newest, Value(" "), F("labels_stamp")
    return Project.objects.annotate(mark=Concat(*parts, output_field=CharField()))


def stored(project: Project, *fields: str) -> Quality:
    """Only the fields named, since some are large."""
    return Quality.objects.only(*fields).filter(pk=project.pk).first() or Quality(pk=project.pk)


def store(project: Project, **fields: object) -> None:
    Quality.objects.bulk_create([Quality(pk=project.pk)], ignore_conflicts=True)
    Quality.objects.filter(pk=project.pk).update(**fields)


def is_small(project: Project) -> bool:
    """Whether a page can afford to work everything out while the reader waits."""
    return not (
        Vote.objects.filter(project=project)[SMALL_VOTES:].exists()
        or Item.objects.filter(project=project)[SMALL_ITEMS:].exists()
    )


@contextmanager
def renewing(project: Project, field: str) -> Iterator[str | None]:
    """The mark to store in `field` with new results, or None if the stored ones are up to date."""

    def due() -> str | None:
        now = mark(project)
        return None if getattr(stored(project, field), field) == now else now

    if due():
        with _exclusive(project, MARKS.index(field)):
            yield due()  # Whoever held the lock may have done the work.
    else:
        yield None


@contextmanager
def _exclusive(project: Project, part: int) -> Iterator[None]:
    """One refresh of this part at a time, or a slow one would overwrite a newer one. Votes are not held up."""
    if connection.vendor == "sqlite":
        with FileLock(settings.HOME / f"refresh-{project.pk}-{part}.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s, %s)", [part, project.pk])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s, %s)", [part, project.pk])
