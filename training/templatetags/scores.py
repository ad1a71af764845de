"""Scores as they are always shown: with their interval, or with the reason why there is none."""

from typing import Any

from django import template
from django.utils.html import format_html

from labelwright.templatetags.ui import percent, score

register = template.Library()


@register.simple_tag
def measured(figure: dict[str, Any], as_percent: bool = False) -> str:
    if figure["value"] is None:
        return format_html('<span class="hint why">{}</span>', figure["why"])
    value, low, high = (
        percent(figure[key], 1) if as_percent else score(figure[key], 3) for key in ("value", "low", "high")
    )
    return format_html(
        '<span class="measured" title="95% interval, from {} items"><strong>{}</strong> <small>{} to {}</small></span>',
        f"{figure['n']:,}",
        value,
        low,
        high,
    )
