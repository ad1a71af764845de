"""The deployment's thresholds, and who may call it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotation.domain import labels
from annotation.models import Member, Role
from annotation.views.base import go, page, project_page
from labelwright import links
from labelwright.errors import Forbidden
from labelwright.forms import PercentField, refusals_on
from training.domain import application_keys, run_files, serving, thresholds
from training.models.serving import Serving


class AbstainForm(forms.Form):
    min_confidence = PercentField(label="Least confidence, in %", min_value=0, max_value=100)


class AimForm(forms.Form):
    def __init__(self, known: labels.LabelSet, data: Any) -> None:
        super().__init__(data)
        self.fields["label"] = forms.TypedChoiceField(
            choices=[(label.pk, label.name) for label in known.active], coerce=lambda pk: known.by_id[int(pk)]
        )
        self.fields["measure"] = forms.ChoiceField(
            choices=[(name, name.capitalize()) for name in thresholds.MEASURES]
        )
        self.fields["target"] = PercentField(label="At least, in %", min_value=1, max_value=100, initial=0.95)


class KeyForm(forms.Form):
    name = forms.CharField(label="Which application is it for?", max_length=100)


@project_page(Role.LEAD)
def threshold_page(request: HttpRequest, member: Member) -> HttpResponse:
    project, state = member.project, serving.of(member.project)
    abstain = AbstainForm(_sent(request, member, "abstain"), initial={"min_confidence": state.min_confidence})
    aim = AimForm(labels.of(project), _sent(request, member, "aim"))
    for form, change in ((abstain, thresholds.set_min_confidence), (aim, thresholds.aim)):
        if form.is_valid():
            with refusals_on(form):
                change(project=project, actor=member, **form.cleaned_data)
                messages.success(request, "Saved. It applies from the next prediction.")
                return go(member, "deployment-thresholds")
    return page(
        request,
        member,
        "serving/thresholds.html",
        current=state.deployment,
        min_confidence=state.min_confidence,
        automation=run_files.report(state.deployment.run)["automation"] if state.deployment else [],
        thresholds=thresholds.listed(state),
        abstain=abstain,
        aim=aim,
    )


@project_page(Role.ADMIN)
@require_POST
def clear_threshold(request: HttpRequest, member: Member, label_id: int) -> HttpResponse:
    thresholds.clear(project=member.project, actor=member, label=labels.of(member.project).with_id(label_id))
    return go(member, "deployment-thresholds")


@never_cache
@project_page(Role.LEAD)
def access(request: HttpRequest, member: Member) -> HttpResponse:
    project, form, secret = member.project, KeyForm(_sent(request, member, "key")), None
    if form.is_valid():
        secret, form = application_keys.create(actor=member, **form.cleaned_data)[1], KeyForm()
    return page(
        request,
        member,
        "serving/access.html",
        form=form,
        secret=secret,
        keys=application_keys.of(project),
        api_url=links.absolute(reverse("api-project", args=[project.slug]), request),
        public_link=public_link(serving.of(project), request),
    )


@project_page(Role.ADMIN)
@require_POST
def revoke_key(request: HttpRequest, member: Member, key_id: int) -> HttpResponse:
    key = get_object_or_404(application_keys.of(member.project), pk=key_id)
    application_keys.revoke(key=key, actor=member)
    messages.success(request, f"The key of {key.name} no longer works.")
    return go(member, "deployment-access")


@project_page(Role.ADMIN)
@require_POST
def set_public(request: HttpRequest, member: Member) -> HttpResponse:
    serving.set_public(project=member.project, actor=member, public="open" in request.POST)
    return go(member, "deployment-access")


def public_link(state: Serving, request: HttpRequest) -> str | None:
    return links.absolute(reverse("try", args=[state.public_token]), request) if state.public_token else None


def _sent(request: HttpRequest, member: Member, button: str) -> Any:
    """The data of the form whose button was pressed. Leads read these pages, and admins change them."""
    if request.method == "POST" and not member.is_admin:
        raise Forbidden("Only an admin can change the deployment.")
    return request.POST if button in request.POST else None
