"""Versions of the convention."""

from annotation.domain import audit
from annotation.domain.locks import locked
from annotation.models import Convention, Label, Member, Project
from annotation.models.projects import new_token

PUBLISHED_FIELDS = ("id", "name", "group", "definition", "examples", "counter_examples", "colour")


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
            audit.record(
                project=project,
                actor=actor,
                action="convention",
                summary=f"Published version {convention.version}",
            )
        project.labels_stamp = new_token()
        project.save(update_fields=["convention_version", "labels_stamp"])
        return convention
