"""The page where anyone with its link tries the deployed run and corrects it."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from accounts.addresses import client_address
from annotation.domain import labels
from annotation.models import Project
from labelwright.errors import Limited
from labelwright.forms import refusals_on
from training.domain import feedback, predicting, quotas, serving
from training.views.predict import shown
from training.views.try_form import TryForm


class CorrectionForm(forms.Form):
    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data)
        choices = [(label.pk, label.name) for label in labels.of(project).active]
        self.fields["right"] = (
            forms.MultipleChoiceField(choices=choices, widget=forms.CheckboxSelectMultiple, required=False)
            if project.is_multilabel
            else forms.ChoiceField(choices=choices, widget=forms.RadioSelect)
        )
        self.fields["right"].label = "What is the right answer?"


@never_cache
def try_it(request: HttpRequest, token: str) -> HttpResponse:
    project = serving.public_project(token)
    predictor, address = predicting.live(project), client_address(request)
    form = TryForm(predictor.model, request.POST if request.method == "POST" else None)
    context: dict[str, Any] = {"project": project, "form": form}
    limited: Limited | None = None
    if form.is_valid():
        text, row = form.typed()
        with refusals_on(form):
            try:
                if "correct" in request.POST:
                    context |= _correct(request, project, text, row, address)
                else:
                    quotas.charge_visitors_try(project=project, address=address)
                    context["result"] = shown(predictor, predicting.answer(predictor, [text], [row]))
                    context["correction"] = CorrectionForm(project)
            except Limited as error:
                limited = error
    response = render(request, "serving/public.html", context | {"limited": limited})
    response["X-Robots-Tag"] = "noindex"
    if limited:
        response.status_code, response["Retry-After"] = limited.status, limited.retry_after
    return response


def _correct(request: HttpRequest, project: Project, text: str, row: Any, address: str) -> dict[str, Any]:
    correction = CorrectionForm(project, request.POST)
    if not correction.is_valid():
        return {"correction": correction}
    right = correction.cleaned_data["right"]
    chosen = map(labels.of(project).with_id, map(int, right if project.is_multilabel else [right]))
    answer, name = labels.answer_of(project, chosen), feedback.visitor(project, address)
    quotas.charge_visitors_feedback(project=project, address=address)
    feedback.receive(
        project=project,
        sender=name,
        is_visitor=True,
        text=text,
        row=row,
        answer=answer,
        via=feedback.PUBLIC_PAGE,
    )
    return {"thanks": True}
