"""Bringing items, labels and votes into a project."""

import dataclasses
import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import Q
from django.utils import timezone

from annotation.domain import access
from annotation.domain.importing import bulk, publishing, reading, turns, undoing
from annotation.domain.importing.loader import Loader
from annotation.domain.importing.report import Report
from annotation.domain.locks import locked
from annotation.formats import limits
from annotation.formats.mapping import Mapping
from annotation.formats.names import tidy
from annotation.formats.opening import check_file_size
from annotation.formats.records import Record, read_records
from annotation.formats.table import FormatError, ReadOptions, Refusal, Table
from annotation.models import Import, Member, Project, Role
from labelwright import jobs
from labelwright.errors import Conflict, Refused
from labelwright.models import Job

KEEP_UPLOADS = timedelta(days=1)
KEEP_UPLOADS_TO_MASK = timedelta(hours=1)
# A larger file goes to the queue for long jobs, so that it does not hold up the quick ones.
QUICK_BYTES = 30 * limits.MB


def create(
    *, project: Project, name: str, actor: Member | None = None, file: File | None = None, **settings: Any
) -> Import:
    """An import that has stored nothing yet: it can be previewed, corrected, started or discarded."""
    name = tidy(name).encode(errors="replace").decode()[-300:]
    origin = Import(project=project, name=name, created_by=actor, **settings)
    if file is not None:
        try:
            check_file_size(file.size)
        except FormatError as error:
            raise Refused(str(error)) from error
        origin.upload = default_storage.save(f"projects/{project.pk}/uploads/upload", file)
    origin.save()
    return origin


def settings_from(options: dict[str, Any]) -> dict[str, Any]:
    """Sorts a command's or a request's options, where None is not given, into an import's fields."""

    def given(names: Iterable[str]) -> dict[str, Any]:
        return {name: options[name] for name in names if options.get(name) is not None}

    return given(("labels_are", "labels_by", "train_only", "replace", "many_labels")) | {
        "reading": given(field.name for field in dataclasses.fields(ReadOptions)),
        "chosen": given(field.name for field in dataclasses.fields(Mapping)),
    }


def copyable_projects(member: Member) -> list[Project]:
    """The other projects whose items the member may read."""
    assert member.user
    led = set(member.user.memberships.exclude(role=Role.ANNOTATOR).values_list("project", flat=True))
    others = [project for project in access.projects_of(member.user) if project != member.project]
    return [project for project in others if member.user.is_superuser or project.pk in led]


def correct(*, origin: Import, **settings: Any) -> None:
    with locked(origin.project):
        _check_not_started(origin)
        for name, value in settings.items():
            setattr(origin, name, value)
        origin.save(update_fields=list(settings))


def start(*, origin: Import, path: str = "", here: bool = False) -> Job:
    """`path` is a file on this host, so only a command that does the job `here` gives one."""
    _check(origin)
    handler = run_import
    if origin.upload and default_storage.size(origin.upload) > QUICK_BYTES:
        handler = dataclasses.replace(handler, queue=Job.Queue.LONG)
    with locked(origin.project):
        _check_not_started(origin)
        origin.job = job = jobs.enqueue(
            handler, scope=origin.project_id, here=here, import_id=origin.pk, path=path
        )
        origin.save(update_fields=["job", "labels_by"])
    return job


def discard(*, origin: Import) -> None:
    """Stop an import that is running, or forget one that is not in the project."""
    if origin.job and origin.state == "running" and not origin.published:
        jobs.cancel(origin.job)
        return
    _check_not_started(origin)
    _delete_upload(origin)
    turns.clear(origin)
    origin.delete()


def import_file(*, project: Project, path: str, **settings: Any) -> Import:
    """Import a file in this process, for scripts and benchmarks."""
    origin = create(project=project, name=path.rpartition("/")[2], **settings)
    jobs.run_here(start(origin=origin, path=path, here=True))
    origin.refresh_from_db()
    return origin


