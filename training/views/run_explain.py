"""Why a run's model answers as it does, for any text."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from annotation.domain import labels
from annotation.models import Item, Member, Project, Role
from annotation.views.base import page, project_page
from labelwright.forms import posted, refusals_on
from training.domain import predictors, run_results, runs
from training.models.runs import Run
from training.views.run_forms import ItemForm, checked
from training.views.try_form import MAX_TYPED, TryForm

WORDS_LISTED = 10


class ExplainForm(TryForm):
    def __init__(self, run: Run, data: Any) -> None:
        model, known = predictors.model_of(run), run_results.labels_of(run)
        super().__init__(model, data)
        choices = [("", "The likeliest"), *((label, known[label].name) for label in model.label_ids)]
        self.fields["label"] = forms.TypedChoiceField(
            choices=choices, coerce=int, empty_value=None, required=False
        )

    def data_of(self, item: Item) -> dict[str, Any]:
        cells = {field: (item.data or {}).get(name) for field, name in self.columns.items()}
        return {"text": item.text[:MAX_TYPED], **cells}


@project_page(Role.LEAD)
def explain(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    run = runs.find_finished(member.project, number)
    form, explanation = ExplainForm(run, posted(request).get("data")), None
    if item_id := checked(ItemForm, request.GET)["item"]:
        item = get_object_or_404(Item.objects.visible(member.project), pk=item_id)
        form = ExplainForm(run, form.data_of(item))
    if form.is_valid():
        text, columns = form.typed()
        with refusals_on(form):
            explained = run_results.explain(
                run, text=text, columns=columns, label_id=form.cleaned_data["label"]
            )
            explanation = shown(text, explained, member.project)
    return page(request, member, "runs/explain.html", run=run, form=form, explanation=explanation)


def shown(text: str, explained: dict[str, Any], project: Project) -> dict[str, Any]:
    """A model's explanation as runs/explanation.html takes it. The parts add up to the score."""
    words = sorted(explained["words"], key=lambda word: -abs(word["contribution"]))
    strongest = abs(words[0]["contribution"]) if words else 0
    pieces, position = [], 0
    for word in explained["words"]:
        if word["contribution"]:
            marked = {
                "text": text[word["start"] : word["end"]],
                "shade": abs(word["contribution"]) / strongest,
            }
            pieces += [{"text": text[position : word["start"]]}, word | marked]
            position = word["end"]
    parts = [(f"“{word['word']}”", word["contribution"]) for word in words[:WORDS_LISTED]]
    if rest := words[WORDS_LISTED:]:
        parts.append(("The other words", sum(word["contribution"] for word in rest)))
    parts += [(f"Column {each['column']}", each["contribution"]) for each in explained["columns"]]
    if explained["embedding"]:
        parts.append(("The meaning of the whole text (embedding)", explained["embedding"]))
    parts.append(("The label's starting point (bias)", explained["bias"]))
    largest = max(abs(value) for _, value in parts) or 1
    return explained | {
        "label": labels.of(project).by_id[explained["label"]],
        "pieces": [*pieces, {"text": text[position:]}] if text else [],
        "parts": [(name, value, abs(value) / largest) for name, value in parts],
    }
