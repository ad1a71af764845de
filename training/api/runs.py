from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import ProjectAPI
from annotation.models import Role
from labelwright.api import validated
from labelwright.errors import NotFound
from labelwright.models import Job
from training.api import run_serializers as shapes
from training.domain import plans, run_removal, run_results, runs, studies
from training.models.runs import TrainingPlan
from training.views import run_reports

PAGE_SIZE = 100


class TrainingAPI(ProjectAPI):
    """Leads read; admins train."""

    roles = dict.fromkeys(("POST", "PATCH", "DELETE"), Role.ADMIN)


def _queued(job: Job) -> Response:
    return Response({"job": job.pk}, 202)


def _page(request: Request, shape: type[serializers.Serializer]) -> tuple[slice, dict[str, Any]]:
    asked = validated(shape, request.query_params)
    start = (asked.pop("page") - 1) * PAGE_SIZE
    return slice(start, start + PAGE_SIZE), asked


class PlanAPI(TrainingAPI):
    @extend_schema(summary="Read the F1 goal and the next run's settings", responses=shapes.TrainingSettings)
    def get(self, request: Request, slug: str) -> Response:
        return self._show(plans.of(self.project))

    @extend_schema(
        summary="Change the F1 goal or the next run's settings",
        request=shapes.TrainingSettings,
        responses=shapes.TrainingSettings,
    )
    def patch(self, request: Request, slug: str) -> Response:
        changes = validated(shapes.TrainingSettings, request.data, partial=True)
        return self._show(plans.update(project=self.project, actor=self.member, **changes))

    def _show(self, plan: TrainingPlan) -> Response:
        return Response(plans.saved_settings(plan) | {"label_floor": plan.label_floor})


class CheckAPI(TrainingAPI):
    @extend_schema(summary="Read what the latest check of the data found", responses=shapes.DataCheck)
    def get(self, request: Request, slug: str) -> Response:
        if not (job := plans.of(self.project).check_job):
            raise NotFound("The data has not been checked yet.")
        return Response({"job": job.pk, "state": job.state, "error": job.error, "warnings": job.result})

    @extend_schema(
        summary="Check the data before a run",
        request=shapes.Recipe,
        responses={202: shapes.RunJob},
    )
    def post(self, request: Request, slug: str) -> Response:
        options = validated(shapes.Recipe, request.data, partial=True)
        return _queued(studies.start_check(project=self.project, **options))


class RunsAPI(TrainingAPI):
    @extend_schema(
        summary="List runs, newest first",
        operation_id="runs_list",
        parameters=[shapes.Paged],
        responses=shapes.RunList,
    )
    def get(self, request: Request, slug: str) -> Response:
        rows, _ = _page(request, shapes.Paged)
        found = runs.of(self.project)
        return Response({"count": found.count(), "runs": [run_results.outline(run) for run in found[rows]]})

    @extend_schema(summary="Start a run", request=shapes.NewRun, responses={202: shapes.RunOutline})
    def post(self, request: Request, slug: str) -> Response:
        options = validated(shapes.NewRun, request.data, partial=True)
        return Response(
            run_results.outline(runs.start(project=self.project, actor=self.member, **options)), 202
        )


class RunAPI(TrainingAPI):
    @extend_schema(summary="Read a run and, once it has finished, its results", responses=shapes.RunResults)
    def get(self, request: Request, slug: str, number: int) -> Response:
        return Response(run_results.results(runs.find(self.project, number)))

    @extend_schema(summary="Delete a run with its snapshot and model", responses={204: None})
    def delete(self, request: Request, slug: str, number: int) -> Response:
        run_removal.delete(run=runs.find(self.project, number), actor=self.member)
        return Response(status=204)


class CancelAPI(TrainingAPI):
    @extend_schema(summary="Cancel a run or its follow-on jobs", request=None, responses=shapes.RunOutline)
    def post(self, request: Request, slug: str, number: int) -> Response:
        run = runs.find(self.project, number)
        runs.cancel(run=run)
        return Response(run_results.outline(run))


class ReproduceAPI(TrainingAPI):
    @extend_schema(
        summary="Run again from the same snapshot", request=None, responses={202: shapes.RunOutline}
    )
    def post(self, request: Request, slug: str, number: int) -> Response:
        again = runs.reproduce(run=runs.find(self.project, number), actor=self.member)
        return Response(run_results.outline(again), 202)


class CurveAPI(TrainingAPI):
    @extend_schema(summary="Draw a run's learning curve", request=None, responses={202: shapes.RunJob})
    def post(self, request: Request, slug: str, number: int) -> Response:
        return _queued(studies.start_curve(run=runs.find(self.project, number)))


class CandidatesAPI(TrainingAPI):
    @extend_schema(
        summary="Compare models on a run's folds", request=shapes.Candidates, responses={202: shapes.RunJob}
    )
    def post(self, request: Request, slug: str, number: int) -> Response:
        options = validated(shapes.Candidates, request.data)
        return _queued(studies.start_candidates(run=runs.find(self.project, number), **options))


class ComparisonAPI(TrainingAPI):
    @extend_schema(
        summary="Compare a run with another on their shared test items", responses=shapes.RunComparison
    )
    def get(self, request: Request, slug: str, number: int, other: int) -> Response:
        old, new = (runs.find_finished(self.project, each) for each in (other, number))
        return Response(runs.compare(old=old, new=new))


class ScoredItemsAPI(TrainingAPI):
    @extend_schema(
        summary="List a run's predictions for its test items, surest first",
        parameters=[shapes.ScoredItemsQuery],
        responses=shapes.ScoredItems,
    )
    def get(self, request: Request, slug: str, number: int) -> Response:
        rows, wanted = _page(request, shapes.ScoredItemsQuery)
        found = run_results.scored_items(runs.find_finished(self.project, number), **wanted)
        return Response({"count": len(found), "items": run_results.listed(found, range(len(found))[rows])})


class ExplainAPI(ProjectAPI):
    @extend_schema(
        summary="Explain a run's answer for any text",
        request=shapes.ToExplain,
        responses=shapes.RunExplanation,
    )
    def post(self, request: Request, slug: str, number: int) -> Response:
        asked = validated(shapes.ToExplain, request.data)
        return Response(run_results.explain(runs.find_finished(self.project, number), **asked))


class ReportAPI(TrainingAPI):
    @extend_schema(summary="Download a run's report", responses={(200, "text/html"): OpenApiTypes.STR})
    def get(self, request: Request, slug: str, number: int) -> HttpResponse:
        return run_reports.attachment(runs.find_finished(self.project, number))


class PublicLinkAPI(TrainingAPI):
    @extend_schema(summary="Publish a run's scores at a link", request=None, responses=shapes.PublicLink)
    def post(self, request: Request, slug: str, number: int) -> Response:
        run = runs.find_finished(self.project, number)
        runs.set_public(run=run, actor=self.member, public=True)
        return Response({"url": run_reports.public_link(run, request)})

    @extend_schema(summary="Revoke a run's public link", responses={204: None})
    def delete(self, request: Request, slug: str, number: int) -> Response:
        runs.set_public(run=runs.find(self.project, number), actor=self.member, public=False)
        return Response(status=204)
