"""Trying a text, and predicting a file."""

from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotation.models import Member, Role
from annotation.views.base import go, page, project_page
from annotation.views.downloads import attachment
from labelwright.forms import refusals_on
from training.domain import deployments, predicting, prediction_files
from training.domain.predictors import Answers, Predictor
from training.views import run_explain
from training.views.try_form import TryForm

LABELS_SHOWN = 5


class FileForm(forms.Form):
    file = forms.FileField(
        max_length=300, help_text="Any file that can be imported: CSV, Excel, JSONL and more."
    )
    text_column = forms.CharField(
        required=False, max_length=200, help_text="Leave it empty to have it found."
    )


@never_cache
@project_page(Role.LEAD)
def predict(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    if not deployments.current(project):
        return page(request, member, "serving/predict.html")
    predictor, uploading = predicting.live(project), "upload" in request.POST
    form = TryForm(predictor.model, request.POST if request.method == "POST" and not uploading else None)
    upload = FileForm(request.POST, request.FILES) if uploading else FileForm()
    result = explanation = None
    if form.is_valid():
        with refusals_on(form):
            text, row = form.typed()
            answers = predictor.answer([text], [row])
            result = shown(predictor, answers)
            explanation = run_explain.shown(text, predictor.explain(text, row, answers.label_ids[0]), project)
    if upload.is_valid():
        with refusals_on(upload):
            file, column = upload.cleaned_data["file"], upload.cleaned_data["text_column"]
            prediction_files.start(project=project, upload=file, text_columns=[column] if column else [])
            return go(member, "predict")
    return page(
        request,
        member,
        "serving/predict.html",
        run=predictor.run,
        form=form,
        result=result,
        explanation=explanation,
        upload=upload,
        files=prediction_files.of(project)[:10],
    )


@project_page(Role.LEAD)
@require_POST
def collect_file(request: HttpRequest, member: Member, file_id: UUID) -> HttpResponseBase:
    file = get_object_or_404(prediction_files.of(member.project), pk=file_id)
    if "delete" not in request.POST:
        return attachment(prediction_files.fetch(file=file), "csv", prediction_files.stem(file))
    prediction_files.delete(file=file)
    return go(member, "predict")


def shown(predictor: Predictor, answers: Answers) -> dict[str, Any]:
    """One answer as serving/answer.html takes it."""
    chances = zip(predictor.labels.values(), answers.probabilities[0].tolist(), strict=True)
    return {
        "chosen": [predictor.labels[pk] for pk in answers.label_ids[0]],
        "likeliest": sorted(chances, key=lambda pair: -pair[1])[:LABELS_SHOWN],
        "multilabel": predictor.model.multilabel,
    }
