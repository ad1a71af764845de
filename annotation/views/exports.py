from datetime import UTC, datetime

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from annotation.api.item_input import ExportQuery, ItemFilter, SheetInput, for_page
from annotation.domain import browsing, exports, offline, slots
from annotation.formats.writers import FORMATS
from annotation.models import Member, Role
from annotation.views.base import go, page, project_page
from annotation.views.downloads import export_file, offline_sheet

FORMAT_HINTS = {
    "csv": "Opens anywhere. No cell runs as a formula.",
    "xlsx": "For reading and sharing. Holds about a million rows.",
    "jsonl": "One JSON object per line, with the labels as a list.",
    "parquet": "Small and typed; the best for pandas and Hugging Face datasets.",
    "fasttext": "Labelled texts only, ready for fastText to train on.",
}


@project_page(Role.LEAD)
def export_page(request: HttpRequest, member: Member) -> HttpResponse:
    """With the item list's filters in its address, it exports the items that match."""
    project = member.project
    narrowed = {name: value for name, value in for_page(ItemFilter, request.GET).items() if value}
    filters = [(name, request.GET[name]) for name in ItemFilter().get_fields() if request.GET.get(name)]
    return page(
        request,
        member,
        "items/export.html",
        filters=filters if narrowed else [],
        has_items=bool(narrowed) or browsing.matching(project).exists(),
        formats=[(name, FORMATS[name].title, hint) for name, hint in FORMAT_HINTS.items()],
        runs=exports.runs(project),
        names=slots.team(project).order_by("name").values_list("name", flat=True)[:200],
        sheets=[
            (each, datetime.fromtimestamp(vars(each)["until"], UTC)) for each in offline.handed_out(project)
        ],
        most=offline.MAX_ITEMS,
        days=offline.HELD_DAYS,
    )


@project_page(Role.LEAD)
def download_export(request: HttpRequest, member: Member) -> HttpResponseBase:
    query = request.GET.copy()
    # One group of radio buttons stands for the API's switches.
    if (content := query.get("content")) in ("labelled", "votes", "details"):
        query[content] = "1"
    return export_file(member.project, **for_page(ExportQuery, query))


@project_page(Role.LEAD)
@require_POST
def download_sheet(request: HttpRequest, member: Member) -> HttpResponseBase:
    return offline_sheet(member, **for_page(SheetInput, request.POST))


@project_page(Role.LEAD)
@require_POST
def take_back_sheet(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    holder = get_object_or_404(member.project.members, pk=member_id)
    slots.release(holder)
    messages.success(
        request, f"The items are back in the queue. If {holder.name} sends the sheet, it still counts."
    )
    return go(member, "export")
