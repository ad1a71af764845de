from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest

from labelwright.errors import Refused


class Renderer(TemplatesSetting):
    form_template_name = "parts/form.html"
    field_template_name = "parts/field.html"


def posted(request: HttpRequest) -> dict[str, Any]:
    """Arguments that bind a form on POST and leave it blank otherwise."""
    return {"data": request.POST, "files": request.FILES} if request.method == "POST" else {}


@contextmanager
def refusals_on(form: forms.BaseForm, field: str | None = None) -> Iterator[None]:
    """Show a refusal on the form, so that what was typed is not lost."""
    try:
        yield
    except Refused as error:
        if error.status not in (400, 409, 429):
            raise
        form.add_error(field, str(error))


class PercentField(forms.FloatField):
    """People type a percentage; the value is a share from 0 to 1."""

    def prepare_value(self, value: Any) -> Any:
        return f"{value * 100:.3g}" if isinstance(value, int | float) else value

    def has_changed(self, initial: Any, data: Any) -> bool:
        return not self.disabled and self.prepare_value(initial) != data

    def clean(self, value: Any) -> Any:
        percentage = super().clean(self.prepare_value(value))
        return None if percentage is None else percentage / 100
