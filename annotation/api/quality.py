"""Progress, agreement, scorecards and exclusion."""

from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import ProjectAPI
from annotation.domain import agreement, finals, labels, members, scorecards
from annotation.models import Member


class ScorecardOutput(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    standing = serializers.ChoiceField(Member.Standing.choices)
    votes = serializers.IntegerField()
    skips = serializers.IntegerField()
    seconds = serializers.FloatField(allow_null=True, help_text="The median time per vote.")
    agreement = serializers.FloatField(allow_null=True)
    gold_accuracy = serializers.FloatField(allow_null=True)
    gold_votes = serializers.IntegerField()
    flagged = serializers.BooleanField()
    flag = serializers.CharField(help_text="random, constant, contrary or empty.")
    evidence = serializers.CharField()


class ExclusionOutput(serializers.Serializer):
    votes = serializers.IntegerField(help_text="Votes that would stop counting.")
    changed = serializers.IntegerField(help_text="Final labels that would become another.")
    lost = serializers.IntegerField(help_text="Items that would be left without a final label.")
    gained = serializers.IntegerField(help_text="Ties that would be resolved.")


class ProgressAPI(ProjectAPI):
    @extend_schema(summary="Count items by state and final label", responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str) -> Response:
        progress, by_id = finals.progress(self.project), labels.of(self.project).by_id
        return Response(progress | {"labels": {by_id[pk].name: n for pk, n in progress["labels"].items()}})


class AgreementAPI(ProjectAPI):
    @extend_schema(summary="Read the agreement report", responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str) -> Response:
        quality, fresh = agreement.ready(self.project)
        return Response(agreement.summary(self.project, quality) | {"fresh": fresh})

    @extend_schema(
        summary="Start a refresh; the answer names its job",
        request=None,
        responses={202: OpenApiTypes.OBJECT},
    )
    def post(self, request: Request, slug: str) -> Response:
        return Response({"job": agreement.refresh_soon(self.project).pk}, status=202)


class AnnotatorsAPI(ProjectAPI):
    @extend_schema(summary="List the scorecards", responses=ScorecardOutput(many=True))
    def get(self, request: Request, slug: str) -> Response:
        agreement.current(self.project)
        return Response([scorecards.row(card) for card in scorecards.of(self.project)])


class ExclusionAPI(ProjectAPI):
    def subject(self) -> Member:
        return get_object_or_404(self.project.members, pk=self.kwargs["member_id"])

    @extend_schema(
        summary="See what excluding an annotator would change; in a large project, a job's result says",
        responses={200: ExclusionOutput, 202: OpenApiTypes.OBJECT},
    )
    def get(self, request: Request, slug: str, member_id: int) -> Response:
        job = scorecards.preview_exclusion(project=self.project, subjects=[self.subject()])
        return Response(job.result) if job.result else Response({"job": job.pk}, status=202)

    @extend_schema(summary="Exclude an annotator", request=None, responses={204: None})
    def post(self, request: Request, slug: str, member_id: int) -> Response:
        scorecards.exclude(subjects=[self.subject()], actor=self.member)
        return Response(status=204)

    @extend_schema(summary="Let an annotator's votes count again", responses={204: None})
    def delete(self, request: Request, slug: str, member_id: int) -> Response:
        members.set_standing(member=self.subject(), standing=Member.Standing.GOOD, actor=self.member)
        return Response(status=204)
