from django.db import models
from django.utils import timezone

from annotation.models.projects import Member, Project


class AuditEntry(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="audit_entries")
    actor = models.ForeignKey(
        Member, models.SET_NULL, null=True, related_name="+", help_text="Empty for a rule or a command."
    )
    action = models.CharField(max_length=40)
    # Names and texts stay out of the summary, so that erasing a person or an item leaves no trace here.
    summary = models.TextField()
    subject = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    detail = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)