def import_records(
    *, project: Project, name: str, records: Iterable[Record], append: bool = False, **settings: Any
) -> Import:
    """Import up to a few thousand records made in memory, at once and in one transaction.

    With `append` they join the latest import of that name, if there is one.
    """
    records = list(records)
    mapping = Mapping(gold="gold" if any(record.gold is not None for record in records) else "")
    with locked(project):
        project.refresh_from_db()
        earlier = project.imports.filter(name=name, published=True, job=None).last() if append else None
        origin = create(project=project, name=name, **settings)
        _check(origin)
        loader = Loader(origin, mapping)
        loader.load(records)
        loader.report.mapping = mapping.to_json()
        publishing.publish(origin, loader)
        publishing.settle(origin)
        if earlier:
            publishing.merge(origin, into=earlier)
        else:
            publishing.log(origin)
    return earlier or origin


def text_columns(project: Project) -> list[str]:
    """What the text was called in the latest file that had one."""
    mappings = project.imports.filter(published=True, copied_from=None).order_by("-pk")
    return next(filter(None, mappings.values_list("report__mapping__text", flat=True)[:50]), [])


def forget_items(*, project: Project) -> None:
    """Remove the copies that imports may hold of items that are being erased."""
    for origin in project.imports.exclude(upload=""):
        _delete_upload(origin)


def report_of(origin: Import) -> Report:
    return Report(**origin.report)


def forget_old_uploads() -> None:
    now = timezone.now()
    old = Q(created_at__lt=now - KEEP_UPLOADS) | Q(
        created_at__lt=now - KEEP_UPLOADS_TO_MASK, chosen__mask=True
    )
    for origin in Import.objects.exclude(upload="").filter(old):
        if origin.state != "running":
            _delete_upload(origin)


def _tidy_up(*, import_id: int, path: str) -> None:
    """After the job has ended, however it did."""
    origin = Import.objects.filter(pk=import_id).select_related("project").first()
    if origin is None:
        return
    # A file that failed is kept for another try, unless it holds what was to be masked.
    if origin.published or origin.chosen.get("mask"):
        _delete_upload(origin)
    if origin.published:
        publishing.settle(origin)
    else:
        turns.clear(origin)
    turns.give_back(origin)


@jobs.handler("Importing", cleanup=_tidy_up)
def run_import(progress: jobs.Progress, *, import_id: int, path: str) -> None:
    origin = Import.objects.filter(pk=import_id).select_related("project").first()
    if origin and not origin.published and not origin.undone_at:
        undoing.take_turn(origin, progress)
        origin.project.refresh_from_db()
        with reading.opened(origin, path) as table, bulk.tuned(), _without_collections():
            mapping = reading.mapping_for(origin, table)
            loader = Loader(origin, mapping)
            loader.load(_with_progress(read_records(table, mapping), table, progress))
        report = loader.report
        report.format, report.columns, report.notes = table.format, table.columns, table.notes
        report.mapping = mapping.to_json()
        progress(0.95, "Finishing")
        publishing.publish(origin, loader)
        publishing.log(origin)
    _tidy_up(import_id=import_id, path=path)


def _with_progress(
    rows: Iterator[Record | Refusal], table: Table, progress: jobs.Progress
) -> Iterator[Record | Refusal]:
    for count, row in enumerate(rows):
        if count % 2000 == 0:
            progress(0.95 * table.progress(), f"Importing row {count + 1:,}")
        yield row


@contextmanager
def _without_collections() -> Iterator[None]:
    """Batches hold many small objects and no cycles, so looking for cycles as often as usual is wasted time."""
    usual = gc.get_threshold()
    gc.set_threshold(500_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _check(origin: Import) -> None:
    origin.labels_by = tidy(origin.labels_by)
    needs_name = origin.labels_are in (Import.LabelsAre.VOTES, Import.LabelsAre.SUGGESTIONS)
    if needs_name and not 0 < len(origin.labels_by) <= 100:
        raise Refused(f"Say whose {origin.labels_are} these are, in at most 100 characters.")


def _check_not_started(origin: Import) -> None:
    if Import.objects.get(pk=origin.pk).state not in ("preview", "failed"):
        raise Conflict("This import has already been started.")


def _delete_upload(origin: Import) -> None:
    if origin.upload:
        default_storage.delete(origin.upload)
        origin.upload = ""
        origin.save(update_fields=["upload"])
