from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from annotation.models.items import Item
from annotation.models.projects import Member, Project


class Quality(models.Model):
    """What was last worked out from a project's votes. Each part has the mark of the data that it saw."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    next_refresh = models.DateTimeField(default=timezone.now)

    finals_mark = models.CharField(max_length=100, default="")
    finals_at = models.DateTimeField(null=True)
    progress = models.JSONField(default=dict)
    doubtful = models.JSONField(default=dict, help_text="The head of each list of the review queue.")
    suspects = models.JSONField(default=list, help_text="Likely label errors: [item, given, suggested].")

    report_mark = models.CharField(max_length=100, default="")
    report_at = models.DateTimeField(null=True)
    alpha = models.JSONField(default=dict)
    report = models.JSONField(default=dict)
    prevalence = models.JSONField(default=dict, help_text="Each answer's share of the items.")


class Scorecard(models.Model):
    member = models.OneToOneField(Member, models.CASCADE, primary_key=True, related_name="scorecard")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    votes = models.PositiveIntegerField()
    skips = models.PositiveIntegerField()
    seconds = models.FloatField(null=True, help_text="The median time per vote.")
    agreement = models.FloatField(null=True)
    gold_accuracy = models.FloatField(null=True)
    gold_votes = models.PositiveIntegerField()
    reliability = models.FloatField(help_text="The estimated share of their votes that are right.")
    flag = models.CharField(max_length=10, help_text="random, constant, contrary or empty.")
    evidence = models.TextField()
    detail = models.JSONField()
    pairs = models.BinaryField(help_text="Rows of annotation.domain.scorecards.PAIR.")


class Ruling(models.Model):
    """One decision of a lead, with what it replaced. The item holds the one in force."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    item = models.ForeignKey(Item, models.CASCADE, related_name="rulings")
    actor = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    answer = models.TextField(null=True, help_text="Null withdraws the ruling before it.")
    ruled_before = models.TextField(null=True)
    gold_before = models.TextField(null=True)
    made_gold = models.BooleanField(default=False)
    made_example = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    undone_at = models.DateTimeField(null=True)


class GoldNote(models.Model):
    """Why a gold item has its answer, as the practice round tells it."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="gold_note")
    text = models.TextField()


class Exam(models.Model):
    """What a project that requires qualification asks of a newcomer."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    practice_items = models.PositiveSmallIntegerField(default=5, validators=[MaxValueValidator(100)])
    test_items = models.PositiveSmallIntegerField(
        default=10, validators=[MinValueValidator(1), MaxValueValidator(100)]
    )
    pass_mark = models.FloatField(default=0.8, validators=[MinValueValidator(0), MaxValueValidator(1)])


class ExamQuestion(models.Model):
    """A gold item put to a member. The answer is no vote, and the item is never served to them as gold."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="exam_questions")
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    practice = models.BooleanField()
    answer = models.TextField(null=True)
    right = models.BooleanField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["member", "item"], name="one_question_per_item")]
