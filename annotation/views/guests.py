"""What a guest sees around the labelling screen: consent, the convention and the way out."""

from math import ceil
from typing import Any

from django import forms
from django.contrib import auth
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.views.decorators.cache import never_cache

from accounts.addresses import client_address
from annotation.api.labelling import outbox_owner
from annotation.domain import conventions, guests, labels, qualification
from annotation.models import Member, Role
from annotation.models.crowd import Guest, GuestLink, Outcome
from annotation.views.base import go, page, project_page
from labelwright.errors import Forbidden, Limited, NotFound, Unavailable
from labelwright.forms import posted


class ConsentForm(forms.Form):
    participant = forms.RegexField(
        rf"\A{guests.PARTICIPANT.pattern}\Z",
        strip=True,
        label="Your participant id",
        help_text="You are paid by it, so please copy it exactly.",
        error_messages={"invalid": "An id is letters and digits, without spaces."},
    )


@never_cache
def door(request: Any, token: str) -> HttpResponse:
    """Opening the link stores nothing, and nor does declining."""
    link = guests.find_link(token)
    participant = guests.participant_in(request.GET)
    if guest := guests.returning(link, request.user, participant):
        return go(guest.member, "guest-exit")
    if "decline" in request.POST:
        return _exit(request, link, Outcome.OPTED_OUT, participant)
    previewing = request.user.is_authenticated and not request.user.is_guest
    form = ConsentForm(**posted(request))
    if participant or not link.needs_id:
        del form.fields["participant"]
    context = {"link": link, "project": link.project, "form": form, "previewing": previewing}
    try:
        if form.is_valid():
            if previewing:
                raise Forbidden("You are signed in. Open the link in a private window to take part.")
            participant = form.cleaned_data.get("participant", participant)
            guest = guests.sign_up(link=link, participant=participant, address=client_address(request))
            auth.login(request, guest.member.user)
            return go(guest.member, "guest-convention")
        guests.check_door(link, participant)
    except guests.TurnedAway as reason:
        return _exit(request, link, Outcome.NO_WORK, participant, reason=str(reason))
    except (Limited, Unavailable) as delay:
        # From the same page they can try again, or leave with a code.
        context |= {"delay": delay, "minutes": ceil(getattr(delay, "retry_after", 0) / 60)}
        shown = render_to_string("guests/consent.html", context, request)
        return HttpResponse(shown, status=delay.status, headers=delay.headers)
    return render(request, "guests/consent.html", context)


@never_cache
def resume(request: HttpRequest, token: str, guest_id: int, proof: str) -> HttpResponse:
    link = guests.find_link(token)
    user = guests.resuming(link, guest_id, proof)
    if request.method != "POST":
        return render(request, "guests/resume.html", {"project": link.project})
    auth.login(request, user)
    return redirect("guest-exit", link.project.slug)


@never_cache
@project_page(Role.ANNOTATOR, guests=True)
def convention(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    if request.method == "POST":
        conventions.mark_seen(member=member, version=project.convention_version)
        return _onwards(member)
    return page(request, member, "guests/convention.html", labels=labels.of(project).active)


@never_cache
@project_page(Role.ANNOTATOR, guests=True)
def way_out(request: HttpRequest, member: Member) -> HttpResponse:
    """The server decides how a guest's work ended. One who can go on is sent back to it, unless they stop."""
    guest = Guest.objects.select_related("link").filter(member=member).first()
    if guest is None:
        raise NotFound("This page is for guests.")
    guest.member, reason = member, request.GET.get("reason")
    outcome = guests.outcome(guest, out_of_work=reason == "done")
    if not outcome and request.method == "POST":
        outcome = Outcome.OPTED_OUT
    if outcome:
        guests.leave(guest=guest, outcome=outcome)
        return _exit(
            request,
            guest.link,
            guest.outcome,
            guest.participant,
            owner=outbox_owner(member),
        )
    if reason == "stopped":
        return page(request, member, "guests/stop.html", owner=outbox_owner(member))
    return _onwards(member) if member.seen_version else go(member, "guest-convention")


def _onwards(member: Member) -> HttpResponse:
    ready = qualification.status(member).stage in ("passed", "not_needed")
    return go(member, "label" if ready else "qualification")


def _exit(
    request: HttpRequest, link: GuestLink, outcome: str, participant: str, **context: str
) -> HttpResponse:
    """Someone who was paused or turned away is told so before they are sent on."""
    way = guests.way_out(link, outcome, participant)
    is_url = guests.is_url(way)
    if is_url and outcome != Outcome.PAUSED and "reason" not in context:
        return redirect(way)
    shown = {"project": link.project, "outcome": outcome, "url" if is_url else "code": way}
    return render(request, "guests/exit.html", shown | context)
