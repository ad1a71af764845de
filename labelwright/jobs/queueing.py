"""Declaring, queueing and ending jobs."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.module_loading import import_string

from labelwright.models import SILENCE, Job, Worker

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Handler:
    work: Callable[..., Any]
    title: str
    queue: str
    cleanup: Callable[..., None] | None


def handler(
    title: str, *, long: bool = False, cleanup: Callable[..., None] | None = None
) -> Callable[[Callable[..., Any]], Handler]:
    """`cleanup(**ids)` runs once the job has failed for good or was cancelled."""
    return lambda work: Handler(work, title, Job.Queue.LONG if long else Job.Queue.QUICK, cleanup)


def enqueue(
    handler: Handler,
    *,
    scope: int | None,
    here: bool = False,
    single: bool = False,
    parent: Job | None = None,
    **arguments: Any,
) -> Job:
    """Record a job and tell the workers, or, with `here`, leave it for the caller's `run_here`.

    With `single`, an equal job that is still waiting is returned instead of a new one.
    """
    path = f"{handler.work.__module__}.{handler.work.__name__}"
    job = Job(
        handler=path,
        title=handler.title,
        queue=handler.queue,
        arguments=arguments,
        scope=scope,
        parent=parent,
        here=here,
        single=f"{path} {sorted(arguments.items())}"[-200:] if single and not here else None,
    )
    while job.pk is None:
        if job.single and (waiting := Job.objects.filter(single=job.single, state=Job.State.QUEUED).first()):
            return waiting
        try:
            with transaction.atomic():
                job.save()
        except IntegrityError:
            if not job.single:
                raise
    if not here:
        transaction.on_commit(lambda: announce(job))
    return job


def announce(job: Job) -> None:
    if not Worker.objects.alive().filter(queue=job.queue).exists():
        # Nobody is listening, so a command need not load Celery. A new worker's first sweep finds the job overdue.
        Job.objects.filter(pk=job.pk, state=Job.State.QUEUED).update(heartbeat=timezone.now() - SILENCE)
        return

    from kombu.exceptions import OperationalError

    from labelwright.celery import prepare_broker, run_job

    try:
        prepare_broker()
        run_job.apply_async([job.pk], queue=job.queue, retry=False)
    except OperationalError as error:
        logger.warning("The broker is unreachable (%s); job %s waits for the next sweep.", error, job.pk)


def cancel(job: Job) -> None:
    """A waiting job ends now, a running one at its next report of progress."""
    Job.objects.filter(pk=job.pk, state__in=Job.UNFINISHED).update(cancel_requested=True)
    job.refresh_from_db()
    if job.state == Job.State.QUEUED:
        finish(job, Job.State.CANCELLED)


def finish(job: Job, state: str, **outcome: Any) -> None:
    # Matching state and attempt keeps a worker that was given up for dead from overwriting its successor.
    unchanged = Job.objects.filter(pk=job.pk, state=job.state, attempts=job.attempts)
    if not unchanged.update(state=state, finished_at=timezone.now(), **outcome):
        return
    job.refresh_from_db()
    fields = {
        "job": job.pk,
        "handler": job.handler,
        "project": job.scope,
        "state": state,
        "seconds": job.seconds,
    }
    logger.info("Job %(job)s (%(handler)s) is %(state)s", fields, extra=fields)
    if state == Job.State.DONE:
        return
    for child in job.children.filter(state__in=Job.UNFINISHED):
        cancel(child)
    if cleanup := import_string(job.handler).cleanup:
        cleanup(**job.arguments)
