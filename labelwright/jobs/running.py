"""Claiming a job and doing it, in a worker or in a command."""

import logging
import time
from collections.abc import Sequence
from typing import Any

from django.db import InterfaceError, OperationalError
from django.db.models import F
from django.utils import timezone
from django.utils.module_loading import import_string

from labelwright.errors import Refused
from labelwright.jobs.progress import Cancelled, Listener, Progress
from labelwright.jobs.queueing import finish
from labelwright.jobs.sweep import recover
from labelwright.models import Job

logger = logging.getLogger(__name__)


def run(job_id: int, listener: Listener | None = None) -> bool:
    """Do the job unless someone else has claimed it. True if it ran here."""
    now = timezone.now()
    waiting = Job.objects.filter(pk=job_id, state=Job.State.QUEUED)
    if not waiting.update(
        state=Job.State.RUNNING, single=None, attempts=F("attempts") + 1, started_at=now, heartbeat=now
    ):
        return False
    job = Job.objects.get(pk=job_id)
    progress = Progress(job, listener)
    try:
        with progress.beating():
            progress(0)
            result = import_string(job.handler).work(progress, **job.arguments)
    except Cancelled:
        finish(job, Job.State.CANCELLED)
    except KeyboardInterrupt:
        finish(job, Job.State.CANCELLED)
        raise
    except Refused as error:
        finish(job, Job.State.FAILED, error=str(error))
    except (OperationalError, InterfaceError):
        raise  # The database is away. The heartbeat has stopped, so the sweep will try the job again.
    except Exception as error:
        logger.exception("Job %s (%s) failed", job.pk, job.handler)
        finish(
            job,
            Job.State.FAILED,
            error=f"Something went wrong ({type(error).__name__}); see the server's log.",
        )
    else:
        finish(job, Job.State.DONE, result=result, progress=1)
    return True


def run_here(job: Job, listener: Listener | None = None) -> Any:
    """Do the job in this process and return its result, or raise its error."""
    run(job.pk, listener)
    job.refresh_from_db()
    return _result(job)


def gather(progress: Progress, children: Sequence[Job], *, start: float, end: float) -> list[Any]:
    """The results of child jobs, in order, while progress goes from `start` to `end`.

    The parent does every child that no other worker has taken, so one worker is enough and more are faster.
    """
    rows = Job.objects.filter(pk__in=[child.pk for child in children]).order_by("pk")
    step = (end - start) / max(len(children), 1)
    while True:
        finished = {job.pk: _result(job) for job in rows.exclude(state__in=Job.UNFINISHED)}
        reached = start + step * len(finished)
        progress(reached)
        if len(finished) == len(children):
            return [finished[child.pk] for child in children]
        if waiting := rows.filter(state=Job.State.QUEUED).first():
            run(waiting.pk, _relay(progress, reached, step))
        else:
            time.sleep(0.2)
            recover()


def _relay(progress: Progress, start: float, width: float) -> Listener:
    return lambda fraction, message: progress(start + width * fraction, message)


def _result(job: Job) -> Any:
    if job.state == Job.State.CANCELLED:
        raise Cancelled
    if job.state != Job.State.DONE:
        raise Refused(job.error or "Another process is doing this job.")
    return job.result
