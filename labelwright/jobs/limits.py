"""Limits on a job's memory and time, which cost a worker process and never the site."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import psutil
from django.conf import settings

from labelwright.jobs.queueing import finish
from labelwright.models import Job

CHECK_SECONDS = 0.2


@contextmanager
def enforced(job_id: int) -> Iterator[None]:
    """Past a limit, fail the job and end this process, for its supervisor to replace.

    Nothing gentler stops a computation that is deep inside a numerical library.
    """
    done = threading.Event()
    threading.Thread(target=_watch, args=[job_id, done], daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _watch(job_id: int, done: threading.Event) -> None:
    process, deadline = psutil.Process(), time.monotonic() + settings.JOB_MINUTES * 60
    while not done.wait(CHECK_SECONDS):
        if process.memory_info().rss > settings.JOB_MEMORY_MB * 2**20:
            _abort(job_id, f"{settings.JOB_MEMORY_MB:,} MB of memory", "LABELWRIGHT_JOB_MEMORY_MB")
        if time.monotonic() > deadline:
            _abort(job_id, f"{settings.JOB_MINUTES:g} minutes", "LABELWRIGHT_JOB_MINUTES")


def _abort(job_id: int, limit: str, setting: str) -> None:
    try:
        if job := Job.objects.filter(pk=job_id, state=Job.State.RUNNING).first():
            error = f"The job needed more than {limit}. Whoever runs the site can raise {setting}."
            finish(job, Job.State.FAILED, error=error)
    finally:
        os._exit(1)
