from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from accounts.pages import View
from annotation.domain import access
from annotation.models import Member


def project_page(role: str, *, guests: bool = False) -> Callable[[View], View]:
    """For a route with `<slug:slug>`. The view is called as `view(request, member, ...)`."""

    def decorate(view: View) -> View:
        @login_required
        @wraps(view)
        def checked(request: Any, slug: str, **arguments: Any) -> HttpResponseBase:
            member = access.enter(user=request.user, slug=slug, role=role, guests=guests)
            return view(request, member, **arguments)

        return checked

    return decorate


def page(request: HttpRequest, member: Member, template: str, /, **context: Any) -> HttpResponse:
    return render(request, template, {"member": member, "project": member.project, **context})


def go(member: Member, name: str, *arguments: Any) -> HttpResponse:
    """Redirect to a page of the member's project."""
    return redirect(name, member.project.slug, *arguments)
