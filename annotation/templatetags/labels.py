"""Labels as coloured chips, available in every template."""

from typing import Any

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from annotation.domain import labels
from annotation.models import Label

register = template.Library()


@register.simple_tag
def chip(label: Label) -> SafeString:
    return format_html('<span class="chip colour-{}" dir="auto">{}</span>', label.colour, label.name)


@register.simple_tag(takes_context=True)
def answer_chips(context: Any, answer: str | None, missing: str = "No label") -> SafeString:
    if not answer:
        return format_html('<span class="muted">{}</span>', missing if answer is None else "None of these")
    return format_html_join(" ", "{}", ([chip(label)] for label in labels.of(context["project"]).of(answer)))
