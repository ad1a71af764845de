"""The list of runs, and everything that starts, stops or changes one."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotation.models import Member, Role
from annotation.views.base import go, page, project_page
from labelwright.forms import posted, refusals_on
from training.domain import deployments, plans, run_removal, run_results, runs, studies
from training.views import run_charts
from training.views.run_dashboard import model_title, titled
from training.views.run_forms import MaskForm, PlanForm, checked

PAGE_SIZE = 30
HISTORY = 60


@project_page(Role.LEAD)
def run_list(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    listed = Paginator(runs.of(project), PAGE_SIZE).get_page(request.GET.get("page"))
    finished = list(runs.of(project).finished()[:HISTORY])
    serving, goal = deployments.current(project), plans.of(project).goal
    return page(
        request,
        member,
        "runs/list.html",
        page=listed,
        rows=[(run, model_title(run)) for run in listed],
        finished=finished,
        goal=goal,
        deployed=serving and serving.run_id,
        history=run_charts.history([run for run in finished if not run.is_experiment], goal),
    )


@project_page(Role.ADMIN)
def new_run(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    form = PlanForm(project=project, **posted(request))
    if form.is_valid():
        chosen = form.cleaned_data
        experiment = {name: chosen.pop(name, None) for name in form.EXPERIMENT}
        with refusals_on(form):
            plans.update(project=project, actor=member, **chosen)
            if "check" in request.POST:
                studies.start_check(project=project)
            elif "save" in request.POST:
                messages.success(request, "The settings were saved for the next run.")
            else:
                return redirect(runs.start(project=project, actor=member, **experiment))
            return go(member, "run-new")
    check = plans.of(project).check_job
    findings = titled(run_results.result_of(check) or [])
    return page(request, member, "runs/new.html", form=form, check=check, findings=findings)


@project_page(Role.ADMIN)
@require_POST
def start(request: HttpRequest, member: Member) -> HttpResponse:
    return redirect(runs.start(project=member.project, actor=member))


@project_page(Role.ADMIN)
@require_POST
def mask(request: HttpRequest, member: Member) -> HttpResponse:
    """A keyword's button, which turns itself on and off."""
    asked = checked(MaskForm, request.POST)
    masked = plans.mask(project=member.project, actor=member, words=[asked["word"]], undo=asked["unmask"])
    keyword = {"word": asked["word"], "weight": asked["weight"]}
    return page(request, member, "runs/masked.html", keyword=keyword, masked=masked)


@project_page(Role.ADMIN)
@require_POST
def mask_leak(request: HttpRequest, member: Member) -> HttpResponse:
    words = [checked(MaskForm, {"word": word})["word"] for word in request.POST.getlist("word")]
    plans.mask(project=member.project, actor=member, words=words)
    messages.success(request, "The words are masked from the next run on.")
    return go(member, "run-new")


@project_page(Role.ADMIN)
@require_POST
def cancel(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    run = runs.find(member.project, number)
    runs.cancel(run=run)
    return redirect(run)


@project_page(Role.ADMIN)
@require_POST
def reproduce(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    return redirect(runs.reproduce(run=runs.find(member.project, number), actor=member))


@project_page(Role.ADMIN)
@require_POST
def start_curve(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    studies.start_curve(run=runs.find(member.project, number))
    return go(member, "run-curve", number)


@project_page(Role.ADMIN)
@require_POST
def start_candidates(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    studies.start_candidates(run=runs.find(member.project, number), search="search" in request.POST)
    return go(member, "run-models", number)


@project_page(Role.ADMIN)
@require_POST
def train_candidate(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    """A run like this one, but with the model that was chosen from the comparison."""
    run = runs.find_finished(member.project, number)
    search = bool(run.candidates_job and run.candidates_job.arguments["search"])
    settings = run.settings | {"model": request.POST.get("model", ""), "search": search}
    return redirect(runs.start(project=member.project, actor=member, **settings))


@project_page(Role.ADMIN)
@require_POST
def publish(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    run = runs.find_finished(member.project, number)
    runs.set_public(run=run, actor=member, public="revoke" not in request.POST)
    if not run.public_token:
        messages.success(request, "The public link no longer works.")
    return go(member, "run-share", number)


@project_page(Role.ADMIN)
@require_POST
def delete(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    run_removal.delete(run=runs.find(member.project, number), actor=member)
    messages.success(request, f"Run {number} was deleted, with its snapshot and model.")
    return go(member, "runs")
