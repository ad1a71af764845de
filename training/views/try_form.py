from typing import Any

from django import forms

from training.learn.model import Model

MAX_TYPED = 10_000


class TryForm(forms.Form):
    """A field for all that the model reads."""

    text = forms.CharField(max_length=MAX_TYPED, widget=forms.Textarea({"rows": 4, "dir": "auto"}))

    def __init__(self, model: Model, data: Any) -> None:
        super().__init__(data)
        self.columns = {f"column{index}": name for index, name in enumerate(model.column_names)}
        for field, name in self.columns.items():
            self.fields[field] = forms.CharField(label=name, required=False, max_length=200)
        if not model.uses_text:
            del self.fields["text"]

    def typed(self) -> tuple[str, dict[str, str]]:
        row = {name: self.cleaned_data[field] for field, name in self.columns.items()}
        return self.cleaned_data.get("text", "").replace("\r\n", "\n"), row
