from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.domain import invitations
from annotation.domain import members
from annotation.models import Member, Role
from annotation.views.base import go, page, project_page
from labelwright import links
from labelwright.errors import Refused
from labelwright.forms import posted


class InviteForm(forms.Form):
    note = forms.CharField(label="Who is it for?", max_length=100, required=False)
    role = forms.ChoiceField(choices=Role.choices)

    def __init__(self, *, member: Member, **binding: Any) -> None:
        super().__init__(**binding)
        if not member.is_admin:
            self.fields["role"] = forms.ChoiceField(choices=Role.choices[:1])


@never_cache
@project_page(Role.LEAD)
def team(request: HttpRequest, member: Member) -> HttpResponse:
    form = InviteForm(member=member, **posted(request))
    link = None
    if form.is_valid():
        link = links.absolute(
            members.invite(project=member.project, actor=member, **form.cleaned_data), request
        )
        form = InviteForm(member=member)
    return page(
        request,
        member,
        "projects/team.html",
        form=form,
        link=link,
        roles=Role.choices,
        team=members.current(member.project),
        invitations=invitations.pending().filter(scope=member.project_id).order_by("-pk"),
    )


@project_page(Role.LEAD)
@require_POST
def change_member(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    subject = get_object_or_404(members.current(member.project), pk=member_id)
    role = request.POST.get("role", "")
    if "remove" in request.POST:
        members.remove(member=subject, actor=member)
        messages.success(request, f"{subject.name} was removed. Their votes are kept.")
    elif role in Role.values:
        members.set_role(member=subject, role=role, actor=member)
        messages.success(request, f"{subject.name} is now {members.with_article(role)}.")
    else:
        raise Refused("Choose a role.")
    return redirect("projects") if subject == member else go(member, "team")


@project_page(Role.LEAD)
@require_POST
def withdraw_invitation(request: HttpRequest, member: Member, invitation_id: int) -> HttpResponse:
    get_object_or_404(invitation := invitations.pending().filter(scope=member.project_id, pk=invitation_id))
    invitations.withdraw(invitations=invitation)
    messages.success(request, "The link no longer works.")
    return go(member, "team")
