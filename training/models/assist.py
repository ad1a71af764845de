from django.db import models

from annotation.models import Project
from labelwright.models import Job


class Assistance(models.Model):
    """What the project's models do for it unasked, and how far they have got."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    retrain_every = models.PositiveIntegerField(null=True, help_text="New final labels between runs.")
    auto_deploy = models.BooleanField(default=False)
    retrained_at_labels = models.PositiveIntegerField(default=0)
    retraining_note = models.TextField(default="", help_text="What came of the last retraining.")
    find_errors = models.BooleanField(default=True)

    active_learning = models.BooleanField(default=False)
    # The last update of the queue's order and the suggestions, and the state that it started from.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="assistance")
    updated_at_labels = models.PositiveIntegerField(default=0)
    updated_at_revision = models.PositiveBigIntegerField(default=0)
