from typing import Any

from django.dispatch import receiver

from labelwright.jobs.sweep import swept
from training.domain import prediction_files


@receiver(swept)
def delete_old_files(**_: Any) -> None:
    prediction_files.expire()
