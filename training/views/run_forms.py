from typing import Any

from django import forms

from annotation.models import Project
from labelwright.errors import Refused
from labelwright.forms import PercentField
from training.domain import plans
from training.learn.settings import MAX_FOLDS, MODELS

MAX_ID = 2**31 - 1


def checked(form_class: type[forms.Form], data: Any) -> dict[str, Any]:
    """For input that comes from a link or a button, where there is no form to show errors on."""
    form = form_class(data)
    if not form.is_valid():
        raise Refused(" ".join(f"{name}: {problems[0]}" for name, problems in form.errors.items()))
    return form.cleaned_data


def _switch(label: str, help_text: str = "") -> forms.BooleanField:
    return forms.BooleanField(label=label, help_text=help_text, required=False)


def _f1(label: str, help_text: str) -> forms.FloatField:
    return forms.FloatField(label=label, help_text=help_text, min_value=0, max_value=1)


def _number(*, required: bool = False, high: int = MAX_ID) -> forms.IntegerField:
    return forms.IntegerField(required=required, min_value=0, max_value=high)


class PlanForm(forms.Form):
    model = forms.ChoiceField(
        choices=list(MODELS.items()),
        help_text="Keywords alone train and predict fastest; embeddings add meaning.",
    )
    search = _switch("Search for the best regularisation", "Slower. It is chosen by cross-validation.")
    folds = forms.IntegerField(label="Folds (K)", min_value=2, max_value=MAX_FOLDS)
    seed = forms.IntegerField(min_value=0, max_value=MAX_ID, help_text="The same seed gives the same run.")
    use_text = _switch("Learn from the text")
    features = forms.MultipleChoiceField(
        label="Columns to learn from",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Numbers or categories. Choose only what is known at the time of predicting.",
    )
    strip_markup = _switch("Strip markup")
    strip_urls = _switch("Strip URLs")
    strip_stop_words = _switch("Strip stop words")
    masked = forms.CharField(
        label="Masked words",
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="One word or phrase per line. Clicking a keyword on a dashboard adds it here.",
    )
    goal = _f1("F1 goal", "The hold-out macro-F1 that a run needs to be deployed.")
    label_floor = _f1("Label floor", "The least F1 that any one label may have.")
    split_column = forms.ChoiceField(
        label="Split by a column", required=False, help_text="Rows that say “test” in it are the test items."
    )
    test_share = PercentField(label="Or draw a new split, with this % as test items", required=False)

    SECTIONS = {
        "Model and goals": ("model", "search", "folds", "seed", "goal", "label_floor"),
        "Features and noise": (
            "use_text",
            "features",
            "strip_markup",
            "strip_urls",
            "strip_stop_words",
            "masked",
        ),
    }
    EXPERIMENT = ("split_column", "test_share")

    def __init__(self, *, project: Project, **binding: Any) -> None:
        plan = plans.of(project)
        saved = plans.saved_settings(plan)
        initial = saved | {"masked": "\n".join(saved["masked"]), "label_floor": plan.label_floor}
        super().__init__(initial=initial, **binding)
        columns = [(name, name) for name in project.columns]
        self.fields["features"].choices = columns  # type: ignore[attr-defined]
        self.fields["split_column"].choices = [("", "No: use the items' own sides"), *columns]  # type: ignore[attr-defined]
        if not columns:
            for name in ("use_text", "features", "split_column"):
                del self.fields[name]

    def clean_masked(self) -> list[str]:
        return self.cleaned_data["masked"].splitlines()

    def sections(self) -> list[tuple[str, list[forms.BoundField]]]:
        return [(title, self._bound(names)) for title, names in self.SECTIONS.items()]

    def experiment(self) -> list[forms.BoundField]:
        return self._bound(self.EXPERIMENT)

    def _bound(self, names: tuple[str, ...]) -> list[forms.BoundField]:
        return [self[name] for name in names if name in self.fields]


class ScoredItemsForm(forms.Form):
    true = _number(high=2**63 - 1)
    predicted = _number(high=2**63 - 1)
    wrong = forms.BooleanField(required=False)
    band = _number(high=9)
    threshold = forms.FloatField(required=False, min_value=0, max_value=1)
    against = _number()


class PrecisionForm(forms.Form):
    precision = PercentField(required=False, min_value=1, max_value=100)


class TwoRunsForm(forms.Form):
    old = _number(required=True)
    new = _number(required=True)


class MaskForm(forms.Form):
    word = forms.CharField(max_length=plans.MAX_MASKED_LENGTH)
    weight = forms.FloatField(required=False)
    unmask = forms.BooleanField(required=False)


class ItemForm(forms.Form):
    item = _number(high=2**63 - 1)
