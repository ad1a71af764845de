from typing import Any

from django.dispatch import receiver

from annotation.domain import erasing, finals, slots
from annotation.models import Item, Project
from labelwright.jobs.sweep import swept
from training.domain import assistance, prediction_files, retraining, runs
from training.models.feedback import FeedbackText
from training.models.runs import Run


@receiver(swept)
def delete_old_files(**_: Any) -> None:
    prediction_files.expire()


@receiver([swept, finals.changed])
def start_help(*, project: Project | None = None, **_: Any) -> None:
    helped = assistance.at_work()
    for each in helped.filter(pk=project.pk) if project else helped:
        assistance.start_what_is_due(each)


@receiver(runs.finished)
def follow_run(*, run: Run, **_: Any) -> None:
    retraining.after_run(run)


@receiver(erasing.erasing)
def erase_feedback(*, project: Project, item_ids: list[int], **_: Any) -> None:
    for start in range(0, len(item_ids), slots.CHUNK):
        items = Item.objects.filter(pk__in=item_ids[start : start + slots.CHUNK])
        FeedbackText.objects.filter(project=project, fingerprint__in=items.values("fingerprint")).delete()
