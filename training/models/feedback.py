from django.db import models
from django.utils import timezone

from annotation.models import Item, Project

UNKNOWN_TRUST = 0.5


class Sender(models.Model):
    """An end user, as an application names them, or a visitor of the public page."""

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="+")
    name = models.CharField(max_length=200)
    is_visitor = models.BooleanField(default=False)
    blocked = models.BooleanField(default=False)
    accepted = models.PositiveIntegerField(default=0)
    dismissed = models.PositiveIntegerField(default=0)
    trust = models.FloatField(default=UNKNOWN_TRUST, help_text="The chance that their next one is accepted.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "is_visitor", "name"], name="sender_in_project")
        ]
        indexes = [models.Index(fields=["project"], condition=models.Q(blocked=True), name="blocked_senders")]


class FeedbackText(models.Model):
    """One text in the inbox, with everyone's feedback on it."""

    class State(models.TextChoices):
        WAITING = "waiting"
        ACCEPTED = "accepted"
        SENT = "sent", "Sent to annotators"
        DISMISSED = "dismissed"
        TEST = "test", "Kept out: a test item"

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="+")
    fingerprint = models.BigIntegerField(help_text="As an item with this text would have.")
    text = models.TextField()
    columns = models.JSONField(default=dict)
    ref = models.TextField(default="", help_text="The application's id for the text.")
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    # The inbox's order. The best record leads, so that no number of invented names outranks a known sender.
    trust = models.FloatField(default=UNKNOWN_TRUST)
    senders = models.PositiveIntegerField(default=0)

    answer = models.TextField(null=True, help_text="What a lead accepted.")
    item = models.ForeignKey(Item, models.CASCADE, null=True, related_name="+")
    ruling = models.ForeignKey(
        "annotation.Ruling",
        models.SET_NULL,
        null=True,
        related_name="+",
        help_text="On an item that was there.",
    )
    made_item = models.BooleanField(default=False, help_text="The item exists only because of this feedback.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "fingerprint"], name="one_feedback_text")]
        indexes = [
            models.Index(fields=["project", "state", "-trust", "-senders", "id"], name="feedback_inbox")
        ]


class Feedback(models.Model):
    """One sender's latest word on one text."""

    text = models.ForeignKey(FeedbackText, models.CASCADE, db_index=False, related_name="feedback")
    sender = models.ForeignKey(Sender, models.CASCADE, related_name="feedback")
    answer = models.TextField()
    via = models.CharField(max_length=200, help_text="The key or page that it came through.")
    run = models.ForeignKey("training.Run", models.SET_NULL, null=True, db_index=False, related_name="+")
    predicted = models.TextField(null=True, help_text="That run's answer, if it was the deployed one.")
    upheld = models.BooleanField(null=True, help_text="Whether a lead agreed; null until one has decided.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["text", "sender"], name="one_feedback_per_sender")]
        indexes = [models.Index(fields=["run", "created_at"], name="feedback_on_run")]
