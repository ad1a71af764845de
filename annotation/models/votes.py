from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotation.models.imports import Import
from annotation.models.items import Item
from annotation.models.projects import Member, Project


class VoteQuerySet(models.QuerySet["Vote"]):
    def visible(self, project: Project) -> "VoteQuerySet":
        """The project's whole history, less what unpublished imports bring."""
        hidden = Import.objects.filter(project=project, published=False)
        return self.filter(Q(origin=None) | ~Q(origin__in=hidden), project=project)

    def counted(self, project: Project) -> "VoteQuerySet":
        """Live votes and skips of members in good standing."""
        set_aside = Member.objects.filter(project=project).exclude(standing=Member.Standing.GOOD)
        return self.visible(project).filter(ended=None).exclude(member__in=set_aside)


class Vote(models.Model):
    """Append-only: nothing changes in a row but `ended`, when a later event supersedes it."""

    class Ended(models.TextChoices):
        CORRECTED = "corrected"
        UNDONE = "undone"
        ROUND = "round", "New round"
        # The row that records an undo, which is never live.
        UNDO = "undo"

    project = models.ForeignKey(
        Project, models.CASCADE, db_index=False, db_constraint=False, related_name="+"
    )
    item = models.ForeignKey(Item, models.CASCADE, db_index=False, related_name="votes")
    member = models.ForeignKey(Member, models.CASCADE, db_index=False, related_name="votes")
    answer = models.TextField(null=True, help_text="Empty for none of these, null for a skip.")
    ended = models.CharField(
        max_length=10, choices=Ended, null=True, help_text="Null while the vote is live."
    )
    convention_version = models.PositiveIntegerField()
    round = models.PositiveIntegerField()
    unsure = models.BooleanField(default=False)
    note = models.TextField(default="")
    suggested = models.TextField(null=True, help_text="The suggestion that was on screen, if any.")
    on_gold = models.BooleanField(default=False, help_text="The item was served as gold.")
    seconds = models.FloatField(null=True, help_text="Time on screen, as the client or the file reports it.")
    key = models.CharField(max_length=64, null=True, help_text="The client's name for this vote.")
    origin = models.ForeignKey(Import, models.CASCADE, null=True, db_index=False, related_name="votes")
    created_at = models.DateTimeField(default=timezone.now)

    objects = VoteQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item", "member"], condition=Q(ended=None), name="one_live_vote")
        ]
        indexes = [
            models.Index(fields=["item"], name="vote_history"),
            models.Index(fields=["project", "id"], name="vote_order"),
            models.Index(fields=["member", "id"], name="vote_by_member"),
            models.Index(fields=["member", "id"], condition=Q(on_gold=True), name="vote_on_gold"),
            models.Index(fields=["project", "id"], condition=Q(unsure=True), name="vote_unsure"),
            models.Index(fields=["origin"], condition=Q(origin__isnull=False), name="vote_origin"),
        ]


class Lease(models.Model):
    """An item held for a member until `expires_at`. After that it only entitles them to a late vote.

    Times are seconds since the epoch, on the server's clock.
    """

    class State(models.TextChoices):
        HELD = "held"
        # Expired, and the other members' cursors have been wound back to the item.
        RETURNED = "returned"
        ANSWERED = "answered"

    item = models.ForeignKey(Item, models.CASCADE, db_index=False, related_name="leases")
    member = models.ForeignKey(Member, models.CASCADE, db_index=False, related_name="leases")
    state = models.CharField(max_length=10, choices=State, default=State.HELD)
    position = models.IntegerField(help_text="Its place in all that the member was served.")
    issued_at = models.FloatField()
    expires_at = models.FloatField()
    as_gold = models.BooleanField(default=False)
    suggested = models.TextField(null=True)
    ranking = models.TextField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "member"], name="one_lease")]
        indexes = [models.Index(fields=["member", "state"], name="lease_holdings")]
