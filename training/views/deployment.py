"""What is deployed and how it fares, and the buttons that change it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from annotation.models import Member, Project, Role
from annotation.views.base import go, page, project_page
from labelwright.charts import Axis, LineChart, Point, Series
from labelwright.errors import Refused
from training.domain import deployments, gate, monitoring, predicting, predictors, runs, serving
from training.domain.tallies import BANDS, Tally

LABELS_SHOWN, SWITCHES_SHOWN = 12, 20


class OverrideForm(forms.Form):
    reason = forms.CharField(max_length=1000, help_text="It is kept in the history and the audit log.")


@project_page(Role.LEAD)
def deployment(request: HttpRequest, member: Member) -> HttpResponse:
    state, latest = serving.of(member.project), runs.latest(member.project)
    current, shown = state.deployment, dict[str, Any]()
    if current:
        days = next((days for days in monitoring.PERIODS if request.GET.get("days") == str(days)), 7)
        report = monitoring.report(current, days=days)
        shown = {
            "fault": predicting.fault(member.project),
            "days": days,
            "periods": monitoring.PERIODS,
            "report": report,
            "mix": report.mix[:LABELS_SHOWN],
            "volume_chart": _volume_chart(report, days),
            "confidence_chart": _confidence_chart(report),
        }
    return page(
        request,
        member,
        "serving/deployment.html",
        current=current,
        newer=latest if latest and (not current or latest.number > current.run.number) else None,
        earlier=deployments.rollback_target(state),
        history=deployments.history(member.project)[:SWITCHES_SHOWN],
        **shown,
    )


@project_page(Role.LEAD)
def gate_panel(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    run, current = runs.find_finished(member.project, number), deployments.current(member.project)
    is_live = current is not None and current.run_id == run.pk
    verdict = None if is_live or run.is_experiment else gate.judge(run)
    return page(
        request, member, "serving/gate.html", run=run, is_live=is_live, verdict=verdict, form=OverrideForm()
    )


@project_page(Role.ADMIN)
@require_POST
def deploy(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    form = OverrideForm(request.POST)
    if request.POST.get("reason") and not form.is_valid():
        raise Refused(f"Reason: {form.errors['reason'][0]}")
    run = runs.find(member.project, number)
    deployments.deploy(run=run, actor=member, reason=request.POST.get("reason", ""))
    messages.success(request, f"Run {number} now answers predictions.")
    return go(member, "deployment")


@project_page(Role.ADMIN)
@require_POST
def roll_back(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    deployments.roll_back(project=member.project, actor=member, run=runs.find(member.project, number))
    messages.success(request, f"Run {number} answers predictions again.")
    return go(member, "deployment")


@project_page(Role.ADMIN)
@require_POST
def stop(request: HttpRequest, member: Member) -> HttpResponse:
    deployments.stop(project=member.project, actor=member)
    messages.success(request, "No run answers predictions now.")
    return go(member, "deployment")


@project_page(Role.LEAD)
def download_model(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    return model_file(member.project, number)


def model_file(project: Project, number: int) -> HttpResponse:
    data = predictors.download(runs.find_finished(project, number))
    disposition = content_disposition_header(True, f"{project.slug}-run-{number}.npz")
    headers = {"Content-Disposition": disposition}
    return HttpResponse(data, content_type="application/octet-stream", headers=headers)


def _volume_chart(report: monitoring.Report, days: int) -> LineChart:
    unit, layout = ("Hours", "%H:%M") if days == 1 else ("Days", "%d %b")
    points = [
        Point(back, count, f"{start:{layout}}: {count:,} predictions")
        for back, (start, count) in enumerate(report.volume, start=1 - len(report.volume))
    ]
    return LineChart(
        "Predictions over time",
        [Series("Predictions", points)],
        Axis(f"{unit} ago", format=lambda back: f"{abs(back):g}", whole=True),
        Axis("Predictions", (0, max(count for _, count in report.volume) or 1), _short, whole=True),
    )


def _short(count: float) -> str:
    return f"{count / 1e6:g}M" if count >= 1e6 else f"{count / 1e3:g}k" if count >= 1e3 else f"{count:g}"


def _confidence_chart(report: monitoring.Report) -> LineChart:
    def points(tally: Tally) -> list[Point]:
        return [Point((band + 0.5) / BANDS, tally.share(tally.bands[band]) or 0) for band in range(BANDS)]

    return LineChart(
        "How sure the model is, now and on its test items",
        [Series("Now", points(report.live)), Series("Test items", points(report.expected), 9, False, True)],
        Axis("Probability of the likeliest label", (0, 1), "{:.0%}".format),
        Axis("Share of answers", format="{:.0%}".format),
    )
