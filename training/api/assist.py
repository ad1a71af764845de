from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import ProjectAPI
from labelwright.api import validated
from training.domain import assistance


class AssistanceInput(serializers.Serializer):
    active_learning = serializers.BooleanField(required=False)
    suggestions = serializers.CharField(
        required=False, allow_blank=True, max_length=100, help_text="One of `sources`, or empty for none."
    )
    find_errors = serializers.BooleanField(required=False)
    retrain_every = serializers.IntegerField(required=False, allow_null=True, min_value=1, max_value=10**9)
    auto_deploy = serializers.BooleanField(required=False)


class AssistanceOutput(AssistanceInput):
    suggestions = serializers.CharField(source="project.suggestion_source")
    sources = serializers.SerializerMethodField()
    retraining_note = serializers.CharField()
    job = serializers.IntegerField(source="job_id", help_text="The latest update of order and suggestions.")
    next_update_at = serializers.SerializerMethodField(help_text="A number of final labels.")

    def get_sources(self, state: assistance.Assistance) -> list[str]:
        return assistance.sources(state.project)

    def get_next_update_at(self, state: assistance.Assistance) -> int:
        return assistance.next_update_at(state)


class AssistAPI(ProjectAPI):
    @extend_schema(summary="See how models help with labelling", responses=AssistanceOutput)
    def get(self, request: Request, slug: str) -> Response:
        return Response(AssistanceOutput(assistance.of(self.project)).data)

    @extend_schema(summary="Change how models help", request=AssistanceInput, responses=AssistanceOutput)
    def patch(self, request: Request, slug: str) -> Response:
        asked = validated(AssistanceInput, request.data, partial=True)
        assistance.update(project=self.project, actor=self.member, **asked)
        return self.get(request, slug)
