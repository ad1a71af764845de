"""The site admin's page: workers, jobs and people."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts import limits
from accounts.domain import invitations, users
from accounts.models import User
from accounts.pages import user_page
from labelwright import jobs, links
from labelwright.errors import Refused
from labelwright.models import Job, Worker

SHOWN = 25


class SearchForm(forms.Form):
    q = forms.CharField(label="Find a person", required=False, max_length=150)


@user_page(site_admin=True)
def status(request: HttpRequest, user: User) -> HttpResponse:
    workers = list(Worker.objects.alive().order_by("name"))
    context = {
        "workers": workers,
        "unserved": [
            queue for queue in Job.Queue.values if queue not in {worker.queue for worker in workers}
        ],
        "database": "SQLite" if settings.EMBEDDED else "PostgreSQL",
        "redis": limits.reachable() if settings.REDIS_URL else None,
        "unfinished": Job.objects.filter(state__in=Job.UNFINISHED).order_by("pk")[:100],
        "failed": Job.objects.filter(state=Job.State.FAILED).order_by("-pk")[:SHOWN],
        "done": Job.objects.filter(state=Job.State.DONE).order_by("-pk")[:10],
    }
    return render(request, "accounts/site_status.html", context)


@user_page(site_admin=True)
@require_POST
def cancel_job(request: HttpRequest, user: User, job_id: int) -> HttpResponse:
    jobs.cancel(get_object_or_404(Job, pk=job_id))
    return redirect("site-status")


@user_page(site_admin=True)
def people(request: HttpRequest, user: User, link: str = "") -> HttpResponse:
    form = SearchForm(request.GET)
    found = User.objects.filter(username__icontains=form.cleaned_data["q"] if form.is_valid() else "")
    page = Paginator(found.order_by("is_guest", "username"), 50).get_page(request.GET.get("page"))
    return render(request, "accounts/site_people.html", {"form": form, "page": page, "link": link})


@never_cache
@user_page(site_admin=True)
@require_POST
def change_person(request: HttpRequest, user: User, user_id: int) -> HttpResponseBase:
    person = get_object_or_404(User, pk=user_id)
    match request.POST.get("action"):
        case "link":
            return people(
                request, link=links.absolute(invitations.for_password(user=person, created_by=user), request)
            )
        case "erase":
            users.erase(user=person)
            messages.success(request, "The account is erased. Its votes stay, under no name.")
        case "promote" | "demote" as action:
            users.set_site_admin(user=person, value=action == "promote")
        case _:
            raise Refused("Choose what to do.")
    return redirect("site-people")
