from django.db import models

from annotation.models.projects import Project


class ErasedItem(models.Model):
    """All that is left of an erased item: the hash that keeps a later import from bringing it back."""

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="+")
    key = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="erased_once")]
