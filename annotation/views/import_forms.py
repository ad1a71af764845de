from typing import Any

from django import forms
from django.core.files.base import ContentFile

from annotation.domain.importing.preview import Preview
from annotation.formats.mapping import MANY_COLUMNS, ONE_COLUMN
from annotation.models import Import, Project

ROLES = {
    "text": "Text",
    "label": "Label",
    "id": "Id",
    "annotator": "Annotator",
    "vote_columns": "One person's votes",
    "label_columns": "One label, as 0 or 1",
    "group": "Group",
    "time": "Time",
    "split": "Train or test",
    "": "Keep with the item",
    "ignore": "Leave out",
}
FIXED = "fixed"  # a role that only the file's format can give
LIVE = {"data-submit-on-change": True}
_YES_NO = {"yes": True, "no": False}


class SourceForm(forms.Form):
    file = forms.FileField(
        required=False,
        help_text="CSV, TSV, Excel, JSON, JSONL, Parquet or plain text, zipped or not. Exports of Label Studio and "
        "doccano, fastText files, and results from Mechanical Turk and Toloka are recognised.",
    )
    pasted = forms.CharField(
        label="Or paste",
        required=False,
        strip=False,
        widget=forms.Textarea(
            {"rows": 3, "placeholder": "One text per line, or cells copied from a spreadsheet"}
        ),
    )
    other = forms.TypedChoiceField(label="Or copy the items of another project", required=False, coerce=int)

    def __init__(self, *, others: list[Project], **arguments: Any) -> None:
        super().__init__(**arguments)
        self.others = {project.pk: project for project in others}
        if others:
            self.fields["other"].choices = [("", "None"), *((each.pk, each.name) for each in others)]  # type: ignore[attr-defined]
        else:
            del self.fields["other"]

    def clean(self) -> None:
        data = self.cleaned_data
        given = [data.get("file"), data.get("pasted", "").strip(), data.get("other")]
        if not self.errors and sum(map(bool, given)) != 1:
            raise forms.ValidationError("Choose a file or paste some text, and only one of them.")

    def source(self) -> dict[str, Any]:
        data = self.cleaned_data
        if data["file"]:
            return {"name": data["file"].name, "file": data["file"]}
        if project := self.others.get(data.get("other", 0)):
            return {"name": f"Items of {project.name}", "copied_from": project}
        # Browsers send every line end as CRLF.
        file = ContentFile(data["pasted"].replace("\r\n", "\n").encode())
        return {"name": "Pasted text", "file": file, "reading": {"encoding": "utf-8"}}


def _choice(label: str, choices: dict[str, str], **options: Any) -> forms.ChoiceField:
    return forms.ChoiceField(
        label=label, choices=choices, required=False, widget=forms.Select(LIVE), **options
    )


def _tick(label: str, help_text: str, *, live: bool = False) -> forms.BooleanField:
    widget = forms.CheckboxInput(LIVE if live else None)
    return forms.BooleanField(label=label, help_text=help_text, required=False, widget=widget)


