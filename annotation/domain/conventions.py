"""Versions of the convention."""

from typing import Any

from annotation.domain import audit
from annotation.domain.locks import locked
from annotation.models import Convention, Label, Member, Project
from annotation.models.projects import new_token
from labelwright.errors import NotFound

PUBLISHED_FIELDS = ("id", "name", "group", "definition", "examples", "counter_examples", "colour")


def describe(label: Label) -> dict[str, Any]:
    return {name: getattr(label, name) for name in PUBLISHED_FIELDS}


def get(project: Project, version: int) -> Convention:
    """Version 0 is the blank one that every project starts with."""
    if not 0 <= version <= project.convention_version:
        raise NotFound(f"The convention has no version {version}.")
    if version == 0:
        return Convention(project=project, version=0, guidance="", labels=[])
    return project.conventions.get(version=version)


def mark_seen(*, member: Member, version: int) -> None:
    version = min(version, member.project.convention_version)
    Member.objects.filter(pk=member.pk, seen_version__lt=version).update(seen_version=version)


def publish(*, project: Project, actor: Member | None, note: str = "") -> Convention:
    """Make the stored guidance and labels a new version, unless they equal the last. Ends every change to them."""
    with locked(project):
        project.refresh_from_db(fields=["convention_version", "guidance"])
        labels = list(project.labels.filter(status=Label.Status.ACTIVE).values(*PUBLISHED_FIELDS))
        convention = project.conventions.filter(version=project.convention_version).first()
        if not convention or (convention.guidance, convention.labels) != (project.guidance, labels):
            project.convention_version += 1
            convention = project.conventions.create(
                version=project.convention_version,
                guidance=project.guidance,
                labels=labels,
                note=note,
                author=actor,
            )
            if actor:  # Nobody needs to be told of their own change.
                up_to_date = Member.objects.filter(pk=actor.pk, seen_version=convention.version - 1)
                up_to_date.update(seen_version=convention.version)
            audit.record(
                project=project,
                actor=actor,
                action="convention",
                summary=f"Published version {convention.version}",
            )
        project.labels_stamp = new_token()
        project.save(update_fields=["convention_version", "labels_stamp"])
        return convention
