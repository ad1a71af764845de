"""What the calls about runs take and give."""

from typing import Any

from rest_framework import serializers

from labelwright.models import Job
from training.learn.settings import MODELS


class Recipe(serializers.Serializer):
    """Whatever is left out stays as the project has it saved."""

    model = serializers.ChoiceField(list(MODELS), required=False)
    search = serializers.BooleanField(required=False, help_text="Search for the best regularisation.")
    folds = serializers.IntegerField(required=False)
    seed = serializers.IntegerField(required=False)
    use_text = serializers.BooleanField(required=False)
    features = serializers.ListField(child=serializers.CharField(), required=False, help_text="Columns.")
    strip_markup = serializers.BooleanField(required=False)
    strip_urls = serializers.BooleanField(required=False)
    strip_stop_words = serializers.BooleanField(required=False)
    masked = serializers.ListField(child=serializers.CharField(), required=False, help_text="Words to hide.")

    def validate(self, settings: dict[str, Any]) -> dict[str, Any]:
        # A misspelt setting would otherwise train something else than was meant.
        if unknown := set(self.initial_data) - set(self.fields):
            raise serializers.ValidationError(f"There is no setting {', '.join(sorted(unknown))[:200]}.")
        return settings


class TrainingSettings(Recipe):
    goal = serializers.FloatField(min_value=0, max_value=1, help_text="The macro-F1 to reach.")
    label_floor = serializers.FloatField(min_value=0, max_value=1, help_text="The least F1 of any label.")


class NewRun(Recipe):
    split_column = serializers.CharField(required=False, help_text="Experiment: rows marked test are tested.")
    test_share = serializers.FloatField(required=False, help_text="Experiment: draw a new split.")


class Candidates(serializers.Serializer):
    search = serializers.BooleanField(default=False)


class Paged(serializers.Serializer):
    page = serializers.IntegerField(default=1, min_value=1, max_value=10**6, help_text="A hundred to a page.")


class ScoredItemsQuery(Paged):
    true = serializers.IntegerField(
        required=False, min_value=0, max_value=2**63 - 1, help_text="A label's id."
    )
    predicted = serializers.IntegerField(required=False, min_value=0, max_value=2**63 - 1)
    wrong = serializers.BooleanField(default=False)


class RunJob(serializers.Serializer):
    job = serializers.IntegerField(help_text="Follow it at jobs/ID/.")


class JobOutcome(RunJob):
    state = serializers.CharField(help_text=", ".join(Job.State.values))
    error = serializers.CharField()


class DataCheck(JobOutcome):
    warnings = serializers.ListField(child=serializers.DictField(), allow_null=True)


class RunOutline(JobOutcome):
    run = serializers.IntegerField()
    progress = serializers.FloatField()
    created_at = serializers.DateTimeField()
    finished_at = serializers.DateTimeField(allow_null=True)
    experiment = serializers.DictField(allow_null=True, help_text="Its own split. It cannot be deployed.")
    settings = Recipe()
    summary = serializers.DictField(allow_null=True)


class RunList(serializers.Serializer):
    count = serializers.IntegerField()
    runs = RunOutline(many=True)


class RunResults(RunOutline):
    model = serializers.CharField(required=False)
    verdict = serializers.DictField(required=False)
    holdout = serializers.DictField(required=False, help_text="size, accuracy and the macro averages.")
    cv = serializers.DictField(required=False, help_text="macro_f1, per fold.")
    warnings = serializers.ListField(child=serializers.DictField(), required=False)
    label_names = serializers.DictField(required=False, help_text="By id.")
    learning_curve = serializers.DictField(required=False, allow_null=True)
    candidates = serializers.ListField(child=serializers.DictField(), required=False, allow_null=True)
    report = serializers.DictField(required=False, help_text="Every figure of the dashboard, with intervals.")


class RunComparison(serializers.Serializer):
    shared = serializers.IntegerField()
    old = serializers.DictField()
    new = serializers.DictField()
    difference = serializers.DictField()
    outcome = serializers.CharField(help_text="better, worse, same or unknown")
    sentence = serializers.CharField()
    fixed = serializers.ListField(child=serializers.IntegerField())
    broken = serializers.ListField(child=serializers.IntegerField())


class ScoredItem(serializers.Serializer):
    item = serializers.IntegerField()
    truth = serializers.ListField(child=serializers.IntegerField())
    predicted = serializers.ListField(child=serializers.IntegerField())
    confidence = serializers.FloatField()


class ScoredItems(serializers.Serializer):
    count = serializers.IntegerField()
    items = ScoredItem(many=True)


class ToExplain(serializers.Serializer):
    text = serializers.CharField(default="", allow_blank=True, trim_whitespace=False)
    columns = serializers.DictField(child=serializers.CharField(allow_blank=True), default=dict)
    label_id = serializers.IntegerField(default=None, help_text="By default, the likeliest label.")


class RunExplanation(serializers.Serializer):
    label: Any = serializers.IntegerField()
    probability = serializers.FloatField()
    score = serializers.FloatField(help_text="The sum of the bias, the embedding, the words and the columns.")
    bias = serializers.FloatField()
    embedding = serializers.FloatField()
    words = serializers.ListField(child=serializers.DictField())
    columns = serializers.ListField(child=serializers.DictField())


class PublicLink(serializers.Serializer):
    url = serializers.URLField()
