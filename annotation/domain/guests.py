"""A guest's way from the link to an exit."""

import re
import secrets
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from django.contrib.auth.hashers import make_password
from django.contrib.auth.tokens import default_token_generator
from django.urls import reverse
from django.utils import timezone

from accounts import limits
from accounts.models import User
from annotation.domain import audit, members, pace, qualification, queue, rules, slots
from annotation.domain.access import DELETING
from annotation.domain.locks import locked
from annotation.models import Member, Role, Vote
from annotation.models.crowd import Guest, GuestLink, Outcome
from labelwright.errors import Conflict, Forbidden, NotFound

# Prolific, CloudResearch Connect, Mechanical Turk, and links made by hand.
ID_PARAMETERS = ("prolific_pid", "participantid", "workerid", "participant")
PARTICIPANT = re.compile(r"\w[\w.@+-]{0,99}")
# A lead can lift the other outcomes, by reinstating or by allowing another test.
FINAL = (Outcome.DONE, Outcome.NO_WORK, Outcome.OPTED_OUT)


class TurnedAway(Forbidden):
    code = "turned_away"


def find_link(token: str) -> GuestLink:
    links = GuestLink.objects.select_related("project").exclude(project__slug__startswith=DELETING)
    if link := links.filter(token=token).first():
        return link
    raise NotFound("There is no such task. Please check that you have the whole link.")


def participant_in(parameters: Mapping[str, Any]) -> str:
    """A placeholder that the platform did not fill in is no id."""
    given = (parameters[name].strip() for name in parameters if name.lower() in ID_PARAMETERS)
    return next(filter(PARTICIPANT.fullmatch, given), "")


def returning(link: GuestLink, user: Any, participant: str) -> Guest | None:
    """The guest that this browser is signed in as, unless the link names someone else."""
    guest = Guest.objects.filter(link=link, member__user=user.pk).first() if user.pk else None
    return guest if guest and participant.lower() in ("", guest.participant.lower()) else None


def check_door(link: GuestLink, participant: str) -> None:
    if link.revoked or link.expired:
        raise TurnedAway("This task has closed.")
    # An id is no secret, so it never leads into work that was begun elsewhere.
    taken = Guest.objects.filter(link__project=link.project, participant__iexact=participant)
    if participant and taken.exists():
        raise TurnedAway(
            "This participant id has taken part already. To go on with unfinished work, use the browser"
            " in which you began, or ask the researcher for a link to resume. Your work is on record."
        )
    if link.guests.count() >= link.max_guests:
        raise TurnedAway("All places in this task are taken.")


def sign_up(*, link: GuestLink, participant: str, address: str) -> Guest:
    """For someone who has consented."""
    project = link.project
    with locked(project):
        link.refresh_from_db(fields=["revoked"])
        check_door(link, participant)
        limits.charge(
            project.pk,
            address,
            what="sign-ups an hour from one address",
            amount=rules.of(project).sign_ups_per_hour,
            seconds=limits.HOUR,
            anonymous=True,
        )
        name = f"guest-{secrets.token_hex(8)}"
        user = User.objects.create(username=name, is_guest=True, password=make_password(None))
        member = members.add(
            project=project,
            user=user,
            role=Role.ANNOTATOR,
            actor=None,
            name=f"Guest {participant or user.pk}",
        )
        member.limit_overrides = {
            pace.VOTES_IN_ALL: link.votes_per_guest,
            pace.UNTIL: link.expires_at.timestamp(),
        }
        member.save(update_fields=["limit_overrides"])
        return Guest.objects.create(member=member, link=link, participant=participant)


def outcome(guest: Guest, *, out_of_work: bool = False) -> str:
    """Why the guest cannot go on, or "" if they can. A client's word that it is `out_of_work` is checked."""
    member = guest.member
    if guest.outcome in FINAL:
        return guest.outcome
    if member.standing != Member.Standing.GOOD:
        return Outcome.PAUSED
    stage = qualification.status(member).stage
    if stage == "failed":
        return Outcome.SCREENED_OUT
    given = member.votes.filter(answer__isnull=False)
    if (
        given.filter(ended=None) | given.filter(ended=Vote.Ended.ROUND)
    ).count() >= guest.link.votes_per_guest:
        return Outcome.DONE
    at_work = stage in ("passed", "not_needed")
    # After the link has expired, the labelling screen may still have votes to send.
    if member.limit_overrides[pace.UNTIL] + at_work * pace.OUTBOX_GRACE < time.time():
        return Outcome.NO_WORK
    if out_of_work and at_work and not queue.serve(member=member):
        return Outcome.NO_WORK
    return ""


def leave(*, guest: Guest, outcome: str) -> None:
    """Record the exit. After a final one the guest can vote no more, and gets no other code."""
    member = guest.member
    with locked(member.project):
        guest.refresh_from_db(fields=["outcome"])
        if guest.outcome in (*FINAL, outcome):
            return
        guest.outcome, guest.left_at = outcome, timezone.now()
        guest.save(update_fields=["outcome", "left_at"])
        if outcome in FINAL:
            member.refresh_from_db(fields=["limit_overrides"])
            member.limit_overrides[pace.UNTIL] = 0
            member.save(update_fields=["limit_overrides"])
        slots.release(member)


def is_url(way: str) -> bool:
    return way.lower().startswith(("http://", "https://"))


def way_out(link: GuestLink, outcome: str, participant: str) -> str:
    """The completion code, or the address to go to."""
    return link.exits[outcome].replace("{participant}", quote(participant, safe=""))


def resume_path(*, member: Member, actor: Member) -> str:
    """For a guest who lost their browser's sign-in. It works once, for three days."""
    if member.user is None:
        raise Conflict("This guest's account was erased.")
    summary = "Given a link to resume"
    audit.record(project=actor.project, actor=actor, action="guests", subject=member, summary=summary)
    token = default_token_generator.make_token(member.user)
    return reverse("guest-resume", args=[member.guest.link.token, member.pk, token])


def resuming(link: GuestLink, guest_id: int, token: str) -> User:
    member = Member.objects.filter(guest__link=link, pk=guest_id, user__is_active=True).first()
    user = member.user if member else None
    if user is None or not default_token_generator.check_token(user, token):
        raise NotFound("This link has been used or has expired. Please ask the researcher for a new one.")
    return user


def forget(*, user: User, **signal: Any) -> None:
    Guest.objects.filter(member__user=user).update(participant="")
