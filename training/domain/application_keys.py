"""Keys for applications: they predict and send feedback in one project, and read nothing."""

from django.db import transaction
from django.db.models import QuerySet

from accounts.domain import keys
from accounts.models import ApiKey
from annotation.domain import audit
from annotation.models import Member, Project


def of(project: Project) -> QuerySet[ApiKey]:
    return ApiKey.objects.filter(serving_scope=project.pk).select_related("user").order_by("pk")


@transaction.atomic
def create(*, actor: Member, name: str) -> tuple[ApiKey, str]:
    assert actor.user
    key, secret = keys.create(user=actor.user, name=name, serving_scope=actor.project_id)
    audit.record(project=actor.project, actor=actor, action="key", summary=f"Made the key {key.prefix}…")
    return key, secret


@transaction.atomic
def revoke(*, key: ApiKey, actor: Member) -> None:
    keys.revoke(key=key)
    audit.record(project=actor.project, actor=actor, action="key", summary=f"Revoked the key {key.prefix}…")
