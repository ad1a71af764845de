from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse

from annotation.domain import projects
from annotation.models import Item, Member, Project, Role
from annotation.views.base import go, page, project_page
from labelwright.forms import PercentField, posted, refusals_on

SECTIONS = {
    "Project": ["name", "question", "ordered_labels", "allow_proposals", "shown_columns"],
    "Votes per item": ["overlap", "overlap_share", "adaptive_overlap"],
    "Final labels": ["consensus", "gold_share", "test_share"],
}


class SettingsForm(forms.ModelForm):
    shown_columns = forms.MultipleChoiceField(
        label="Columns that annotators see",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Anything that hints at the answer biases the votes.",
    )
    overlap_share = PercentField(
        label="For this share of the items (%)",
        min_value=0,
        max_value=100,
        help_text="Drawn at random. The other items get one vote.",
    )
    gold_share = PercentField(
        label="Gold in the queue (%)",
        min_value=0,
        max_value=50,
        help_text="A newcomer's first 45 items hold more: about a third. Zero serves no gold.",
    )
    test_share = PercentField(
        label="Test items (%)",
        min_value=5,
        max_value=50,
        help_text="Held out to score every run. An admin can set it before the first import.",
    )

    class Meta:
        model = Project
        fields = [name for names in SECTIONS.values() for name in names]
        labels = {
            "ordered_labels": "The labels are a scale, in their order",
            "allow_proposals": "Annotators may propose new labels",
            "overlap": "Ask for this many votes",
            "adaptive_overlap": "Ask for another vote while an item is in doubt",
            "consensus": "How votes become a final label",
        }
        help_texts = {
            "question": "Shown above every text.",
            "ordered_labels": "Agreement then counts a near miss as better than a far one.",
            "overlap": "Items with several votes show how well people agree.",
        }

    def __init__(self, *, member: Member, **binding: Any) -> None:
        project = Project.objects.get(pk=member.project_id)  # A copy, since validating writes to it.
        super().__init__(instance=project, **binding)
        columns: Any = self.fields["shown_columns"]
        columns.choices = [(name, name) for name in project.columns]
        if not project.columns:
            del self.fields["shown_columns"]
        self.fields["test_share"].disabled = (
            not member.is_admin or Item.objects.filter(project=project).exists()
        )

    def sections(self) -> list[tuple[str, list[forms.BoundField]]]:
        return [
            (title, [self[name] for name in names if name in self.fields])
            for title, names in SECTIONS.items()
        ]


@project_page(Role.LEAD)
def settings(request: HttpRequest, member: Member) -> HttpResponse:
    form = SettingsForm(member=member, **posted(request))
    if form.is_valid():
        changed = {*form.changed_data, "overlap_share"}
        with refusals_on(form):
            projects.update(
                project=member.project, actor=member, **{name: form.cleaned_data[name] for name in changed}
            )
            messages.success(request, "The settings are saved.")
            return go(member, "settings")
    return page(request, member, "projects/settings.html", form=form)
