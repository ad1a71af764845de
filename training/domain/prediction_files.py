"""Files that are predicted as a job. The upload goes when the job ends, and the result once it is fetched."""

import shutil
from collections.abc import Iterator, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.utils import timezone

from annotation.models import Project
from labelwright import jobs
from labelwright.errors import Conflict, Limited
from labelwright.models import Job
from training.domain import file_predictions, predicting
from training.models.serving import PredictionFile

KEPT = timedelta(hours=1)
MAX_UNFINISHED = 5
UPLOAD, RESULT = "upload", "result.csv"


def of(project: Project) -> QuerySet[PredictionFile]:
    return PredictionFile.objects.filter(project=project).select_related("job").order_by("-created_at")


def start(*, project: Project, upload: UploadedFile, text_columns: Sequence[str] = ()) -> PredictionFile:
    predicting.live(project)
    if of(project).filter(job__state__in=Job.UNFINISHED).count() >= MAX_UNFINISHED:
        raise Limited(f"{MAX_UNFINISHED} files are being predicted already.", retry_after=30)
    # The row comes first, so that the sweep finds the file even if this process dies.
    file = PredictionFile.objects.create(project=project, name=upload.name or "", text_columns=text_columns)
    default_storage.save(_name(file, UPLOAD), upload)
    file.job = jobs.enqueue(predict_file, scope=project.pk, file_id=str(file.pk))
    file.save(update_fields=["job"])
    return file


def _discard(*, file_id: str) -> None:
    if file := PredictionFile.objects.filter(pk=file_id).first():
        shutil.rmtree(_path(file), ignore_errors=True)


@jobs.handler("Predicting a file", long=True, cleanup=_discard)
def predict_file(progress: jobs.Progress, *, file_id: str) -> dict[str, Any]:
    file = PredictionFile.objects.select_related("project").filter(pk=file_id).first()
    if file is None or not _path(file, UPLOAD).exists():
        raise Conflict("The file is no longer here. Send it again.")
    predictor = predicting.live(file.project)
    with (
        file_predictions.opened(
            predictor, _path(file, UPLOAD), name=file.name, text_columns=file.text_columns
        ) as prediction,
        _path(file, RESULT).open("wb") as result,
    ):
        result.writelines(prediction.csv(progress))
    _path(file, UPLOAD).unlink()
    # A reason can quote a cell, so the reasons stay on the row that is soon deleted, and not on the job.
    PredictionFile.objects.filter(pk=file.pk).update(problems=prediction.problems)
    return {"run": predictor.run.number, "rows": prediction.rows, "unread": prediction.unread}


def fetch(*, file: PredictionFile) -> Iterator[bytes]:
    """The result. It is deleted after its last byte, so a broken download can be tried again."""
    if not file.job or file.job.state != Job.State.DONE:
        raise Conflict((file.job and file.job.error) or "The predictions are not ready.")
    if not _path(file, RESULT).exists():
        raise Conflict("The predictions are no longer here. Send the file again.")

    def chunks() -> Iterator[bytes]:
        with default_storage.open(_name(file, RESULT)) as result:
            yield from result.chunks()
        delete(file=file)

    return chunks()


def stem(file: PredictionFile) -> str:
    return f"{Path(file.name).stem}-predictions"


def delete(*, file: PredictionFile) -> None:
    if file.job:
        jobs.cancel(file.job)
    _discard(file_id=str(file.pk))
    file.delete()


def expire() -> None:
    moment = timezone.now() - KEPT
    old = PredictionFile.objects.filter(created_at__lt=moment).exclude(job__state__in=Job.UNFINISHED)
    for file in old.exclude(job__finished_at__gte=moment):
        delete(file=file)


def _name(file: PredictionFile, part: str = "") -> str:
    return f"projects/{file.project_id}/predictions/{file.pk}/{part}"


def _path(file: PredictionFile, part: str = "") -> Path:
    return Path(default_storage.path(_name(file, part)))
