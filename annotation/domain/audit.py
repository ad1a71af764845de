from typing import Any

from annotation.models import AuditEntry, Member, Project


def record(
    *,
    project: Project,
    actor: Member | None,
    action: str,
    summary: str,
    subject: Member | None = None,
    **detail: Any,
) -> None:
    """`action` is a topic such as "role" or "deployment"; `subject` is the member whom it was done to."""
    AuditEntry.objects.create(
        project=project, actor=actor, action=action, summary=summary, subject=subject, detail=detail
    )
