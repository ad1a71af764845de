"""Moderation, limits and rules, and the audit log."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts import limits
from annotation.domain import gold, guest_links, members, moderation, projects, rules
from annotation.domain.locks import locked
from annotation.models import Member, Project, Role
from annotation.models.crowd import Rules
from annotation.views.base import go, page, project_page
from labelwright.errors import Refused
from labelwright.forms import posted, refusals_on

PAGE_SIZE = 25
LIMITS = {
    "votes_per_minute": "Votes a minute",
    "skips_per_minute": "Skips a minute",
    "min_seconds": "Seconds per item, at least",
    "votes_per_day": "Votes a day",
    "guest_votes_per_day": "Votes a day, for a guest",
    "predictions_per_minute": "Predictions a minute",
    "feedback_per_user_hour": "Feedback an hour, per end user",
    "feedback_per_key_hour": "Feedback an hour, per key",
}
DECISIONS = {
    Member.Standing.GOOD: "{} is reinstated, and their votes count again.",
    Member.Standing.PAUSED: "{} is paused. Their votes are set aside, and their items go to others.",
    Member.Standing.EXCLUDED: "{} is excluded. Their votes are set aside, and their items go to others.",
}


class LimitsForm(forms.ModelForm):
    class Meta:
        model = Project
        fields = list(LIMITS)
        labels = LIMITS


class RulesForm(forms.ModelForm):
    class Meta:
        model = Rules
        fields = rules.SETTINGS
        labels = {
            "gold_misses": "Keeps failing gold: misses, at least",
            "hasty_votes": "Keeps answering too fast: times",
            "ignored_waits": "Keeps hitting limits: times",
            "sign_ups_per_hour": "Sign-ups an hour, per address",
        }
        help_texts = {
            "gold_misses": "And only once guessing explains their gold answers far better than honest work does.",
            "hasty_votes": "Within ten minutes, and only if they do not wait when told to.",
            "ignored_waits": "Within ten minutes. Nothing counts against a client that waits when it is told to.",
        }


class OverridesForm(forms.Form):
    def __init__(self, subject: Member, **binding: Any) -> None:
        own = {name: value or 0 for name, value in moderation.overrides(subject).items()}
        super().__init__(initial=own, **binding)
        for name in moderation.OVERRIDES:
            kind = forms.FloatField if name == "min_seconds" else forms.IntegerField
            self.fields[name] = kind(label=LIMITS[name], required=False, min_value=0)


class LogFilter(forms.Form):
    action = forms.CharField(required=False, max_length=40)
    member = forms.IntegerField(required=False, min_value=1, max_value=2**62)
    before = forms.IntegerField(required=False, min_value=1, max_value=2**62)


@project_page(Role.LEAD)
def cases(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    guest_links.refresh_scorecards(project)
    counts = moderation.counts(project)
    kind = request.GET.get("show", "")
    if kind not in counts:
        kind = "flagged" if counts["flagged"] and not counts["paused"] else "paused"
    return page(
        request,
        member,
        "moderation/cases.html",
        kind=kind,
        counts=counts,
        shown=Paginator(moderation.cases(project, kind), PAGE_SIZE).get_page(request.GET.get("page")),
        store_reachable=limits.reachable(),
        has_gold=gold.items(project).exists(),
    )


@project_page(Role.LEAD)
@require_POST
def decide(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    subject = get_object_or_404(member.project.members, pk=member_id)
    standing, came_from = request.POST.get("standing", ""), request.POST.get("show", "")
    if standing not in DECISIONS:
        raise Refused("Choose to reinstate, pause or exclude.")
    moderation.decide(member=subject, standing=standing, actor=member)
    messages.success(request, DECISIONS[Member.Standing(standing)].format(subject.name))
    here = reverse("moderation", args=[member.project.slug])
    return redirect(f"{here}?show={came_from}" if came_from in moderation.CASES else here)


@project_page(Role.LEAD)
def settings(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    # Copies, since validating writes to them.
    form = LimitsForm(instance=Project.objects.get(pk=project.pk), **posted(request))
    rules_form = RulesForm(instance=rules.of(project), **posted(request))
    for name in projects.ADMIN_SETTINGS & LIMITS.keys():
        form.fields[name].disabled = not member.is_admin
    if form.is_valid() and rules_form.is_valid():
        with refusals_on(form):
            with locked(project):
                projects.update(project=project, actor=member, **form.cleaned_data)
                rules.configure(project=project, actor=member, **rules_form.cleaned_data)
            messages.success(request, "The limits and rules are saved.")
            return go(member, "moderation-limits")
    special = [
        (person, moderation.in_words(moderation.overrides(person)))
        for person in moderation.with_overrides(project)
    ]
    return page(
        request,
        member,
        "moderation/limits.html",
        form=form,
        rules_form=rules_form,
        counts=moderation.counts(project),
        special=special,
        team=members.current(project),
    )


@project_page(Role.LEAD)
def own_limits(request: HttpRequest, member: Member) -> HttpResponse:
    chosen = LogFilter(request.GET)
    subject = get_object_or_404(
        member.project.members, pk=(chosen.is_valid() and chosen.cleaned_data["member"]) or 0
    )
    form = OverridesForm(subject, **posted(request))
    if form.is_valid():
        own = {name: value or None for name, value in form.cleaned_data.items() if value is not None}
        with refusals_on(form):
            moderation.set_overrides(member=subject, actor=member, **own)
            messages.success(request, f"The limits of {subject.name} are saved.")
            return go(member, "moderation-limits")
    return page(request, member, "moderation/own_limits.html", form=form, subject=subject)


@project_page(Role.LEAD)
def audit_log(request: HttpRequest, member: Member) -> HttpResponse:
    project, form = member.project, LogFilter(request.GET)
    chosen = form.cleaned_data if form.is_valid() else {}
    entries, before = moderation.log(project, **chosen)
    return page(
        request,
        member,
        "moderation/audit.html",
        entries=entries,
        before=before,
        chosen=chosen,
        topics=moderation.topics(project),
        person=project.members.filter(pk=chosen.get("member") or 0).first(),
    )
