from allauth.account.utils import perform_login
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render, resolve_url
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.domain import invitations, keys
from accounts.forms import KeyForm, SignUpForm
from accounts.models import User
from accounts.pages import user_page
from labelwright.forms import posted, refusals_on


def invitation(request: HttpRequest, token: str) -> HttpResponse:
    """Opening the link changes nothing, so a chat app's preview does not use it up."""
    found = invitations.find(token)
    user = request.user
    destination = found.destination or "projects"
    if isinstance(user, User) and not user.is_guest and not found.user:
        if request.method == "POST":
            invitations.accept(invitation=found, user=user)
            return redirect(destination)
        return render(request, "accounts/invitation.html", {"invitation": found})

    form = SignUpForm(**posted(request), initial={"username": found.user.username if found.user else ""})
    form.fields["username"].disabled = found.user is not None
    if form.is_valid():
        with refusals_on(form):
            person = invitations.sign_up(invitation=found, **form.cleaned_data)
            # Through allauth, so that a new password does not get anyone past their second factor.
            return perform_login(request, person, redirect_url=resolve_url(destination))
    return render(request, "accounts/invitation.html", {"invitation": found, "form": form})


@never_cache
@user_page()
def account(request: HttpRequest, user: User) -> HttpResponse:
    form = KeyForm(**posted(request))
    secret = None
    if form.is_valid():
        _, secret = keys.create(user=user, name=form.cleaned_data["name"])
        form = KeyForm()
    context = {"form": form, "secret": secret, "keys": user.keys.order_by("-pk")}
    return render(request, "accounts/account.html", context)


@user_page()
@require_POST
def revoke_key(request: HttpRequest, user: User, key_id: int) -> HttpResponse:
    keys.revoke(key=get_object_or_404(user.keys, pk=key_id))
    messages.success(request, "The key no longer works.")
    return redirect("account")
