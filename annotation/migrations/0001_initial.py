import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import annotation.models.crowd
import annotation.models.items
import annotation.models.projects


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("labelwright", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Project",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(max_length=80, unique=True)),
                ("name", models.CharField(max_length=200)),
                ("question", models.CharField(blank=True, default="", max_length=300)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("binary", "Binary"),
                            ("multiclass", "Multiclass"),
                            ("multilabel", "Multilabel"),
                        ],
                        default="multiclass",
                        max_length=12,
                    ),
                ),
                ("is_demo", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("secret", models.CharField(default=annotation.models.projects.new_token, max_length=32)),
                ("guidance", models.TextField(blank=True, default="")),
                ("convention_version", models.PositiveIntegerField(default=0)),
                (
                    "labels_stamp",
                    models.CharField(default=annotation.models.projects.new_token, max_length=32),
                ),
                ("round", models.PositiveIntegerField(default=1)),
                ("ordered_labels", models.BooleanField(default=False)),
                ("allow_proposals", models.BooleanField(default=False)),
                (
                    "columns",
                    models.JSONField(
                        default=list, help_text="Every key of the items' data, in the files' order."
                    ),
                ),
                ("shown_columns", models.JSONField(blank=True, default=list)),
                (
                    "test_share",
                    models.FloatField(
                        default=0.3333333333333333,
                        validators=[
                            django.core.validators.MinValueValidator(0.05),
                            django.core.validators.MaxValueValidator(0.5),
                        ],
                    ),
                ),
                ("revision", models.PositiveBigIntegerField(default=0)),
                (
                    "overlap",
                    models.PositiveSmallIntegerField(
                        default=3,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(50),
                        ],
                    ),
                ),
                (
                    "overlap_share",
                    models.FloatField(
                        default=0.1,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                    ),
                ),
                ("adaptive_overlap", models.BooleanField(default=False)),
                (
                    "consensus",
                    models.CharField(
                        choices=[
                            ("weighted", "Weigh each annotator by their record"),
                            ("majority", "Plain majority"),
                        ],
                        default="weighted",
                        max_length=10,
                    ),
                ),
                (
                    "gold_share",
                    models.FloatField(
                        default=0.05,
                        validators=[
                            django.core.validators.MinValueValidator(0.0),
                            django.core.validators.MaxValueValidator(0.5),
                        ],
                    ),
                ),
                ("requires_qualification", models.BooleanField(default=False)),
                (
                    "suggestion_source",
                    models.CharField(
                        blank=True,
                        default="",
                        help_text="Whose suggestions annotators see; empty for none.",
                        max_length=100,
                    ),
                ),
                (
                    "votes_per_minute",
                    models.PositiveIntegerField(
                        blank=True,
                        default=120,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                    ),
                ),
                (
                    "votes_per_day",
                    models.PositiveIntegerField(
                        blank=True,
                        default=None,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                    ),
                ),
                (
                    "guest_votes_per_day",
                    models.PositiveIntegerField(
                        blank=True,
                        default=2000,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                    ),
                ),
                (
                    "skips_per_minute",
                    models.PositiveIntegerField(
                        blank=True,
                        default=60,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                    ),
                ),
                (
                    "min_seconds",
                    models.FloatField(
                        blank=True,
                        default=0.3,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0.0),
                            django.core.validators.MaxValueValidator(600.0),
                        ],
                    ),
                ),
                (
                    "predictions_per_minute",
                    models.PositiveIntegerField(
                        blank=True,
                        default=60000,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                    ),
                ),
                (
                    "feedback_per_user_hour",
                    models.PositiveIntegerField(
                        blank=True,
                        default=20,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                    ),
                ),
                (
                    "feedback_per_key_hour",
                    models.PositiveIntegerField(
                        blank=True,
                        default=1000,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "key",
                    models.BigIntegerField(
                        help_text="A hash of what the item is known by: its id, or content and occurrence."
                    ),
                ),
                ("ref", models.TextField(default="", help_text="The id that it was imported with.")),
                ("text", models.TextField()),
                ("data", models.JSONField(help_text="Its other columns.", null=True)),
                ("removed", models.BooleanField(default=False)),
                ("is_test", models.BooleanField(default=False)),
                ("fingerprint", models.BigIntegerField(help_text="A hash that duplicates share.")),
                ("group", models.TextField(null=True)),
                ("time", models.DateTimeField(null=True)),
                ("imported_answer", models.TextField(null=True)),
                ("gold_answer", models.TextField(null=True)),
                ("ruled_answer", models.TextField(null=True)),
                ("answer", models.TextField(null=True)),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("ruling", "Ruling"),
                            ("gold", "Gold"),
                            ("imported", "Imported"),
                            ("votes", "Votes"),
                        ],
                        max_length=10,
                        null=True,
                    ),
                ),
                ("confidence", models.FloatField(null=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("provisional", "Provisional"),
                            ("disputed", "Disputed"),
                            ("settled", "Settled"),
                        ],
                        default="open",
                        max_length=12,
                    ),
                ),
                ("draw", models.FloatField(default=annotation.models.items.uniform)),
                ("rank", models.FloatField(default=annotation.models.items.uniform)),
                ("lot", models.FloatField(default=annotation.models.items.uniform)),
                ("gold_rank", models.FloatField(null=True)),
                (
                    "asked",
                    models.PositiveSmallIntegerField(
                        default=0, help_text="Votes asked for it specially, in total."
                    ),
                ),
                ("wanted", models.PositiveSmallIntegerField(default=0)),
                ("vote_count", models.PositiveIntegerField(default=0)),
                ("skip_count", models.PositiveIntegerField(default=0)),
                (
                    "slots",
                    models.PositiveSmallIntegerField(
                        default=0, help_text="Votes still wanted, leased or not."
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Member",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "role",
                    models.CharField(
                        choices=[("annotator", "Annotator"), ("lead", "Lead"), ("admin", "Admin")],
                        default="annotator",
                        max_length=10,
                    ),
                ),
                ("own_role", models.CharField(max_length=10, null=True)),
                ("joined_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("removed", models.BooleanField(default=False)),
                (
                    "standing",
                    models.CharField(
                        choices=[("good", "Good"), ("paused", "Paused"), ("excluded", "Excluded")],
                        default="good",
                        max_length=10,
                    ),
                ),
                ("qualified", models.BooleanField(default=False)),
                ("seen_version", models.PositiveIntegerField(default=0)),
                ("limit_overrides", models.JSONField(default=dict)),
                ("cursor", models.FloatField(default=-1)),
                ("served", models.PositiveIntegerField(default=0)),
                ("gold_served", models.PositiveIntegerField(default=0)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="members",
                        to="annotation.project",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Import",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=300)),
                ("published", models.BooleanField(default=False)),
                (
                    "train_only",
                    models.BooleanField(
                        default=False, help_text="Its rows are no fair sample, so none is a test item."
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("undone_at", models.DateTimeField(null=True)),
                ("turn", models.CharField(max_length=32, null=True)),
                (
                    "upload",
                    models.CharField(
                        default="", help_text="Deleted once it has been imported.", max_length=300
                    ),
                ),
                ("reading", models.JSONField(default=dict, help_text="Fields of formats.table.ReadOptions.")),
                (
                    "chosen",
                    models.JSONField(
                        default=dict, help_text="Fields of formats.mapping.Mapping; the rest are guessed."
                    ),
                ),
                (
                    "labels_are",
                    models.CharField(
                        choices=[
                            ("final", "Final labels"),
                            ("gold", "Gold answers"),
                            ("votes", "One person's votes"),
                            ("suggestions", "Suggestions"),
                        ],
                        default="final",
                        max_length=12,
                    ),
                ),
                (
                    "labels_by",
                    models.CharField(
                        default="", help_text="Who gave the votes or suggestions.", max_length=100
                    ),
                ),
                (
                    "replace",
                    models.BooleanField(
                        default=False, help_text="A known item takes the row's text and label."
                    ),
                ),
                (
                    "many_labels",
                    models.BooleanField(default=False, help_text="Hundreds of new labels are meant."),
                ),
                (
                    "decides_kind",
                    models.BooleanField(default=False, help_text="It may make the project multilabel."),
                ),
                (
                    "report",
                    models.JSONField(default=dict, help_text="Fields of domain.importing.report.Report."),
                ),
                (
                    "copied_from",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotation.project",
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
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="imports",
                        to="labelwright.job",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="imports",
                        to="annotation.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Exam",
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
                    "practice_items",
                    models.PositiveSmallIntegerField(
                        default=5, validators=[django.core.validators.MaxValueValidator(100)]
                    ),
                ),
                (
                    "test_items",
                    models.PositiveSmallIntegerField(
                        default=10,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100),
                        ],
                    ),
                ),
                (
                    "pass_mark",
                    models.FloatField(
                        default=0.8,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Quality",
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
                ("next_refresh", models.DateTimeField(default=django.utils.timezone.now)),
                ("finals_mark", models.CharField(default="", max_length=100)),
                ("finals_at", models.DateTimeField(null=True)),
                ("progress", models.JSONField(default=dict)),
                (
                    "doubtful",
                    models.JSONField(default=dict, help_text="The head of each list of the review queue."),
                ),
                (
                    "suspects",
                    models.JSONField(
                        default=list, help_text="Likely label errors: [item, given, suggested]."
                    ),
                ),
                ("report_mark", models.CharField(default="", max_length=100)),
                ("report_at", models.DateTimeField(null=True)),
                ("alpha", models.JSONField(default=dict)),
                ("report", models.JSONField(default=dict)),
                ("prevalence", models.JSONField(default=dict, help_text="Each answer's share of the items.")),
            ],
        ),
        migrations.CreateModel(
            name="Rules",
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
                    "gold_misses",
                    models.PositiveIntegerField(
                        blank=True,
                        default=3,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(3),
                            django.core.validators.MaxValueValidator(100000),
                        ],
                    ),
                ),
                (
                    "hasty_votes",
                    models.PositiveIntegerField(
                        blank=True,
                        default=10,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100000),
                        ],
                    ),
                ),
                (
                    "ignored_waits",
                    models.PositiveIntegerField(
                        blank=True,
                        default=10,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100000),
                        ],
                    ),
                ),
                (
                    "sign_ups_per_hour",
                    models.PositiveIntegerField(
                        blank=True,
                        default=30,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100000),
                        ],
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SearchIndex",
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
                    "last_item",
                    models.BigIntegerField(default=0, help_text="It covers the items up to this id."),
                ),
                (
                    "generation",
                    models.PositiveIntegerField(
                        default=0, help_text="Raised whenever a stored text changes."
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Batch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "platform",
                    models.CharField(
                        choices=[("mturk", "Mechanical Turk or Turkle"), ("toloka", "Toloka")], max_length=10
                    ),
                ),
                ("size", models.PositiveIntegerField(help_text="Items, not counting gold.")),
                ("gold", models.PositiveIntegerField()),
                ("closed", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="batches",
                        to="annotation.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="GoldNote",
            fields=[
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="gold_note",
                        serialize=False,
                        to="annotation.item",
                    ),
                ),
                ("text", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="BatchItem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rows",
                        to="annotation.batch",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.item"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ExamQuestion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("practice", models.BooleanField()),
                ("answer", models.TextField(null=True)),
                ("right", models.BooleanField(null=True)),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.item"
                    ),
                ),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="exam_questions",
                        to="annotation.member",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Convention",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                ("guidance", models.TextField()),
                ("labels", models.JSONField()),
                ("note", models.TextField(blank=True, default="")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="conventions",
                        to="annotation.project",
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotation.member",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("action", models.CharField(max_length=40)),
                ("summary", models.TextField()),
                ("detail", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="audit_entries",
                        to="annotation.project",
                    ),
                ),
                (
                    "actor",
                    models.ForeignKey(
                        help_text="Empty for a rule or a command.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotation.member",
                    ),
                ),
                (
                    "subject",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotation.member",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="GuestLink",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                (
                    "token",
                    models.CharField(
                        default=annotation.models.projects.new_token, max_length=32, unique=True
                    ),
                ),
                (
                    "max_guests",
                    models.PositiveIntegerField(
                        default=50,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100000),
                        ],
                    ),
                ),
                (
                    "votes_per_guest",
                    models.PositiveIntegerField(
                        default=100,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                    ),
                ),
                (
                    "needs_id",
                    models.BooleanField(default=True, help_text="Nobody starts without a participant id."),
                ),
                ("consent", models.TextField(blank=True, default="", max_length=20000)),
                ("content_warning", models.TextField(blank=True, default="", max_length=2000)),
                (
                    "exits",
                    models.JSONField(
                        default=annotation.models.crowd.new_exits,
                        help_text="For each outcome, a completion code or a URL.",
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField()),
                ("revoked", models.BooleanField(default=False)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="guest_links",
                        to="annotation.project",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="item",
            name="origin",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="items", to="annotation.import"
            ),
        ),
        migrations.CreateModel(
            name="ImportChange",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "part",
                    models.CharField(
                        choices=[
                            ("content", "Content"),
                            ("imported_answer", "Imported"),
                            ("gold_answer", "Gold"),
                            ("suggestion", "Suggestion"),
                            ("ended_vote", "Ended Vote"),
                        ],
                        max_length=20,
                    ),
                ),
                ("old", models.JSONField(null=True)),
                ("new", models.JSONField(null=True)),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.item"
                    ),
                ),
                (
                    "origin",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="changes",
                        to="annotation.import",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ItemAction",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("action", models.CharField(max_length=10)),
                ("answer", models.TextField(help_text="The answer that it was made gold with.", null=True)),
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
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="actions",
                        to="annotation.item",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Label",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("former_names", models.JSONField(default=list)),
                ("group", models.CharField(blank=True, default="", max_length=200)),
                ("definition", models.TextField(blank=True, default="")),
                ("examples", models.JSONField(blank=True, default=list)),
                ("counter_examples", models.JSONField(blank=True, default=list)),
                ("position", models.PositiveIntegerField(default=0)),
                ("colour", models.PositiveSmallIntegerField(default=0)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("proposed", "Proposed"),
                            ("retired", "Retired"),
                            ("merged", "Merged"),
                        ],
                        default="active",
                        max_length=10,
                    ),
                ),
                ("retired_at", models.DateTimeField(null=True)),
                (
                    "merged_into",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.label",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="labels",
                        to="annotation.project",
                    ),
                ),
                (
                    "proposed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotation.member",
                    ),
                ),
            ],
            options={
                "ordering": ["position", "pk"],
            },
        ),
        migrations.CreateModel(
            name="Lease",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("held", "Held"), ("returned", "Returned"), ("answered", "Answered")],
                        default="held",
                        max_length=10,
                    ),
                ),
                ("position", models.IntegerField(help_text="Its place in all that the member was served.")),
                ("issued_at", models.FloatField()),
                ("expires_at", models.FloatField()),
                ("as_gold", models.BooleanField(default=False)),
                ("suggested", models.TextField(null=True)),
                ("ranking", models.TextField(null=True)),
                (
                    "item",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="leases",
                        to="annotation.item",
                    ),
                ),
                (
                    "member",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="leases",
                        to="annotation.member",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RefusedRow",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("line", models.PositiveBigIntegerField()),
                ("reason", models.TextField()),
                ("cells", models.JSONField()),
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
                    "origin",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="refused_rows",
                        to="annotation.import",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Round",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("version", models.PositiveIntegerField()),
                ("label_ids", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotation.member",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rounds",
                        to="annotation.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Ruling",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("answer", models.TextField(help_text="Null withdraws the ruling before it.", null=True)),
                ("ruled_before", models.TextField(null=True)),
                ("gold_before", models.TextField(null=True)),
                ("made_gold", models.BooleanField(default=False)),
                ("made_example", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("undone_at", models.DateTimeField(null=True)),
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
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rulings",
                        to="annotation.item",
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
            name="Suggestion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("source", models.CharField(max_length=100)),
                ("answer", models.TextField()),
                ("confidence", models.FloatField(null=True)),
                (
                    "ranking",
                    models.TextField(
                        default="", help_text="The likeliest labels' ids, best first, joined by commas."
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="suggestions",
                        to="annotation.item",
                    ),
                ),
                (
                    "origin",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="suggestions",
                        to="annotation.import",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Vote",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "answer",
                    models.TextField(help_text="Empty for none of these, null for a skip.", null=True),
                ),
                (
                    "ended",
                    models.CharField(
                        choices=[
                            ("corrected", "Corrected"),
                            ("undone", "Undone"),
                            ("round", "New round"),
                            ("undo", "Undo"),
                        ],
                        help_text="Null while the vote is live.",
                        max_length=10,
                        null=True,
                    ),
                ),
                ("convention_version", models.PositiveIntegerField()),
                ("round", models.PositiveIntegerField()),
                ("unsure", models.BooleanField(default=False)),
                ("note", models.TextField(default="")),
                (
                    "suggested",
                    models.TextField(help_text="The suggestion that was on screen, if any.", null=True),
                ),
                ("on_gold", models.BooleanField(default=False, help_text="The item was served as gold.")),
                (
                    "seconds",
                    models.FloatField(
                        help_text="Time on screen, as the client or the file reports it.", null=True
                    ),
                ),
                (
                    "key",
                    models.CharField(help_text="The client's name for this vote.", max_length=64, null=True),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "item",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="votes",
                        to="annotation.item",
                    ),
                ),
                (
                    "member",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="votes",
                        to="annotation.member",
                    ),
                ),
                (
                    "origin",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="votes",
                        to="annotation.import",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SearchSlice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("segment", models.PositiveIntegerField()),
                ("bucket", models.PositiveSmallIntegerField()),
                ("bits", models.BinaryField(help_text="One for each id in the segment, compressed.")),
                (
                    "index",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="slices",
                        to="annotation.searchindex",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ErasedItem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.BigIntegerField()),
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
                "constraints": [models.UniqueConstraint(fields=("project", "key"), name="erased_once")],
            },
        ),
        migrations.CreateModel(
            name="Guest",
            fields=[
                (
                    "member",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="guest",
                        serialize=False,
                        to="annotation.member",
                    ),
                ),
                (
                    "participant",
                    models.CharField(default="", help_text="Their id on the crowd platform.", max_length=100),
                ),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("done", "Done"),
                            ("no_work", "No work left"),
                            ("opted_out", "Opted out"),
                            ("screened_out", "Screened out"),
                            ("paused", "Paused"),
                        ],
                        default="",
                        help_text="The exit last shown.",
                        max_length=12,
                    ),
                ),
                ("left_at", models.DateTimeField(null=True)),
                (
                    "link",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="guests",
                        to="annotation.guestlink",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Scorecard",
            fields=[
                (
                    "member",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="scorecard",
                        serialize=False,
                        to="annotation.member",
                    ),
                ),
                ("votes", models.PositiveIntegerField()),
                ("skips", models.PositiveIntegerField()),
                ("seconds", models.FloatField(help_text="The median time per vote.", null=True)),
                ("agreement", models.FloatField(null=True)),
                ("gold_accuracy", models.FloatField(null=True)),
                ("gold_votes", models.PositiveIntegerField()),
                (
                    "reliability",
                    models.FloatField(help_text="The estimated share of their votes that are right."),
                ),
                ("flag", models.CharField(help_text="random, constant, contrary or empty.", max_length=10)),
                ("evidence", models.TextField()),
                ("detail", models.JSONField()),
                ("pairs", models.BinaryField(help_text="Rows of annotation.domain.scorecards.PAIR.")),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.project"
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="member",
            constraint=models.UniqueConstraint(fields=("project", "user"), name="one_membership"),
        ),
        migrations.AddConstraint(
            model_name="member",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="member_name_in_project"),
        ),
        migrations.AddConstraint(
            model_name="examquestion",
            constraint=models.UniqueConstraint(fields=("member", "item"), name="one_question_per_item"),
        ),
        migrations.AddConstraint(
            model_name="convention",
            constraint=models.UniqueConstraint(
                fields=("project", "version"), name="one_convention_per_version"
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["project", "id"], name="item_listing"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["project", "fingerprint"], name="item_duplicates"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("group__isnull", False)), fields=["project", "group"], name="item_groups"
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("slots__gt", 0)), fields=["project", "rank", "origin"], name="item_queue"
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("gold_rank__isnull", False)),
                fields=["project", "gold_rank"],
                name="item_gold_queue",
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("gold_answer__isnull", False)), fields=["project", "id"], name="item_gold"
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("skip_count__gt", 0)), fields=["project", "id"], name="item_skipped"
            ),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(fields=("project", "key"), name="item_key_in_project"),
        ),
        migrations.AddConstraint(
            model_name="import",
            constraint=models.UniqueConstraint(
                condition=models.Q(("turn__isnull", False)), fields=("project",), name="one_writing_import"
            ),
        ),
        migrations.AddIndex(
            model_name="lease",
            index=models.Index(fields=["member", "state"], name="lease_holdings"),
        ),
        migrations.AddConstraint(
            model_name="lease",
            constraint=models.UniqueConstraint(fields=("item", "member"), name="one_lease"),
        ),
        migrations.AddConstraint(
            model_name="round",
            constraint=models.UniqueConstraint(fields=("project", "number"), name="one_round_per_number"),
        ),
        migrations.AddIndex(
            model_name="suggestion",
            index=models.Index(fields=["project", "source"], name="suggestion_sources"),
        ),
        migrations.AddConstraint(
            model_name="suggestion",
            constraint=models.UniqueConstraint(fields=("item", "source"), name="one_suggestion_per_source"),
        ),
        migrations.AddIndex(
            model_name="vote",
            index=models.Index(fields=["item"], name="vote_history"),
        ),
        migrations.AddIndex(
            model_name="vote",
            index=models.Index(fields=["project", "id"], name="vote_order"),
        ),
        migrations.AddIndex(
            model_name="vote",
            index=models.Index(fields=["member", "id"], name="vote_by_member"),
        ),
        migrations.AddIndex(
            model_name="vote",
            index=models.Index(
                condition=models.Q(("on_gold", True)), fields=["member", "id"], name="vote_on_gold"
            ),
        ),
        migrations.AddIndex(
            model_name="vote",
            index=models.Index(
                condition=models.Q(("unsure", True)), fields=["project", "id"], name="vote_unsure"
            ),
        ),
        migrations.AddIndex(
            model_name="vote",
            index=models.Index(
                condition=models.Q(("origin__isnull", False)), fields=["origin"], name="vote_origin"
            ),
        ),
        migrations.AddConstraint(
            model_name="vote",
            constraint=models.UniqueConstraint(
                condition=models.Q(("ended", None)), fields=("item", "member"), name="one_live_vote"
            ),
        ),
        migrations.AddConstraint(
            model_name="searchslice",
            constraint=models.UniqueConstraint(
                fields=("index", "bucket", "segment"), name="one_search_slice"
            ),
        ),
    ]
