"""What every worker does every few seconds, whatever its job: show life and pick up lost work."""

from datetime import timedelta

from django.contrib.sessions.models import Session
from django.dispatch import Signal
from django.utils import timezone

from labelwright.jobs.queueing import announce, finish
from labelwright.models import SILENCE, Job, Worker

MAX_ATTEMPTS = 3
KEEP_FINISHED = timedelta(days=7)

# For the apps' own periodic work. Receivers must be quick: they queue a job for anything that is not.
swept = Signal()


def sweep(*, worker: str, queue: str) -> None:
    now = timezone.now()
    Worker.objects.update_or_create(name=worker, defaults={"queue": queue, "heartbeat": now})
    recover()
    if queue == Job.Queue.QUICK:
        Worker.objects.filter(heartbeat__lt=now - timedelta(hours=1)).delete()
        _forget_old_jobs()
        Session.objects.filter(expire_date__lt=now).delete()
        swept.send_robust(sender=None)


def recover() -> None:
    """Queue again the jobs whose heartbeat stopped, and announce again those whose message may be lost."""
    now = timezone.now()
    for job in Job.objects.filter(state__in=Job.UNFINISHED, heartbeat__lt=now - SILENCE):
        if job.cancel_requested:
            finish(job, Job.State.CANCELLED)
        elif job.here:
            finish(job, Job.State.FAILED, error="The command that was doing this was stopped.")
        elif job.attempts >= MAX_ATTEMPTS:
            error = f"The worker died {job.attempts} times on this job, perhaps for lack of memory."
            finish(job, Job.State.FAILED, error=error)
        elif Job.objects.filter(pk=job.pk, state=job.state, heartbeat=job.heartbeat).update(
            state=Job.State.QUEUED, heartbeat=now
        ):
            announce(job)


def _forget_old_jobs() -> None:
    """Jobs that a run or an import points to stay, as its record."""
    old = Job.objects.filter(state=Job.State.DONE, heartbeat__lt=timezone.now() - KEEP_FINISHED)
    unreferenced = {f"{relation.name}__isnull": True for relation in Job._meta.related_objects}
    Job.objects.filter(pk__in=list(old.filter(**unreferenced).values_list("pk", flat=True)[:500])).delete()
