"""The review queue, and the log of rulings."""

from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotation import answers
from annotation.domain import conventions, labels, review, rulings
from annotation.models import Member, Project, Role
from annotation.models.quality import Ruling
from annotation.views.agreement import age
from annotation.views.base import go, page, project_page
from labelwright.errors import NotFound, Refused

LOG_SIZE = 50


def _id() -> forms.IntegerField:
    return forms.IntegerField(required=False, min_value=1, max_value=2**62)


class Place(forms.Form):
    """Where the lead is in the queue. Whatever makes no sense is ignored."""

    list = forms.ChoiceField(choices=[(name, name) for name in review.LISTS], required=False)
    item = _id()
    ruled = _id()
    before = _id()
    passed = forms.IntegerField(required=False, min_value=0, max_value=10**6)

    @classmethod
    def read(cls, data: Any) -> dict[str, Any]:
        form = cls(data)
        form.is_valid()
        return {name: value for name, value in form.cleaned_data.items() if value}


def chosen_answer(project: Project, ids: list[str]) -> str:
    """From the `label` fields of a form."""
    by_id = {str(pk): label for pk, label in labels.of(project).by_id.items()}
    if not by_id.keys() >= set(ids):
        raise Refused("That label is not one of this project's.")
    return labels.answer_of(project, [by_id[pk] for pk in ids])


def choices(project: Project, **hints: list[int] | None) -> dict[str, Any]:
    """What the label picker is made from."""
    active = labels.of(project).active
    many = len(active) > 10 - project.is_multilabel
    return {
        "labels": [*map(conventions.describe, active)],
        "multilabel": project.is_multilabel,
        "many": many,
        **hints,
    }


@project_page(Role.LEAD)
def queue(request: HttpRequest, member: Member) -> HttpResponse:
    project, place = member.project, Place.read(request.GET)
    # Between two rulings the list keeps its order, and no key waits for a refresh.
    lists = review.Queue(project, wait=not place.keys() & {"ruled", "passed"})
    name = place.get("list") or next((name for name, count in lists.counts.items() if count), "disputed")
    waiting, passed = lists.waiting(name), place.get("passed", 0)
    found = lists.cases([place["item"]] if "item" in place else waiting[passed : passed + 1])
    if "item" in place and not found:
        raise NotFound("There is no such item in this project.")
    context: dict[str, Any] = {"choices": choices(project)}
    if found:
        case, known = found[0], labels.of(project)
        given = [vote.answer for vote in case.votes] + [case.item.answer, case.suggested]
        named = [label.pk for answer in given for label in known.of(answer or "")]
        final = None if case.item.answer is None else answers.decode(known.current(case.item.answer))
        start = {"chosen" if project.is_multilabel else "suggestion": final}
        context = {"case": case, "choices": choices(project, likeliest=named, **start)}
    if "ruled" in place:
        context["last"] = Ruling.objects.filter(project=project, pk=place["ruled"], undone_at=None).first()
    return page(
        request,
        member,
        "quality/review.html",
        tabs=[(key, title, lists.counts[key]) for key, (title, _) in review.LISTS.items()],
        list=name,
        about=review.LISTS[name][1],
        passed=passed,
        left=lists.counts[name],
        next_passed=passed + ("item" not in place),
        **context,
        **age(project, lists.quality, lists.fresh),
    )


def _back(member: Member, place: dict[str, Any], **changes: int) -> HttpResponse:
    kept = {name: place[name] for name in ("list", "passed") if name in place}
    return redirect(f"{reverse('review', args=[member.project.slug])}?{urlencode(kept | changes)}")


@project_page(Role.LEAD)
@require_POST
def rule(request: HttpRequest, member: Member) -> HttpResponse:
    place = Place.read(request.POST)
    try:
        ruling = rulings.rule_one(
            project=member.project,
            item_id=place.get("item", 0),
            answer=chosen_answer(member.project, request.POST.getlist("label")),
            actor=member,
            gold="gold" in request.POST,
            example="example" in request.POST,
        )
    except NotFound:
        raise
    except Refused as error:
        messages.error(request, str(error))
        return _back(member, place, item=place.get("item", 0))
    return _back(member, place, ruled=ruling.pk)


@project_page(Role.LEAD)
@require_POST
def undo(request: HttpRequest, member: Member, ruling_id: int) -> HttpResponse:
    ruling = rulings.undo(project=member.project, ruling_id=ruling_id, actor=member)
    if "list" in (place := Place.read(request.POST)):
        return _back(member, place, item=ruling.item_id)
    messages.success(request, "The ruling is undone.")
    return go(member, "review-log")


@project_page(Role.LEAD)
def log(request: HttpRequest, member: Member) -> HttpResponse:
    rows = list(rulings.history(member.project, before=Place.read(request.GET).get("before"))[: LOG_SIZE + 1])
    older = rows[LOG_SIZE - 1].pk if len(rows) > LOG_SIZE else None
    return page(request, member, "quality/rulings.html", rulings=rows[:LOG_SIZE], older=older)
