from typing import Any

from django.dispatch import receiver

from annotation.domain import erasing
from annotation.models import Project
from training.domain import run_removal


@receiver(erasing.learned_from)
def name_runs(*, project: Project, item_ids: list[int], **_: Any) -> list[int]:
    return run_removal.learned_from(project=project, item_ids=item_ids)


@receiver(erasing.erasing)
def erase_from_runs(*, project: Project, item_ids: list[int], **_: Any) -> None:
    run_removal.erase(project=project, item_ids=item_ids)
