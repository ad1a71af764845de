from django.db import models
from django.utils import timezone

from annotation.models.projects import Member, Project

COLOURS = 10


class Label(models.Model):
    """Its id never changes and its row is never deleted, so every stored answer can always be read."""

    class Status(models.TextChoices):
        ACTIVE = "active"
        PROPOSED = "proposed"
        RETIRED = "retired"
        MERGED = "merged"

    project = models.ForeignKey(Project, models.CASCADE, related_name="labels")
    name = models.CharField(max_length=200)
    former_names = models.JSONField(default=list)
    group = models.CharField(max_length=200, blank=True, default="")
    definition = models.TextField(blank=True, default="")
    examples = models.JSONField(default=list, blank=True)
    counter_examples = models.JSONField(default=list, blank=True)
    position = models.PositiveIntegerField(default=0)
    colour = models.PositiveSmallIntegerField(default=0)

    status = models.CharField(max_length=10, choices=Status, default=Status.ACTIVE)
    merged_into = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")
    proposed_by = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    retired_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["position", "pk"]


class Convention(models.Model):
    """The guidance and labels as they were published in one version."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="conventions")
    version = models.PositiveIntegerField()
    guidance = models.TextField()
    labels = models.JSONField()
    note = models.TextField(blank=True, default="")
    author = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "version"], name="one_convention_per_version")
        ]


class Round(models.Model):
    """It ends the votes cast before `version` for any of `label_ids`, or all of them if no label is given."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="rounds")
    number = models.PositiveIntegerField()
    version = models.PositiveIntegerField()
    label_ids = models.JSONField(default=list)
    author = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_round_per_number")]
