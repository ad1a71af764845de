from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotation.domain import imports
from annotation.domain.importing import refused, undoing
from annotation.domain.importing.preview import preview
from annotation.models import Import, Member, Role
from annotation.views.base import go, page, project_page
from annotation.views.downloads import download
from annotation.views.import_forms import PreviewForm, SourceForm
from labelwright.forms import posted, refusals_on

SHOWN_REFUSALS = 50


def find(member: Member, import_id: int) -> Import:
    origin = get_object_or_404(member.project.imports.select_related("job", "created_by"), pk=import_id)
    origin.project = member.project
    return origin


@project_page(Role.LEAD)
def import_list(request: HttpRequest, member: Member) -> HttpResponse:
    form = SourceForm(others=imports.copyable_projects(member), **posted(request))
    if form.is_valid():
        with refusals_on(form):
            return redirect(imports.create(project=member.project, actor=member, **form.source()))
    history = member.project.imports.select_related("job", "created_by").order_by("-pk")
    shown = Paginator(history, 25).get_page(request.GET.get("page"))
    return page(request, member, "imports/list.html", form=form, imports=shown)


@project_page(Role.LEAD)
def import_page(request: HttpRequest, member: Member, import_id: int) -> HttpResponse:
    origin = find(member, import_id)
    if origin.state in ("preview", "failed"):
        return _preview(request, member, origin)
    done = origin.state == "done"
    return page(
        request,
        member,
        "imports/report.html",
        origin=origin,
        report=imports.report_of(origin),
        refusals=origin.refused_rows.order_by("pk")[:SHOWN_REFUSALS] if done else [],
        new_labels=member.project.labels.filter(pk__in=origin.report.get("label_ids", [])[:100]),
    )


def _preview(request: HttpRequest, member: Member, origin: Import) -> HttpResponse:
    shown = preview(origin)
    form = PreviewForm(origin=origin, preview=shown, **posted(request))
    if form.is_valid():
        with refusals_on(form):
            imports.correct(origin=origin, **form.settings())
            if "start" in request.POST:
                imports.start(origin=origin)
            return redirect(origin)
    return page(request, member, "imports/preview.html", origin=origin, preview=shown, form=form)


@project_page(Role.LEAD)
@require_POST
def discard(request: HttpRequest, member: Member, import_id: int) -> HttpResponse:
    origin = find(member, import_id)
    imports.discard(origin=origin)
    return redirect(origin) if origin.pk else go(member, "imports")


@project_page(Role.LEAD)
def undo(request: HttpRequest, member: Member, import_id: int) -> HttpResponse:
    origin = find(member, import_id)
    if request.method == "POST":
        undoing.undo(origin=origin, actor=member, lose_work="lose_work" in request.POST)
        return redirect(origin)
    report, work = imports.report_of(origin), undoing.work_at_stake(origin)
    return page(request, member, "imports/undo.html", origin=origin, report=report, work=work)


@project_page(Role.LEAD)
def refused_rows(request: HttpRequest, member: Member, import_id: int) -> StreamingHttpResponse:
    return download(refused.dataset(find(member, import_id)), "csv", f"refused-rows-{import_id}")
