"""A run on one page: as a file to keep, or at a public link."""

from pathlib import Path

from django.contrib.staticfiles import finders
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from annotation.models import Member, Role
from annotation.views.base import project_page
from labelwright import links
from training.domain import runs
from training.models.runs import Run
from training.views.run_dashboard import Dashboard

STYLESHEETS = [f"css/{name}.css" for name in ("theme", "layout", "parts", "runs")]


def html(run: Run, *, public: bool = False) -> str:
    """A file needs nothing from the site. A public page leaves out whatever comes from the items' texts."""
    board = Dashboard(run, linked=False)
    context = {"run": run, "project": run.project, "board": board, "report": board.report, "public": public}
    if public:
        return render_to_string("runs/report.html", context | {"stylesheets": STYLESHEETS})
    styles = "\n".join(Path(str(finders.find(name))).read_text("utf-8") for name in STYLESHEETS)
    return render_to_string("runs/report.html", context | {"styles": styles})


def attachment(run: Run) -> HttpResponse:
    disposition = content_disposition_header(True, f"{run.project.slug}-run-{run.number}.html")
    return HttpResponse(html(run), headers={"Content-Disposition": disposition})


def public_link(run: Run, request: HttpRequest) -> str | None:
    return run.public_token and links.absolute(reverse("public-report", args=[run.public_token]), request)


@project_page(Role.LEAD)
def download(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    return attachment(runs.find_finished(member.project, number))


@never_cache
@require_safe
def public(request: HttpRequest, token: str) -> HttpResponse:
    return HttpResponse(html(runs.find_public(token), public=True), headers={"X-Robots-Tag": "noindex"})
