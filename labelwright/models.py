from datetime import timedelta

from django.db import models
from django.utils import timezone

# A job or worker that has shown no life for this long is taken for dead.
SILENCE = timedelta(seconds=30)


class Job(models.Model):
    """The truth about one piece of background work. The broker only carries its id."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    class Queue(models.TextChoices):
        QUICK = "quick"
        LONG = "long"

    UNFINISHED = (State.QUEUED, State.RUNNING)

    handler = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict)
    title = models.CharField(max_length=200)
    queue = models.CharField(max_length=10, choices=Queue)
    scope = models.BigIntegerField(null=True, help_text="The project that it works on.")
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="children")
    # While a job waits, another with the same name is not queued.
    single = models.CharField(max_length=200, null=True)
    # A command does its own job; no worker takes it over, since nobody would be waiting for the result.
    here = models.BooleanField(default=False)

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    progress = models.FloatField(default=0)
    message = models.TextField(default="")
    error = models.TextField(default="")
    result = models.JSONField(null=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    cancel_requested = models.BooleanField(default=False)

    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    # When it was last announced to the workers (queued) or last showed life (running).
    heartbeat = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["state", "heartbeat"]), models.Index(fields=["scope", "handler"])]
        constraints = [
            models.UniqueConstraint(
                fields=["single"], condition=models.Q(state="queued"), name="one_waiting_job"
            )
        ]

    @property
    def finished(self) -> bool:
        return self.state not in self.UNFINISHED

    @property
    def seconds(self) -> float:
        return (
            (self.finished_at - self.started_at).total_seconds()
            if self.finished_at and self.started_at
            else 0
        )


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> "WorkerQuerySet":
        return self.filter(heartbeat__gt=timezone.now() - SILENCE)


class Worker(models.Model):
    name = models.CharField(max_length=300, unique=True)
    queue = models.CharField(max_length=10, choices=Job.Queue)
    heartbeat = models.DateTimeField()

    objects = WorkerQuerySet.as_manager()
