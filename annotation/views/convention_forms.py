from typing import Any

from django import forms

from annotation.domain import convention_diff, conventions, labels
from annotation.domain.label_changes import EXAMPLE_FIELDS, FIELDS, MAX_GUIDANCE, MAX_NOTE
from annotation.models import Convention, Label, Project
from labelwright.errors import Refused

MAX_ID = 2**62
INPUTS = (*FIELDS, "place")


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
        self.project = project
        self.published = conventions.get(project, version)
        self.shown = _rows(self.published)
        # For each label, the inputs that were changed.
        self.edits = {
            row["id"]: {
                name: sent
                for name in INPUTS
                if _differs(row[name], sent := self.data.get(f"{row['id']}-{name}", row[name]))
            }
            for row in self.shown
        }

    @property
    def rows(self) -> list[dict[str, Any]]:
        return [row | self.edits.get(row["id"], {}) for row in self.shown]

    def changes(self) -> dict[str, Any]:
        """Arguments for `label_changes.edit`."""
        known = labels.of(self.project)
        # A label that was merged meanwhile has nothing left to edit.
        edits = {pk: edit for pk, edit in self.edits.items() if known.with_id(pk).pk == pk}
        drafts = []
        for pk, edit in edits.items():
            if draft := {
                name: text.splitlines() if name in EXAMPLE_FIELDS else text
                for name, text in edit.items()
                if name in FIELDS
            }:
                drafts.append({"id": pk, **draft})
        drafts += [{"name": name} for name in self.cleaned_data["new_labels"].splitlines() if name.strip()]
        return {
            "guidance": self._new_guidance(),
            "drafts": drafts,
            "order": [pk for pk in self._order() if pk in edits],
            "note": self.cleaned_data["note"],
            "base": self.published.version,
        }

    def catch_up(self) -> list[convention_diff.Change]:
        """Put the edits on top of the latest version, and return what others did meanwhile."""
        latest = conventions.get(self.project, self.project.convention_version)
        guidance = self._new_guidance()
        self.data = {
            **dict(self.data.items()),
            "base": latest.version,
            "guidance": latest.guidance if guidance is None else guidance,
        }
        self.shown = _rows(latest)
        return convention_diff.between(self.project, self.published.version, latest.version)

    def _new_guidance(self) -> str | None:
        guidance = self.cleaned_data["guidance"]
        return guidance if _differs(self.published.guidance, guidance) else None

    def _order(self) -> list[int]:
        """A label that was given another place lands exactly there; the others close up around it."""
        moved, order = [], []
        for row in self.shown:
            place = self.edits[row["id"]].get("place", "").strip()
            if not place:
                order.append(row["id"])
            elif place.isdecimal() and len(place) < 6:
                moved.append((int(place), row["id"]))
            else:
                raise Refused(f"The place of “{row['name']}” must be a whole number.")
        for number, label_id in sorted(moved):
            order.insert(max(number - 1, 0), label_id)
        return order if moved else []


def _rows(version: Convention) -> list[dict[str, Any]]:
    return [
        {**label, "place": str(place), **{name: "\n".join(label[name]) for name in EXAMPLE_FIELDS}}
        for place, label in enumerate(version.labels, start=1)
    ]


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
