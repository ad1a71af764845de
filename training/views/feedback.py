"""The feedback inbox."""

import re
from collections import Counter

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotation.models import Member, Role
from annotation.views.base import go, page, project_page
from labelwright.errors import Refused
from training.domain import feedback_decisions, inbox, senders
from training.models.feedback import FeedbackText
from training.views.run_forms import checked

State = FeedbackText.State
# A text's id and the answer that the page showed for it.
_CHOICE = re.compile(r"[0-9]{1,18}:([0-9]{1,18}(,[0-9]{1,18})*)?")


class FilterForm(forms.Form):
    state = forms.ChoiceField(choices=State.choices, required=False)
    sender = forms.IntegerField(required=False, min_value=1, max_value=2**63 - 1)
    via = forms.CharField(required=False)


@project_page(Role.LEAD)
def feedback(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    if request.method == "POST":
        messages.success(request, f"{feedback_decisions.in_words(_decide(request, member))}.")
        return redirect(request.get_full_path())
    asked = checked(FilterForm, request.GET)
    asked["state"] = asked["state"] or State.WAITING
    listing = Paginator(inbox.texts(project, **asked), inbox.PAGE_SIZE).get_page(request.GET.get("page"))
    counts = inbox.counts(project)
    return page(
        request,
        member,
        "serving/feedback.html",
        state=asked["state"],
        via=asked["via"],
        sender=asked["sender"] and get_object_or_404(senders.of(project), pk=asked["sender"]),
        tabs=[(value, title, counts.get(value, 0)) for value, title in State.choices],
        listing=listing,
        entries=inbox.entries(project, list(listing)),
        routes=inbox.routes(project),
        blocked=senders.of(project).filter(blocked=True).order_by("-pk")[:100],
    )


@project_page(Role.LEAD)
@require_POST
def change_sender(request: HttpRequest, member: Member, sender_id: int) -> HttpResponse:
    sender = get_object_or_404(senders.of(member.project), pk=sender_id)
    if "unblock" in request.POST:
        senders.unblock(sender=sender, actor=member)
        messages.success(request, f"{sender.name} can send feedback again.")
    else:
        senders.block(sender=sender, actor=member)
        messages.success(request, f"{sender.name} is blocked, and all that they sent is dropped.")
    return go(member, "feedback")


@project_page(Role.LEAD)
@require_POST
def drop_route(request: HttpRequest, member: Member) -> HttpResponse:
    count = senders.drop_route(
        project=member.project, via=checked(FilterForm, request.POST)["via"], actor=member
    )
    messages.success(request, f"Dropped {count:,} waiting correction{'s' * (count != 1)}.")
    return go(member, "feedback")


def _decide(request: HttpRequest, member: Member) -> Counter[str]:
    """A row's own button names its text; the buttons above the list act on those that are ticked."""
    project, sent = member.project, request.POST
    action = next((name for name in ("accept", "send", "dismiss") if name in sent), "")
    choices = [sent[action]] if sent.get(action) else sent.getlist("ticked")[: feedback_decisions.MAX_AT_ONCE]
    if not action or not choices or not all(map(_CHOICE.fullmatch, choices)):
        raise Refused("Tick the texts to act on.")
    answers = {int(pk): answer for pk, _, answer in (choice.partition(":") for choice in choices)}
    if action == "accept":
        return feedback_decisions.accept(project=project, answers=answers, actor=member)
    decide = feedback_decisions.send_to_annotators if action == "send" else feedback_decisions.dismiss
    return decide(project=project, ids=list(answers), actor=member)