class PreviewForm(forms.Form):
    labels_are = _choice("The labels are", dict(Import.LabelsAre.choices))
    labels_by = forms.CharField(
        label="Whose", max_length=100, required=False, help_text="A person, a model or an old system."
    )
    train_only = _tick(
        "For training only",
        "The rows are no fair sample (mined by keyword, say), so none becomes a test item.",
    )
    replace = _tick(
        "Replace changed rows",
        "A known id takes the file's text and label. Otherwise such rows are only reported.",
    )
    mask = _tick(
        "Mask e-mail addresses and phone numbers", "They are replaced before any item is stored.", live=True
    )
    many_labels = _tick("Allow many labels", "Hundreds of new labels are really meant.")

    sheet = _choice("Sheet or file", {})
    header = _choice("First row", {"": "Work it out", "yes": "Names the columns", "no": "Is data"})
    delimiter = _choice(
        "Between cells",
        {"": "Work it out", ",": "Comma", ";": "Semicolon", "tab": "Tab", "|": "Bar", "space": "Space"}
        | {"none": "Nothing: one text per line"},
    )
    encoding = forms.CharField(
        max_length=30,
        required=False,
        widget=forms.TextInput({**LIVE, "placeholder": "Work it out", "size": 12}),
    )
    separator = _choice(
        "Between labels", {"": "Work it out", "|": "Bar", ",": "Comma", ";": "Semicolon", "#": "Hash"}
    )
    decimal_mark = _choice("Decimal mark", {"": "Work it out", ".": "Point: 1,234.5", ",": "Comma: 1.234,5"})
    day_first = _choice("01/02/2024 is", {"": "Work it out", "yes": "1 February", "no": "2 January"})

    def __init__(self, *, origin: Import, preview: Preview, **arguments: Any) -> None:
        settings = ("labels_are", "labels_by", "train_only", "replace", "many_labels")
        initial = {name: getattr(origin, name) for name in settings} | origin.reading | origin.chosen
        for name in ("header", "day_first"):
            initial[name] = {True: "yes", False: "no"}.get(initial.get(name), "")
        super().__init__(initial=initial | {"sheet": preview.sheet}, **arguments)
        self.origin, self.preview, self.settings_names = origin, preview, settings
        self.fields["sheet"].choices = [(name, name) for name in preview.sheets]  # type: ignore[attr-defined]
        roles = {name: FIXED for role in ONE_COLUMN if (name := getattr(preview.mapping, role))}
        roles = dict.fromkeys(preview.mapping.ignore, "ignore") | roles
        for role in ROLES.keys() - {"", "ignore"}:
            value = getattr(preview.mapping, role)
            roles |= dict.fromkeys(value if role in MANY_COLUMNS else [value], role)
        for index, name in enumerate(preview.columns):
            role = roles.get(name, "")
            choices = {FIXED: "Part of the vote", **ROLES} if role == FIXED else ROLES
            self.fields[f"column{index}"] = _choice(name, choices, initial=role)

    def column_fields(self) -> list[forms.BoundField]:
        return [self[f"column{index}"] for index in range(len(self.preview.columns))]

    def settings(self) -> dict[str, Any]:
        """The import's fields as the form now has them."""
        data = self.cleaned_data
        reading = {name: data[name] for name in ("encoding", "delimiter") if data[name]}
        if sheet := data["sheet"] if "sheet" in self.changed_data else self.origin.reading.get("sheet"):
            reading["sheet"] = sheet
        if data["header"]:
            reading["header"] = _YES_NO[data["header"]]
        chosen: dict[str, Any] = {"mask": data["mask"]}
        chosen |= {name: data[name] for name in ("separator", "decimal_mark") if data[name]}
        if data["day_first"]:
            chosen["day_first"] = _YES_NO[data["day_first"]]
        if reading == self.origin.reading:  # Read another way, the file has other columns.
            chosen |= self._roles()
        settings = {name: data[name] for name in self.settings_names} | {"reading": reading, "chosen": chosen}
        return settings | {"labels_are": data["labels_are"] or Import.LabelsAre.FINAL}

    def _roles(self) -> dict[str, Any]:
        fields = [field for field in self.column_fields() if field.html_name in self.data]
        if not any(field.name in self.changed_data for field in fields):
            return {role: value for role, value in self.origin.chosen.items() if role in ROLES}
        roles: dict[str, Any] = {role: [] if role in MANY_COLUMNS else "" for role in ROLES if role}
        # Where two columns claim one role, the one that was just changed gets it.
        for field in sorted(fields, key=lambda field: field.name in self.changed_data):
            role = self.cleaned_data[field.name]
            if role in MANY_COLUMNS:
                roles[role] = sorted([*roles[role], field.label], key=self.preview.columns.index)
            elif role in roles:
                roles[role] = field.label
        return roles
