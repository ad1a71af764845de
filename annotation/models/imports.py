from django.db import models
from django.utils import timezone

from annotation.models.projects import Member, Project
from labelwright.models import Job


class Import(models.Model):
    """One file or query. What it brings is seen only once it is published."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    name = models.CharField(max_length=300)
    published = models.BooleanField(default=False)
    train_only = models.BooleanField(
        default=False, help_text="Its rows are no fair sample, so none is a test item."
    )
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="imports")
    created_by = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
