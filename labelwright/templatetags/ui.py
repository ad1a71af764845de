"""Tags and filters available in every template."""

from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, Any

from django import template
from django.contrib.humanize.templatetags.humanize import naturaltime
from django.forms import BaseForm
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from labelwright.charts import LineChart
from labelwright.models import Job, Worker

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

register = template.Library()

MISSING = "–"


@register.filter
def percent(value: float | None, digits: int = 0) -> str:
    return f"{value:.{digits}%}" if isinstance(value, int | float) else MISSING


@register.filter
def score(value: float | None, digits: int = 2) -> str:
    return f"{value:z.{digits}f}".replace("-", "−") if isinstance(value, int | float) else MISSING


@register.filter
def heat(value: float | None) -> str:
    """The class that shades a cell for a value from 0 to 1."""
    return f"heat-{round(min(max(value, 0), 1) * 8)}" if isinstance(value, int | float) else ""


@register.filter
def ago(moment: datetime | None) -> str:
    if not moment:
        return MISSING
    rough = str(naturaltime(moment)).split(",")[0].removesuffix(" ago").removesuffix(" from now")
    future = moment > datetime.now(moment.tzinfo)
    words = "just now" if "second" in rough or rough == "now" else f"in {rough}" if future else f"{rough} ago"
    return format_html(
        '<time datetime="{0}" title="{0}">{1}</time>', moment.isoformat(timespec="seconds"), words
    )


@register.filter
def markdown(text: str) -> SafeString:
    import nh3

    return mark_safe(nh3.clean(_markdown().render(text)))


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Images would let an author see who reads the page, and when.
    return MarkdownIt("js-default", {"breaks": True}).disable("image")


@register.filter
def like_ours(form: BaseForm) -> BaseForm:
    """allauth's form with its labels in sentence case, and no placeholders that repeat them."""
    for field in form:
        field.label = str(field.label).capitalize()
        field.field.widget.attrs.pop("placeholder", None)
    return form


@register.simple_tag
def bar(value: float | None, tone: str = "") -> SafeString:
    """A thin bar for a value from 0 to 1, beside the figure that it pictures."""
    return format_html(
        '<progress class="bar {}" value="{}" aria-hidden="true"></progress>', tone, f"{value or 0:.4f}"
    )


@register.inclusion_tag("parts/line_chart.html")
def line_chart(chart: LineChart) -> dict[str, Any]:
    return chart.layout()


@register.inclusion_tag("parts/job.html", takes_context=True)
def job_progress(context: template.Context, job: Job) -> dict[str, Any]:
    """Live progress; the page reloads when the job ends."""
    unattended = job.state == Job.State.QUEUED and not Worker.objects.alive().filter(queue=job.queue).exists()
    return {"job": job, "unattended": unattended, "project": context["project"]}


@register.simple_tag(takes_context=True)
def nav_link(context: template.Context, url: str, title: str, *also: str) -> str:
    """A link that is marked as current on its own page and on pages whose URL names start as in `also`."""
    if not url:
        return ""
    request = context["request"]
    name = request.resolver_match.url_name if request.resolver_match else ""
    current = request.path == url or (name or "").startswith(also)
    return format_html(
        '<a href="{}"{}>{}</a>', url, mark_safe(' aria-current="page"' if current else ""), title
    )
