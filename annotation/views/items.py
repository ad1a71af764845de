"""The item list and an item's page."""

import re
from collections.abc import Iterable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import escape, format_html_join
from django.utils.safestring import SafeString, mark_safe

from annotation.api.item_input import ItemFilter, ItemQuery, for_page
from annotation.domain import browsing, history, labels, search
from annotation.models import Item, Member, Project, Role
from annotation.views.base import page, project_page

EXCERPT = 240
LISTED_IMPORTS = 100
PAGING = ("after", "before", "size")


@project_page(Role.LEAD)
def item_list(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    query = for_page(ItemQuery, request.GET)
    found = browsing.page(project, **query)
    tallies = browsing.tallies(project, found.items)
    sought = search.pattern(query["q"]) if query.get("q") else None
    address = reverse("items", args=[project.slug])
    rows = [
        (item, f"{address}{item.pk}/", _excerpt(item, sought), tallies.get(item.pk)) for item in found.items
    ]
    filters = request.GET.copy()
    for name in list(filters):
        if name in PAGING or not filters[name]:
            del filters[name]
    return page(
        request,
        member,
        "items/list.html",
        query=query,
        filters=filters.urlencode(),
        found=found,
        rows=rows,
        menus=_menus(project, query),
        between=[labels.of(project).with_id(pk) for pk in query.get("between", ())],
        labels=labels.of(project).active,
    )


@project_page(Role.LEAD)
def item_count(request: HttpRequest, member: Member) -> HttpResponse:
    """Counting reads every item that matches, so the list asks for it once it is on screen."""
    count = browsing.count(member.project, **for_page(ItemFilter, request.GET))
    return page(request, member, "items/count.html", count=count)


@project_page(Role.LEAD)
def item_page(request: HttpRequest, member: Member, item_id: int) -> HttpResponse:
    project = member.project
    item = history.find(project, item_id)
    data = item.data or {}
    return page(
        request,
        member,
        "items/item.html",
        item=item,
        history=history.of(project, item),
        columns=[(name, data[name]) for name in dict.fromkeys([*project.columns, *data]) if name in data],
        labels=labels.of(project).active,
        chosen=labels.of(project).of(item.answer or ""),
    )


def _excerpt(item: Item, sought: re.Pattern[str] | None) -> SafeString:
    """The start of the text, or the part around the first match."""
    text = item.text or " · ".join(f"{name}: {value}" for name, value in (item.data or {}).items())
    first = sought.search(text) if sought else None
    start = max(first.start() - EXCERPT // 4, 0) if first and first.end() > EXCERPT else 0
    text = "…" * (start > 0) + text[start : start + EXCERPT] + "…" * (len(text) > start + EXCERPT)
    if not (sought and first):
        return escape(text or "(no text)")
    parts = map(escape, re.split(f"({sought.pattern})", text))
    return mark_safe("".join(f"<mark>{part}</mark>" if odd % 2 else part for odd, part in enumerate(parts)))


def _menus(project: Project, query: dict[str, Any]) -> list[tuple[str, SafeString]]:
    """Each filter's name and options, which are too many in a large crowd for a template's loop."""
    known = labels.of(project)
    label = known.with_id(query["label"]) if "label" in query else None
    offered = dict.fromkeys([*known.active, label] if label else known.active)
    imports = project.imports.filter(published=True).order_by("-pk").values_list("pk", "name")
    origins = dict(imports[:LISTED_IMPORTS])
    if "origin" in query and query["origin"] not in origins:
        origins.update(imports.filter(pk=query["origin"]))
    people = project.members.order_by("name").values_list("pk", "name")
    menus: list[tuple[str, Iterable[Any], Any]] = [
        ("label", [(each.pk, each.name) for each in offered], label and label.pk),
        ("state", Item.State.choices, query.get("state")),
        ("source", Item.Source.choices, query.get("source")),
        ("annotator", people, query.get("annotator")),
        ("import", origins.items(), query.get("origin")),
        ("side", [("train", "Training"), ("test", "Test")], query.get("side")),
    ]
    return [(name, _options(choices, chosen)) for name, choices, chosen in menus]


def _options(choices: Iterable[Any], chosen: Any) -> SafeString:
    rows = ((value, " selected" * (value == chosen), title) for value, title in choices)
    return format_html_join("", '<option value="{}"{}>{}</option>', rows)
