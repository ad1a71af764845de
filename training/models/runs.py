from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotation.models import Member, Project
from labelwright.models import Job

_SCORE = [MinValueValidator(0.0), MaxValueValidator(1.0)]


class TrainingPlan(models.Model):
    """What a project asks of its models, and how its next run is made."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    goal = models.FloatField(default=0.7, validators=_SCORE, help_text="The macro-F1 to reach.")
    label_floor = models.FloatField(default=0.5, validators=_SCORE, help_text="The least F1 of any label.")
    recipe = models.JSONField(default=dict, blank=True, help_text="The run settings that were chosen.")
    last_number = models.PositiveIntegerField(
        default=0, help_text="A deleted run's number is not used again."
    )
    check_job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, related_name="checked_plans")


class RunQuerySet(models.QuerySet["Run"]):
    def finished(self) -> "RunQuerySet":
        return self.filter(finished_at__isnull=False)

    def in_progress(self) -> "RunQuerySet":
        return self.filter(finished_at=None, job__state__in=Job.UNFINISHED)

    def deployable(self) -> "RunQuerySet":
        return self.finished().filter(split__isnull=True)


class Run(models.Model):
    """Its snapshot, model, predictions and full report are files: see training.domain.run_files."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    number = models.PositiveIntegerField()
    settings = models.JSONField()
    split = models.JSONField(
        null=True,
        help_text="An experiment's own split, by `column` or `test_share`; null for the items' sides.",
    )
    reproduces = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    automatic = models.BooleanField(default=False, help_text="Started by a rule, not by a person.")
    created_by = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)
    summary = models.JSONField(null=True, help_text="The few figures that lists of runs show.")
    erased = models.PositiveIntegerField(default=0, help_text="Items since erased from its snapshot.")
    public_token = models.CharField(max_length=32, null=True, unique=True)

    # The follow-on jobs' results are the learning curve and the comparison of models.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="runs")
    curve_job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="curve_runs")
    candidates_job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="candidate_runs")

    objects = RunQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="run_number_in_project")]

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.project.slug, self.number])

    @property
    def is_experiment(self) -> bool:
        return self.split is not None

    @property
    def state(self) -> str:
        if self.finished_at:
            return Job.State.DONE
        return self.job.state if self.job else Job.State.FAILED


class Embedding(models.Model):
    """The cached vector of one cleaned text."""

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="+")
    digest = models.CharField(max_length=32, help_text="A hash of the embedding model and the text.")
    # No foreign key: a snapshot may outlive an item. Erasing the item finds the vector by this.
    item_id = models.BigIntegerField(db_index=True)
    vector = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="one_embedding_per_text")]
