from typing import Any

from django.dispatch import receiver

from annotation.domain import erasing
from annotation.models import Project
from labelwright.jobs.sweep import swept


@receiver(swept)
def forget_old_uploads(**signal: Any) -> None:
    from annotation.domain import imports  # The readers are slow to load, and most commands need none.

    imports.forget_old_uploads()


@receiver(erasing.erasing)
def forget_items(*, project: Project, **signal: Any) -> None:
    from annotation.domain import imports

    imports.forget_items(project=project)
