"""The agreement pages. They only read stored results."""

from datetime import datetime
from functools import cached_property
from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.functional import SimpleLazyObject
from django.views.decorators.http import require_POST

from annotation.domain import agreement, freshness, labels, scorecards
from annotation.formats.writers import Dataset
from annotation.models import Item, Member, Project, Role
from annotation.models.quality import Quality, Scorecard
from annotation.views.base import go, page, project_page
from annotation.views.downloads import download
from labelwright.charts import Axis, LineChart, Point, Series

LABELS_SHOWN, PEOPLE_SHOWN, BLOCK = 10, 10, 16
MEANINGS = {
    "fleiss_kappa": "Agreement beyond chance, much like alpha.",
    "gwet_ac1": "Fairer than alpha when one label dominates.",
    "raw_agreement": "How often two votes on an item match.",
}


def age(project: Project, quality: Quality, fresh: bool) -> dict[str, Any]:
    """What quality/age.html needs."""
    return {
        "computed_at": quality.report_at,
        "fresh": fresh,
        "job": None if fresh else agreement.pending_job(project),
    }


def items_url(project: Project, ids: list[int]) -> str:
    return f"{reverse('items', args=[project.slug])}?ids={','.join(map(str, ids))}"


class Report:
    """The stored report in the shape of the page. Nothing is read while the page's cached copy serves."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.by_id = labels.of(project).by_id

    @cached_property
    def data(self) -> dict[str, Any]:
        quality = freshness.stored(self.project, "report", "progress")
        return quality.report | {"progress": quality.progress}

    def others(self) -> list[tuple[str, dict[str, Any], str]]:
        return [(agreement.STATISTICS[name], self.data[name], meaning) for name, meaning in MEANINGS.items()]

    @cached_property
    def labels(self) -> list[dict[str, Any]]:
        """The least agreed on first."""
        finals = self.data["progress"]["labels"]
        rows = [
            row | {"label": self.by_id[row["label"]], "finals": finals.get(str(row["label"]), 0)}
            for row in self.data["labels"]
        ]
        return sorted(rows, key=lambda row: (row["alpha"]["value"] is None, row["alpha"]["value"]))

    def weakest_labels(self) -> list[dict[str, Any]]:
        return self.labels[:LABELS_SHOWN]

    def confused(self) -> list[dict[str, Any]]:
        ids = [pk for pair in self.data["confused"] for pk in pair["items"]]
        found = Item.objects.filter(removed=False).only("text").in_bulk(ids)
        return [
            pair
            | {"labels": [self.by_id[pk] for pk in pair["labels"]]}
            | {"items": [found[pk] for pk in pair["items"] if pk in found]}
            for pair in self.data["confused"]
        ]

    @cached_property
    def trend(self) -> LineChart | None:
        points, items = [], 0
        for stretch in self.data["trend"]:
            estimate, items = stretch["alpha"], items + stretch["alpha"]["n"]
            if estimate["value"] is not None:
                until = f"{datetime.fromisoformat(stretch['until']):%d %b %Y, %H:%M} UTC"
                title = f"Alpha {estimate['value']:.2f} on {estimate['n']:,} items up to {until}"
                link = items_url(self.project, stretch["items"])
                points.append(
                    Point(items, estimate["value"], title, link, (estimate["low"], estimate["high"]))
                )
        if len(points) < 2:
            return None
        across = Axis("Items compared so far", format="{:,.0f}".format, whole=True)
        return LineChart("Alpha over time", [Series("Alpha", points)], across, Axis("Alpha"))

    def trend_dates(self) -> list[datetime]:
        return [datetime.fromisoformat(self.data["trend"][end]["until"]) for end in (0, -1)]

    @cached_property
    def heatmap(self) -> dict[str, Any]:
        people = list(_voters(self.project)[: PEOPLE_SHOWN + 1])
        return heatmap(self.project, people[:PEOPLE_SHOWN], people[:PEOPLE_SHOWN]) | {
            "more": len(people) > PEOPLE_SHOWN
        }


def _voters(project: Project) -> Any:
    return scorecards.of(project).filter(member__standing=Member.Standing.GOOD, votes__gt=0)


def heatmap(project: Project, rows: list[Scorecard], columns: list[Scorecard]) -> dict[str, Any]:
    packed = Scorecard.objects.only("pairs").in_bulk([card.pk for card in rows])
    lines = []
    for card in rows:
        kappas = scorecards.pairs(packed[card.pk]) if card.pk in packed else {}
        lines.append((card.member, [(other.member, *kappas.get(other.pk, (0, None))) for other in columns]))
    return {"columns": [card.member for card in columns], "rows": lines}


def _report_page(request: HttpRequest, member: Member, template: str, **context: Any) -> HttpResponse:
    project = member.project
    quality, fresh = agreement.current(project)
    return page(request, member, template, report=Report(project), **age(project, quality, fresh), **context)


@project_page(Role.LEAD)
def summary(request: HttpRequest, member: Member) -> HttpResponse:
    return _report_page(request, member, "quality/agreement.html")


@project_page(Role.LEAD)
def by_label(request: HttpRequest, member: Member) -> HttpResponse:
    return _report_page(request, member, "quality/agreement_labels.html")


@project_page(Role.LEAD)
def by_pair(request: HttpRequest, member: Member) -> HttpResponse:
    """One block of the matrix at a time, so that it reads the same with 8 people or 800."""
    project = member.project
    quality, fresh = agreement.current(project)
    blocks = Paginator(_voters(project), BLOCK)
    rows: Page = blocks.get_page(request.GET.get("rows"))
    columns: Page = blocks.get_page(request.GET.get("columns"))
    return page(
        request,
        member,
        "quality/agreement_pairs.html",
        matrix=SimpleLazyObject(lambda: heatmap(project, list(rows), list(columns))),
        axes=[("rows", rows), ("columns", columns)],
        blocks=[(n + 1, n * BLOCK + 1, min((n + 1) * BLOCK, blocks.count)) for n in range(blocks.num_pages)],
        **age(project, quality, fresh),
    )


@project_page(Role.LEAD)
def pair_items(request: HttpRequest, member: Member, first: int, second: int) -> HttpResponse:
    people = member.project.members.filter(pk__in=[min(pk, 2**62) for pk in (first, second)])
    if people.count() == 2 and (ids := scorecards.disagreements(member.project, first, second)):
        return redirect(items_url(member.project, ids))
    messages.info(request, "Those two agree on every item that they share.")
    return go(member, "agreement-pairs")


@project_page(Role.LEAD)
def reliability_table(request: HttpRequest, member: Member) -> HttpResponseBase:
    project = member.project
    rows = agreement.reliability_table(project, agreement.ready(project)[0].report)
    return download(Dataset(agreement.TABLE_COLUMNS, rows), "csv", f"{project.slug}-reliability")


@project_page(Role.LEAD)
def pair_table(request: HttpRequest, member: Member) -> HttpResponseBase:
    project = member.project
    agreement.ready(project)
    names = dict(project.members.values_list("pk", "name"))
    rows = (
        (names[card.pk], names[other], items, kappa)
        for card in Scorecard.objects.filter(project=project).only("pairs").order_by("pk").iterator(50)
        for other, (items, kappa) in scorecards.pairs(card).items()
        if other > card.pk
    )
    columns = {"annotator": str, "other": str, "items": int, "cohen_kappa": float}
    return download(Dataset(columns, rows), "csv", f"{project.slug}-kappa")


@project_page(Role.LEAD)
@require_POST
def refresh(request: HttpRequest, member: Member) -> HttpResponse:
    agreement.refresh_soon(member.project)
    back = request.POST.get("back")
    return go(member, back if back in ("annotators", "review") else "agreement")
