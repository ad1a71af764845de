"""The pages that show a run's results."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotation.models import Member, Role
from annotation.views.base import page, project_page
from labelwright.errors import NotFound
from training.domain import run_results, runs
from training.views import run_charts, run_reports
from training.views.run_dashboard import Dashboard, with_items
from training.views.run_forms import PrecisionForm, ScoredItemsForm, TwoRunsForm, checked

PAGE_SIZE = 50


def _board_page(
    request: HttpRequest, member: Member, name: str, board: Dashboard, **more: Any
) -> HttpResponse:
    masked = board.plan.recipe.get("masked", [])
    context = {"run": board.run, "board": board, "report": board.report, "masked": masked}
    return page(request, member, f"runs/{name}.html", **context, **more)


@project_page(Role.LEAD)
def dashboard(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    run = runs.find(member.project, number)
    if not run.finished_at:
        return page(request, member, "runs/waiting.html", run=run)
    same = runs.reproduced_exactly(run)
    return _board_page(request, member, "dashboard", Dashboard(run), reproduced_exactly=same)


@project_page(Role.LEAD)
def tab(request: HttpRequest, member: Member, number: int, name: str) -> HttpResponse:
    run = runs.find(member.project, number)
    if not run.finished_at:
        return redirect(run)
    board = Dashboard(run, **checked(PrecisionForm, request.GET))
    return _board_page(request, member, name, board, link=run_reports.public_link(run, request))


@project_page(Role.LEAD)
def label(request: HttpRequest, member: Member, number: int, label_id: int) -> HttpResponse:
    board = Dashboard(runs.find_finished(member.project, number))
    if label_id not in board.report["labels"]:
        raise NotFound(f"Run {number} has no such label.")
    subject = board.known[label_id]
    curve = board.of_label(board.report["pr_curves"]["labels"], subject)
    return _board_page(
        request,
        member,
        "label",
        board,
        row=board.of_label(board.report["holdout"]["labels"], subject),
        words=board.of_label(board.report["keywords"], subject),
        mix_ups=board.mix_ups(subject),
        curve=curve,
        chart=curve and run_charts.precision_recall([(subject, curve)]),
    )


@project_page(Role.LEAD)
def items(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    run = runs.find_finished(member.project, number)
    wanted = checked(ScoredItemsForm, request.GET)
    found = run_results.scored_items(run, **wanted)
    shown = Paginator(range(len(found)), PAGE_SIZE).get_page(request.GET.get("page"))
    known = run_results.labels_of(run)
    return page(
        request,
        member,
        "runs/items.html",
        run=run,
        page=shown,
        rows=with_items(run, run_results.listed(found, shown)),
        wanted=wanted,
        true=known.get(wanted["true"]),
        predicted=known.get(wanted["predicted"]),
    )


@project_page(Role.LEAD)
def compare(request: HttpRequest, member: Member) -> HttpResponse:
    numbers = checked(TwoRunsForm, request.GET)
    old, new = (runs.find_finished(member.project, numbers[side]) for side in ("old", "new"))
    boards = [Dashboard(old), Dashboard(new)]
    before = {row["label"]: row for row in boards[0].labels}
    changed = [
        name for name in new.settings if name != "goal" and old.settings.get(name) != new.settings[name]
    ]
    return page(
        request,
        member,
        "runs/compare.html",
        old=old,
        new=new,
        comparison=runs.compare(old=old, new=new),
        labels=[(before.get(row["label"]), row) for row in boards[1].labels],
        changes=[
            (name.replace("_", " "), _plain(old.settings.get(name)), _plain(new.settings[name]))
            for name in changed
        ],
    )


def _plain(setting: Any) -> str:
    if isinstance(setting, bool):
        return "on" if setting else "off"
    return (", ".join(setting) or "none") if isinstance(setting, list) else str(setting)
