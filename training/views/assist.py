"""Where a lead chooses how models help with labelling."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse

from annotation.models import Member, Role
from annotation.views.base import go, page, project_page
from labelwright.forms import posted, refusals_on
from training.domain import assistance, guiding, retraining


class AssistForm(forms.Form):
    active_learning = forms.BooleanField(required=False, label="Serve the most useful items first")
    find_errors = forms.BooleanField(required=False, label="Look for label errors after each run")
    retrain_every = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=10**9,
        label="New final labels between runs",
        help_text="Leave it empty to train by hand only.",
    )
    auto_deploy = forms.BooleanField(required=False, label="Deploy each such run that passes the gate")

    def __init__(self, *, member: Member, **binding: Any) -> None:
        super().__init__(**binding)
        choices = [("", "Show none"), *((name, name) for name in assistance.sources(member.project))]
        self.fields["suggestions"] = forms.ChoiceField(
            choices=choices, required=False, label="Suggestions by"
        )
        for name in assistance.ADMIN_SETTINGS:
            self.fields[name].disabled = not member.is_admin


@project_page(Role.LEAD)
def assist(request: HttpRequest, member: Member) -> HttpResponse:
    project, state = member.project, assistance.of(member.project)
    initial = vars(state) | {"suggestions": project.suggestion_source}
    form = AssistForm(member=member, initial=initial, **posted(request))
    if form.is_valid():
        with refusals_on(form):
            assistance.update(project=project, actor=member, **form.cleaned_data)
            messages.success(request, "Saved.")
            return go(member, "assist")
    labelled = retraining.labelled(project)
    return page(
        request,
        member,
        "serving/assist.html",
        form=form,
        state=state,
        own_suggestions=project.suggestion_source == guiding.SOURCE,
        followed=assistance.followed(project),
        to_next_update=max(0, assistance.next_update_at(state) - labelled),
        to_next_run=max(0, state.retrained_at_labels + (state.retrain_every or 0) - labelled),
    )
