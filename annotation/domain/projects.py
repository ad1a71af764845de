"""Creating, changing and deleting projects."""

import shutil
from collections.abc import Sequence
from itertools import count
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage
from django.db import transaction
from django.dispatch import Signal
from django.utils.text import slugify

from accounts.models import ApiKey, Invitation, User
from annotation.domain import audit, labels, members, slots
from annotation.domain.access import DELETING
from annotation.domain.locks import locked
from annotation.models import Item, Member, Project, Role
from labelwright import jobs
from labelwright.errors import Conflict, Forbidden, NotFound, Refused
from labelwright.models import Job

ADMIN_SETTINGS = {"test_share", "predictions_per_minute"}

# Sent with `project` before its rows go, for whatever an app keeps elsewhere than in the project's folder.
deleting = Signal()


def find(name: str) -> Project:
    """For commands, which have the whole site at their disposal."""
    project = Project.objects.filter(slug=name).first() or Project.objects.filter(name=name).first()
    if project is None or project.slug.startswith(DELETING):
        slugs = (
            Project.objects.exclude(slug__startswith=DELETING).order_by("slug").values_list("slug", flat=True)
        )
        raise NotFound(
            f"There is no project “{name}”. The projects are: {', '.join(slugs[:20]) or 'none yet'}."
        )
    return project


@transaction.atomic
def create(
    *,
    name: str,
    creator: User | None = None,
    slug: str = "",
    label_names: Sequence[str] = (),
    **settings: Any,
) -> Project:
    if Project.objects.filter(slug=slug).exists():
        raise Conflict(f"There is already a project “{slug}”.")
    project = Project(name=name.strip(), slug=slug or _free_slug(name), **settings)
    _validate(project)
    project.save()
    admin = members.add(project=project, user=creator, role=Role.ADMIN, actor=None) if creator else None
    labels.ensure(project=project, names=label_names, actor=admin)
    return project


def update(*, project: Project, actor: Member | None, **settings: Any) -> Project:
    """An overlap given without a share applies to every item."""
    if "overlap" in settings:
        settings.setdefault("overlap_share", 1.0)
    with locked(project):
        project.refresh_from_db()
        changes = {name: value for name, value in settings.items() if getattr(project, name) != value}
        if not changes:
            return project
        if actor and not actor.is_admin and (reserved := ADMIN_SETTINGS & changes.keys()):
            raise Forbidden(f"Only an admin can change {', '.join(sorted(reserved))}.")
        if "test_share" in changes and Item.objects.filter(project=project).exists():
            raise Conflict(
                "The test share can only be set before the first import, because items keep their side."
            )
        if unknown := set(changes.get("shown_columns", ())) - set(project.columns):
            raise Refused(f"The items have no column {', '.join(sorted(unknown))}.")
        for name, value in changes.items():
            setattr(project, name, value)
        _validate(project)
        project.save(update_fields=list(changes))
        if changes.keys() & {"overlap", "overlap_share"}:
            slots.recount_soon(project)
        slots.reopen(project)
        summary = ", ".join(
            f"{name.replace('_', ' ')} to {_in_words(value)}" for name, value in changes.items()
        )
        audit.record(project=project, actor=actor, action="settings", summary=f"Set {summary}")
    return project


def delete(*, project: Project) -> Job:
    """It is out of reach at once; a job removes its rows and files."""
    with locked(project):
        project.slug, project.is_demo = f"{DELETING}{project.pk}", False
        project.save(update_fields=["slug", "is_demo"])
        ApiKey.objects.filter(serving_scope=project.pk).delete()
        Invitation.objects.filter(scope=project.pk).delete()
        for job in Job.objects.filter(scope=project.pk, state__in=Job.UNFINISHED):
            jobs.cancel(job)
        return jobs.enqueue(purge, scope=None, project_id=project.pk)


@jobs.handler("Deleting a project")
def purge(progress: jobs.Progress, *, project_id: int) -> None:
    if project := Project.objects.filter(pk=project_id).first():
        deleting.send(sender=None, project=project)
        for chunk in slots.chunks(Item.objects.filter(project=project)):
            Item.objects.filter(pk__in=chunk).only("pk").delete()
        project.delete()
    shutil.rmtree(default_storage.path(f"projects/{project_id}"), ignore_errors=True)
    Job.objects.filter(scope=project_id).exclude(state=Job.State.RUNNING).delete()


def _validate(project: Project) -> None:
    try:
        project.clean_fields(exclude=["columns"])
    except ValidationError as error:
        raise Refused(
            " ".join(f"{name}: {problems[0]}" for name, problems in error.message_dict.items())
        ) from error


def _in_words(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return "none" if value in (None, "", []) else ", ".join(value) if isinstance(value, list) else str(value)


def _free_slug(name: str) -> str:
    base = slugify(name)[:70] or "project"
    options = (base if n == 1 else f"{base}-{n}" for n in count(1))
    return next(slug for slug in options if not Project.objects.filter(slug=slug).exists())
