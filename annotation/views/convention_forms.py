from collections.abc import Mapping
from typing import Any

from django import forms

from annotation.domain import conventions, labels
from annotation.domain.label_changes import EXAMPLE_FIELDS, FIELDS, MAX_GUIDANCE, MAX_NOTE
from annotation.models import Label, Project
from labelwright.errors import Refused

MAX_ID = 2**62


class ConventionForm(forms.Form):
    """Only what was changed on the page is published, so two leads can edit different things at once.

    The labels' inputs are plain rows: a thousand labels' worth of Django fields would take seconds to render.
    """

    guidance = forms.CharField(
        required=False,
        max_length=MAX_GUIDANCE,
        widget=forms.Textarea({"rows": 5, "dir": "auto"}),
        help_text="What holds for every label, such as how to treat mixed or unclear texts. Markdown works.",
    )
    new_labels = forms.CharField(
        label="Add labels",
        required=False,
        widget=forms.Textarea({"rows": 2, "dir": "auto"}),
        help_text="One name per line. You can define them once they are published.",
    )
    note = forms.CharField(
        required=False,
        max_length=MAX_NOTE,
        widget=forms.TextInput({"placeholder": "Why it changed (optional)", "aria-label": "Why it changed"}),
    )
    base = forms.IntegerField(min_value=0, widget=forms.HiddenInput)

    def __init__(self, *, project: Project, **binding: Any) -> None:
        super().__init__(
            initial={"guidance": project.guidance, "base": project.convention_version}, **binding
        )
        self.is_valid()
        version = getattr(self, "cleaned_data", {}).get("base", project.convention_version)
        self.published = conventions.get(project, version)
        self.shown = [_row(place, label) for place, label in enumerate(self.published.labels, start=1)]
        self.rows = [
            row | {name: self.data.get(f"{row['id']}-{name}", row[name]) for name in (*FIELDS, "place")}
            for row in self.shown
        ]

    def changes(self) -> dict[str, Any]:
        """Arguments for `label_changes.edit`."""
        drafts = []
        for before, row in zip(self.shown, self.rows, strict=True):
            if draft := {
                name: row[name].splitlines() if name in EXAMPLE_FIELDS else row[name]
                for name in FIELDS
                if _differs(before[name], row[name])
            }:
                drafts.append({"id": row["id"], **draft})
        drafts += [{"name": name} for name in self.cleaned_data["new_labels"].splitlines() if name.strip()]
        guidance = self.cleaned_data["guidance"]
        return {
            "guidance": guidance if _differs(self.published.guidance, guidance) else None,
            "drafts": drafts,
            "order": self._order(),
            "note": self.cleaned_data["note"],
        }

    def _order(self) -> list[int]:
        """A label that was given another place lands exactly there; the others close up around it."""
        moved, order = [], []
        for before, row in zip(self.shown, self.rows, strict=True):
            place = row["place"].strip() or before["place"]
            if not (place.isdecimal() and len(place) < 6):
                raise Refused(f"The place of “{before['name']}” must be a whole number.")
            if place == before["place"]:
                order.append(row["id"])
            else:
                moved.append((int(place), row["id"]))
        for place, label_id in sorted(moved):
            order.insert(max(place - 1, 0), label_id)
        return order if moved else []


def _row(place: int, label: Mapping[str, Any]) -> dict[str, Any]:
    return {**label, "place": str(place), **{name: "\n".join(label[name]) for name in EXAMPLE_FIELDS}}


def _differs(shown: str, sent: str) -> bool:
    return shown.splitlines() != sent.strip().splitlines()


class LabelActionForm(forms.Form):
    action = forms.ChoiceField(choices=[(name, name) for name in ("merge", "activate", "retire")])
    label = forms.IntegerField(min_value=1, max_value=MAX_ID)
    into = forms.IntegerField(min_value=1, max_value=MAX_ID, required=False)


class RoundForm(forms.Form):
    def __init__(self, *, project: Project, **binding: Any) -> None:
        super().__init__(**binding)
        self.fields["version"] = forms.IntegerField(
            label="Votes cast before version",
            min_value=1,
            max_value=max(project.convention_version, 1),
        )
        self.fields["label_ids"] = forms.TypedMultipleChoiceField(
            label="For these labels",
            required=False,
            coerce=int,
            widget=forms.CheckboxSelectMultiple,
            help_text="Tick none to send back every older vote and skip.",
            choices=[
                (label.pk, label.name)
                for label in labels.of(project).all
                if label.status != Label.Status.MERGED
            ],
        )
