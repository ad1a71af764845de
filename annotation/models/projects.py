import secrets

from django.conf import settings
from django.core.validators import BaseValidator, MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

MAX_OVERLAP = 50


def _between(low: float, high: float) -> list[BaseValidator]:
    return [MinValueValidator(low), MaxValueValidator(high)]


def new_token() -> str:
    return secrets.token_hex(16)


def _limit(default: int | None) -> "models.PositiveIntegerField[int | None, int | None]":
    return models.PositiveIntegerField(null=True, blank=True, default=default, validators=_between(1, 10**9))


class Project(models.Model):
    class Kind(models.TextChoices):
        BINARY = "binary"
        MULTICLASS = "multiclass"
        MULTILABEL = "multilabel"

    class Consensus(models.TextChoices):
        WEIGHTED = "weighted", "Weigh each annotator by their record"
        MAJORITY = "majority", "Plain majority"

    slug = models.SlugField(max_length=80, unique=True)
    name = models.CharField(max_length=200)
    question = models.CharField(max_length=300, blank=True, default="")
    kind = models.CharField(max_length=12, choices=Kind, default=Kind.MULTICLASS)
    is_demo = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    secret = models.CharField(max_length=32, default=new_token)

    # The convention
    guidance = models.TextField(blank=True, default="")
    convention_version = models.PositiveIntegerField(default=0)
    # New at every change to the labels, so that processes can cache them.
    labels_stamp = models.CharField(max_length=32, default=new_token)
    round = models.PositiveIntegerField(default=1)
    ordered_labels = models.BooleanField(default=False)
    allow_proposals = models.BooleanField(default=False)

    # The items
    columns = models.JSONField(default=list, help_text="Every key of the items' data, in the files' order.")
    shown_columns = models.JSONField(default=list, blank=True)
    test_share = models.FloatField(default=1 / 3, validators=_between(0.05, 0.5))
    # Raised by every change but a new vote that can alter final labels or agreement.
    revision = models.PositiveBigIntegerField(default=0)

    # The queue: `overlap` votes for a random `overlap_share` of the items, and one for the rest.
    overlap = models.PositiveSmallIntegerField(default=3, validators=_between(1, MAX_OVERLAP))
    overlap_share = models.FloatField(default=0.1, validators=_between(0, 1))
    adaptive_overlap = models.BooleanField(default=False)
    consensus = models.CharField(max_length=10, choices=Consensus, default=Consensus.WEIGHTED)
    gold_share = models.FloatField(default=0.05, validators=_between(0.0, 0.5))
    requires_qualification = models.BooleanField(default=False)
    suggestion_source = models.CharField(
        max_length=100, blank=True, default="", help_text="Whose suggestions annotators see; empty for none."
    )

    # Limits; null lifts one.
    votes_per_minute = _limit(120)
    votes_per_day = _limit(None)
    guest_votes_per_day = _limit(2000)
    skips_per_minute = _limit(60)
    min_seconds = models.FloatField(null=True, blank=True, default=0.3, validators=_between(0.0, 600.0))
    predictions_per_minute = _limit(60_000)
    feedback_per_user_hour = _limit(20)
    feedback_per_key_hour = _limit(1000)

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.slug])

    @property
    def is_multilabel(self) -> bool:
        return self.kind == self.Kind.MULTILABEL


class Role(models.TextChoices):
    """Each may do all that the ones before it may."""

    ANNOTATOR = "annotator"
    LEAD = "lead"
    ADMIN = "admin"


class Member(models.Model):
    """Someone in one project. The row outlives their membership and their account, because votes point to it."""

    class Standing(models.TextChoices):
        GOOD = "good"
        PAUSED = "paused"
        EXCLUDED = "excluded"

    project = models.ForeignKey(Project, models.CASCADE, related_name="members")
    # Empty for an outside annotator, whose votes came in a file.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="memberships")
    name = models.CharField(max_length=200)
    role = models.CharField(max_length=10, choices=Role, default=Role.ANNOTATOR)
    # Set while they are an admin only for being a site admin: the role to go back to, or "" for none.
    own_role = models.CharField(max_length=10, null=True)
    joined_at = models.DateTimeField(default=timezone.now)
    removed = models.BooleanField(default=False)
    # Only the votes of members in good standing count.
    standing = models.CharField(max_length=10, choices=Standing, default=Standing.GOOD)
    qualified = models.BooleanField(default=False)
    seen_version = models.PositiveIntegerField(default=0)
    limit_overrides = models.JSONField(default=dict)

    # The rank up to which the queue has been searched for them, and what it has handed out.
    cursor = models.FloatField(default=-1)
    served = models.PositiveIntegerField(default=0)
    gold_served = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "user"], name="one_membership"),
            models.UniqueConstraint(fields=["project", "name"], name="member_name_in_project"),
        ]

    def has_role(self, role: str) -> bool:
        return _RANK[self.role] >= _RANK[role]

    @property
    def is_lead(self) -> bool:
        return self.has_role(Role.LEAD)

    @property
    def is_admin(self) -> bool:
        return self.has_role(Role.ADMIN)


_RANK = {role: rank for rank, role in enumerate(Role.values)}
