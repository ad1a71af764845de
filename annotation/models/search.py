"""The search index, which annotation.domain.search_index describes. It can always be built again."""

from django.db import models

from annotation.models.projects import Project


class SearchIndex(models.Model):
    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    last_item = models.BigIntegerField(default=0, help_text="It covers the items up to this id.")
    generation = models.PositiveIntegerField(default=0, help_text="Raised whenever a stored text changes.")


class SearchSlice(models.Model):
    index = models.ForeignKey(SearchIndex, models.CASCADE, db_index=False, related_name="slices")
    segment = models.PositiveIntegerField()
    bucket = models.PositiveSmallIntegerField()
    bits = models.BinaryField(help_text="One for each id in the segment, compressed.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["index", "bucket", "segment"], name="one_search_slice")
        ]
