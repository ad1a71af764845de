"""Automatic rules, guests and crowd batches."""

import secrets

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotation.models.items import Item
from annotation.models.projects import Member, Project, new_token


def _threshold(default: int, least: int = 1) -> "models.PositiveIntegerField[int | None, int | None]":
    validators = [MinValueValidator(least), MaxValueValidator(100_000)]
    return models.PositiveIntegerField(null=True, blank=True, default=default, validators=validators)


class Rules(models.Model):
    """Null switches one off. A project that never changed them has no row."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    gold_misses = _threshold(3, least=3)
    hasty_votes = _threshold(10)
    ignored_waits = _threshold(10)
    sign_ups_per_hour = _threshold(30)


class Outcome(models.TextChoices):
    DONE = "done"
    NO_WORK = "no_work", "No work left"
    OPTED_OUT = "opted_out", "Opted out"
    SCREENED_OUT = "screened_out", "Screened out"
    PAUSED = "paused"


def new_exits() -> dict[str, str]:
    return {outcome: secrets.token_hex(4).upper() for outcome in Outcome.values}


class GuestLink(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="guest_links")
    name = models.CharField(max_length=100)
    token = models.CharField(max_length=32, unique=True, default=new_token)
    max_guests = models.PositiveIntegerField(
        default=50, validators=[MinValueValidator(1), MaxValueValidator(100_000)]
    )
    votes_per_guest = models.PositiveIntegerField(
        default=100, validators=[MinValueValidator(1), MaxValueValidator(10_000)]
    )
    needs_id = models.BooleanField(default=True, help_text="Nobody starts without a participant id.")
    consent = models.TextField(blank=True, default="", max_length=20_000)
    content_warning = models.TextField(blank=True, default="", max_length=2000)
    exits = models.JSONField(default=new_exits, help_text="For each outcome, a completion code or a URL.")
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    revoked = models.BooleanField(default=False)

    def get_absolute_url(self) -> str:
        return reverse("guest-link", args=[self.token])

    @property
    def expired(self) -> bool:
        return self.expires_at <= timezone.now()


class Guest(models.Model):
    member = models.OneToOneField(Member, models.CASCADE, primary_key=True, related_name="guest")
    link = models.ForeignKey(GuestLink, models.CASCADE, related_name="guests")
    participant = models.CharField(max_length=100, default="", help_text="Their id on the crowd platform.")
    outcome = models.CharField(max_length=12, choices=Outcome, default="", help_text="The exit last shown.")
    left_at = models.DateTimeField(null=True)


class Batch(models.Model):
    """Items written out for a crowd platform. Until it is closed, later batches leave them out."""

    class Platform(models.TextChoices):
        MTURK = "mturk", "Mechanical Turk or Turkle"
        TOLOKA = "toloka", "Toloka"

    project = models.ForeignKey(Project, models.CASCADE, related_name="batches")
    platform = models.CharField(max_length=10, choices=Platform)
    size = models.PositiveIntegerField(help_text="Items, not counting gold.")
    gold = models.PositiveIntegerField()
    closed = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)


class BatchItem(models.Model):
    """In the order of the file."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="rows")
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
