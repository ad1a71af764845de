from uuid import uuid4

from django.db import models
from django.utils import timezone

from annotation.models import Member, Project
from annotation.models.projects import new_token
from labelwright.models import Job
from training.models import assist, feedback  # noqa: F401
from training.models.runs import Run


class Deployment(models.Model):
    """One switch to a run. The rows are the project's history; `Serving` points to the current one."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="deployments")
    run = models.ForeignKey(Run, models.CASCADE, related_name="deployments")
    previous = models.ForeignKey(
        "self", models.SET_NULL, null=True, related_name="+", help_text="Where a rollback leads."
    )
    is_rollback = models.BooleanField(default=False)
    reason = models.TextField(default="", help_text="Why the gate was overridden, if it was.")
    baseline = models.JSONField(help_text="A tally of its answers on the test items.")
    actor = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)


class Serving(models.Model):
    """How a project answers predictions."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    deployment = models.ForeignKey(Deployment, models.SET_NULL, null=True, related_name="+")
    # New at every change, so that each process notices with its next request.
    stamp = models.CharField(max_length=32, default=new_token)
    min_confidence = models.FloatField(default=0)
    thresholds = models.JSONField(
        default=list,
        help_text="Per label, the precision or recall asked for and the threshold that gives it.",
    )
    public_token = models.CharField(max_length=32, null=True, unique=True)


class Traffic(models.Model):
    """What a deployment answered in one hour: counts only, never texts."""

    deployment = models.ForeignKey(Deployment, models.CASCADE, db_index=False, related_name="traffic")
    hour = models.DateTimeField()
    tally = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["deployment", "hour"], name="one_tally_per_hour")]


class PredictionFile(models.Model):
    """A file being predicted. The row and the file go once the result is fetched, or soon after."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    name = models.CharField(max_length=300)
    text_columns = models.JSONField(default=list)
    problems = models.JSONField(default=list, help_text="Why the first unread rows could not be read.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="prediction_files")
    created_at = models.DateTimeField(default=timezone.now)
