from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from annotation.models.projects import Member, Project
from labelwright.models import Job


class Import(models.Model):
    """One file or query. What it brings is seen only once it is published."""

    class LabelsAre(models.TextChoices):
        FINAL = "final", "Final labels"
        GOLD = "gold", "Gold answers"
        VOTES = "votes", "One person's votes"
        SUGGESTIONS = "suggestions", "Suggestions"

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    name = models.CharField(max_length=300)
    published = models.BooleanField(default=False)
    train_only = models.BooleanField(
        default=False, help_text="Its rows are no fair sample, so none is a test item."
    )
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="imports")
    created_by = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    undone_at = models.DateTimeField(null=True)
    # Set while it writes. Imports take turns, because each must see the items of the one before.
    turn = models.CharField(max_length=32, null=True)

    # What to read, and how.
    upload = models.CharField(max_length=300, default="", help_text="Deleted once it has been imported.")
    copied_from = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="+")
    reading = models.JSONField(default=dict, help_text="Fields of formats.table.ReadOptions.")
    chosen = models.JSONField(
        default=dict, help_text="Fields of formats.mapping.Mapping; the rest are guessed."
    )
    labels_are = models.CharField(max_length=12, choices=LabelsAre, default=LabelsAre.FINAL)
    labels_by = models.CharField(max_length=100, default="", help_text="Who gave the votes or suggestions.")
    replace = models.BooleanField(default=False, help_text="A known item takes the row's text and label.")
    many_labels = models.BooleanField(default=False, help_text="Hundreds of new labels are meant.")
    decides_kind = models.BooleanField(default=False, help_text="It may make the project multilabel.")

    report = models.JSONField(default=dict, help_text="Fields of domain.importing.report.Report.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project"], condition=Q(turn__isnull=False), name="one_writing_import"
            )
        ]

    def get_absolute_url(self) -> str:
        return reverse("import", args=[self.project.slug, self.pk])

    @property
    def state(self) -> str:
        """preview, running, failed, done or undone."""
        if self.undone_at:
            return "undone"
        if self.job and not self.job.finished:
            return "running"
        if self.published:
            return "done"
        return "failed" if self.job and self.job.state == Job.State.FAILED else "preview"


class RefusedRow(models.Model):
    origin = models.ForeignKey(Import, models.CASCADE, related_name="refused_rows")
    line = models.PositiveBigIntegerField()
    reason = models.TextField()
    cells = models.JSONField()
    # The known item that the row was about, if any: erasing the item erases the row.
    item = models.ForeignKey("annotation.Item", models.CASCADE, null=True, related_name="+")


class ImportChange(models.Model):
    """What an import does to an item that is already there. It waits here for publication, and stays for undo."""

    class Part(models.TextChoices):
        CONTENT = "content"
        IMPORTED = "imported_answer"
        GOLD = "gold_answer"
        SUGGESTION = "suggestion"
        ENDED_VOTE = "ended_vote"

    origin = models.ForeignKey(Import, models.CASCADE, related_name="changes")
    item = models.ForeignKey("annotation.Item", models.CASCADE, related_name="+")
    part = models.CharField(max_length=20, choices=Part)
    old = models.JSONField(null=True)
    new = models.JSONField(null=True)
