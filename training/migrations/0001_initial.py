import uuid

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import annotation.models.projects


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("annotation", "0001_initial"),
        ("labelwright", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Assistance",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="annotation.project",
                    ),
                ),
                (
                    "retrain_every",
                    models.PositiveIntegerField(help_text="New final labels between runs.", null=True),
                ),
                ("auto_deploy", models.BooleanField(default=False)),
                ("retrained_at_labels", models.PositiveIntegerField(default=0)),
                (
                    "retraining_note",
                    models.TextField(default="", help_text="What came of the last retraining."),
                ),
                ("find_errors", models.BooleanField(default=True)),
                ("active_learning", models.BooleanField(default=False)),
                ("updated_at_labels", models.PositiveIntegerField(default=0)),
                ("updated_at_revision", models.PositiveBigIntegerField(default=0)),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="assistance",
                        to="labelwright.job",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="FeedbackText",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("fingerprint", models.BigIntegerField(help_text="As an item with this text would have.")),
                ("text", models.TextField()),
                ("columns", models.JSONField(default=dict)),
                ("ref", models.TextField(default="", help_text="The application's id for the text.")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("accepted", "Accepted"),
                            ("sent", "Sent to annotators"),
                            ("dismissed", "Dismissed"),
                            ("test", "Kept out: a test item"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("trust", models.FloatField(default=0.5)),
                ("senders", models.PositiveIntegerField(default=0)),
                ("answer", models.TextField(help_text="What a lead accepted.", null=True)),
                (
                    "made_item",
                    models.BooleanField(
                        default=False, help_text="The item exists only because of this feedback."
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.item",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.project",
                    ),
                ),
                (
                    "ruling",
                    models.ForeignKey(
                        help_text="On an item that was there.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotation.ruling",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PredictionFile",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=300)),
                ("text_columns", models.JSONField(default=list)),
                (
                    "problems",
                    models.JSONField(default=list, help_text="Why the first unread rows could not be read."),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="prediction_files",
                        to="labelwright.job",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("settings", models.JSONField()),
                (
                    "split",
                    models.JSONField(
                        help_text="An experiment's own split, by `column` or `test_share`; null for the items' sides.",
                        null=True,
                    ),
                ),
                (
                    "automatic",
                    models.BooleanField(default=False, help_text="Started by a rule, not by a person."),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "summary",
                    models.JSONField(help_text="The few figures that lists of runs show.", null=True),
                ),
                (
                    "erased",
                    models.PositiveIntegerField(default=0, help_text="Items since erased from its snapshot."),
                ),
                ("public_token", models.CharField(max_length=32, null=True, unique=True)),
                (
                    "candidates_job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="candidate_runs",
                        to="labelwright.job",
                    ),
                ),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotation.member",
                    ),
                ),
                (
                    "curve_job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="curve_runs",
                        to="labelwright.job",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="runs",
                        to="labelwright.job",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="annotation.project",
                    ),
                ),
                (
                    "reproduces",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="training.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Deployment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("is_rollback", models.BooleanField(default=False)),
                ("reason", models.TextField(default="", help_text="Why the gate was overridden, if it was.")),
                ("baseline", models.JSONField(help_text="A tally of its answers on the test items.")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "actor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotation.member",
                    ),
                ),
                (
                    "previous",
                    models.ForeignKey(
                        help_text="Where a rollback leads.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="training.deployment",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deployments",
                        to="annotation.project",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deployments",
                        to="training.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sender",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("is_visitor", models.BooleanField(default=False)),
                ("blocked", models.BooleanField(default=False)),
                ("accepted", models.PositiveIntegerField(default=0)),
                ("dismissed", models.PositiveIntegerField(default=0)),
                (
                    "trust",
                    models.FloatField(default=0.5, help_text="The chance that their next one is accepted."),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Feedback",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("answer", models.TextField()),
                ("via", models.CharField(help_text="The key or page that it came through.", max_length=200)),
                (
                    "predicted",
                    models.TextField(help_text="That run's answer, if it was the deployed one.", null=True),
                ),
                (
                    "upheld",
                    models.BooleanField(
                        help_text="Whether a lead agreed; null until one has decided.", null=True
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "text",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="feedback",
                        to="training.feedbacktext",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="training.run",
                    ),
                ),
                (
                    "sender",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="feedback",
                        to="training.sender",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Serving",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="annotation.project",
                    ),
                ),
                ("stamp", models.CharField(default=annotation.models.projects.new_token, max_length=32)),
                ("min_confidence", models.FloatField(default=0)),
                (
                    "thresholds",
                    models.JSONField(
                        default=list,
                        help_text="Per label, the precision or recall asked for and the threshold that gives it.",
                    ),
                ),
                ("public_token", models.CharField(max_length=32, null=True, unique=True)),
                (
                    "deployment",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="training.deployment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Traffic",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("hour", models.DateTimeField()),
                ("tally", models.JSONField()),
                (
                    "deployment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="traffic",
                        to="training.deployment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="TrainingPlan",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="annotation.project",
                    ),
                ),
                (
                    "goal",
                    models.FloatField(
                        default=0.7,
                        help_text="The macro-F1 to reach.",
                        validators=[
                            django.core.validators.MinValueValidator(0.0),
                            django.core.validators.MaxValueValidator(1.0),
                        ],
                    ),
                ),
                (
                    "label_floor",
                    models.FloatField(
                        default=0.5,
                        help_text="The least F1 of any label.",
                        validators=[
                            django.core.validators.MinValueValidator(0.0),
                            django.core.validators.MaxValueValidator(1.0),
                        ],
                    ),
                ),
                (
                    "recipe",
                    models.JSONField(
                        blank=True, default=dict, help_text="The run settings that were chosen."
                    ),
                ),
                (
                    "last_number",
                    models.PositiveIntegerField(
                        default=0, help_text="A deleted run's number is not used again."
                    ),
                ),
                (
                    "check_job",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="checked_plans",
                        to="labelwright.job",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Embedding",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "digest",
                    models.CharField(help_text="A hash of the embedding model and the text.", max_length=32),
                ),
                ("item_id", models.BigIntegerField(db_index=True)),
                ("vector", models.BinaryField()),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.project",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("project", "digest"), name="one_embedding_per_text")
                ],
            },
        ),
        migrations.AddIndex(
            model_name="feedbacktext",
            index=models.Index(
                fields=["project", "state", "-trust", "-senders", "id"], name="feedback_inbox"
            ),
        ),
        migrations.AddConstraint(
            model_name="feedbacktext",
            constraint=models.UniqueConstraint(fields=("project", "fingerprint"), name="one_feedback_text"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(fields=("project", "number"), name="run_number_in_project"),
        ),
        migrations.AddIndex(
            model_name="sender",
            index=models.Index(
                condition=models.Q(("blocked", True)), fields=["project"], name="blocked_senders"
            ),
        ),
        migrations.AddConstraint(
            model_name="sender",
            constraint=models.UniqueConstraint(
                fields=("project", "is_visitor", "name"), name="sender_in_project"
            ),
        ),
        migrations.AddIndex(
            model_name="feedback",
            index=models.Index(fields=["run", "created_at"], name="feedback_on_run"),
        ),
        migrations.AddConstraint(
            model_name="feedback",
            constraint=models.UniqueConstraint(fields=("text", "sender"), name="one_feedback_per_sender"),
        ),
        migrations.AddConstraint(
            model_name="traffic",
            constraint=models.UniqueConstraint(fields=("deployment", "hour"), name="one_tally_per_hour"),
        ),
    ]
