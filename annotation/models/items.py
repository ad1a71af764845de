import random

from django.db import models
from django.db.models import Q

from annotation.models.imports import Import
from annotation.models.projects import Project


def uniform() -> float:
    return random.random()


class ItemQuerySet(models.QuerySet["Item"]):
    def visible(self, project: Project) -> "ItemQuerySet":
        """The project's items, less the removed ones and those of imports that are not published."""
        hidden = Import.objects.filter(project=project, published=False)
        return self.filter(project=project, removed=False).exclude(origin__in=hidden)


class Item(models.Model):
    """Fields that hold answers are described in annotation.answers."""

    class State(models.TextChoices):
        OPEN = "open"
        PROVISIONAL = "provisional"
        DISPUTED = "disputed"
        SETTLED = "settled"

    class Source(models.TextChoices):
        RULING = "ruling"
        GOLD = "gold"
        IMPORTED = "imported"
        VOTES = "votes"

    # `origin` already ties an item to its project; a second check per row would slow large imports.
    project = models.ForeignKey(
        Project, models.CASCADE, db_index=False, db_constraint=False, related_name="+"
    )
    origin = models.ForeignKey(Import, models.CASCADE, related_name="items")
    key = models.BigIntegerField(
        help_text="A hash of what the item is known by: its id, or content and occurrence."
    )
    ref = models.TextField(default="", help_text="The id that it was imported with.")
    text = models.TextField()
    data = models.JSONField(null=True, help_text="Its other columns.")
    removed = models.BooleanField(default=False)

    # The split, drawn at import and kept for ever.
    is_test = models.BooleanField(default=False)
    fingerprint = models.BigIntegerField(help_text="A hash that duplicates share.")
    group = models.TextField(null=True)
    time = models.DateTimeField(null=True)

    # Known answers, weakest first.
    imported_answer = models.TextField(null=True)
    gold_answer = models.TextField(null=True)
    ruled_answer = models.TextField(null=True)

    # The final label, kept up to date by annotation.domain.finals.
    answer = models.TextField(null=True)
    source = models.CharField(max_length=10, choices=Source, null=True)
    confidence = models.FloatField(null=True)
    state = models.CharField(max_length=12, choices=State, default=State.OPEN)

    # The queue, kept by annotation.domain.slots. `draw` is the item's place in the random order and `rank` its
    # place now; `lot` decides whether it is among those that get the full overlap.
    draw = models.FloatField(default=uniform)
    rank = models.FloatField(default=uniform)
    lot = models.FloatField(default=uniform)
    gold_rank = models.FloatField(null=True)
    asked = models.PositiveSmallIntegerField(default=0, help_text="Votes asked for it specially, in total.")
    wanted = models.PositiveSmallIntegerField(default=0)
    vote_count = models.PositiveIntegerField(default=0)
    skip_count = models.PositiveIntegerField(default=0)
    slots = models.PositiveSmallIntegerField(default=0, help_text="Votes still wanted, leased or not.")

    objects = ItemQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="item_key_in_project")]
        indexes = [
            models.Index(fields=["project", "id"], name="item_listing"),
            models.Index(fields=["project", "fingerprint"], name="item_duplicates"),
            models.Index(fields=["project", "group"], condition=Q(group__isnull=False), name="item_groups"),
            models.Index(fields=["project", "rank", "origin"], condition=Q(slots__gt=0), name="item_queue"),
            models.Index(
                fields=["project", "gold_rank"], condition=Q(gold_rank__isnull=False), name="item_gold_queue"
            ),
            models.Index(fields=["project", "id"], condition=Q(gold_answer__isnull=False), name="item_gold"),
            models.Index(fields=["project", "id"], condition=Q(skip_count__gt=0), name="item_skipped"),
        ]


class Suggestion(models.Model):
    """A guess from a named source. It is never a vote."""

    project = models.ForeignKey(
        Project, models.CASCADE, db_index=False, db_constraint=False, related_name="+"
    )
    item = models.ForeignKey(Item, models.CASCADE, db_index=False, related_name="suggestions")
    source = models.CharField(max_length=100)
    answer = models.TextField()
    confidence = models.FloatField(null=True)
    ranking = models.TextField(
        default="", help_text="The likeliest labels' ids, best first, joined by commas."
    )
    origin = models.ForeignKey(Import, models.CASCADE, null=True, related_name="suggestions")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "source"], name="one_suggestion_per_source")]
        indexes = [models.Index(fields=["project", "source"], name="suggestion_sources")]
