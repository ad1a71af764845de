from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.pages import check_site_admin
from annotation.api.base import ProjectAPI
from annotation.domain import access, labels, projects
from annotation.models import Project, Role
from labelwright.api import validated
from labelwright.errors import Refused
from labelwright.models import Job

SETTINGS = [
    *("name", "question", "ordered_labels", "allow_proposals", "shown_columns", "test_share"),
    *("overlap", "overlap_share", "adaptive_overlap", "consensus", "gold_share", "suggestion_source"),
    *("votes_per_minute", "votes_per_day", "guest_votes_per_day", "skips_per_minute", "min_seconds"),
    *("predictions_per_minute", "feedback_per_user_hour", "feedback_per_key_hour"),
]
Names = serializers.ListField(child=serializers.CharField())


class ProjectSummary(serializers.ModelSerializer):
    labels = serializers.SerializerMethodField()

    class Meta:
        model = Project
        fields = ["slug", "name", "question", "kind", "labels", "convention_version", "round"]

    @extend_schema_field(Names)
    def get_labels(self, project: Project) -> list[str]:
        return [label.name for label in labels.of(project).active]


class ProjectDetail(ProjectSummary):
    class Meta:
        model = Project
        fields = list(dict.fromkeys([*ProjectSummary.Meta.fields, "columns", *SETTINGS]))


class ProjectSettings(serializers.ModelSerializer):
    shown_columns = serializers.ListField(child=serializers.CharField(trim_whitespace=False), required=False)

    class Meta:
        model = Project
        fields = SETTINGS


class NewProject(serializers.Serializer):
    name = serializers.CharField(max_length=200)
    slug = serializers.SlugField(max_length=80, required=False)
    kind = serializers.ChoiceField(Project.Kind.choices, required=False)
    question = serializers.CharField(max_length=300, required=False, allow_blank=True)
    labels = serializers.ListField(child=serializers.CharField(), source="label_names", required=False)


class JobStatus(serializers.ModelSerializer):
    class Meta:
        model = Job
        fields = ["id", "title", "state", "progress", "message", "error", "result"]


class ProjectsAPI(APIView):
    @extend_schema(summary="List your projects", responses=ProjectSummary(many=True))
    def get(self, request: Any) -> Response:
        return Response(ProjectSummary(access.projects_of(request.user), many=True).data)

    @extend_schema(summary="Create a project", request=NewProject, responses={201: ProjectDetail})
    def post(self, request: Any) -> Response:
        check_site_admin(request.user)
        project = projects.create(creator=request.user, **validated(NewProject, request.data))
        return Response(ProjectDetail(project).data, status=201)


class OneProjectAPI(ProjectAPI):
    roles = {"GET": Role.ANNOTATOR, "DELETE": Role.ADMIN}

    @extend_schema(summary="Read a project; leads also get its settings", responses=ProjectDetail)
    def get(self, request: Request, slug: str) -> Response:
        return Response((ProjectDetail if self.member.is_lead else ProjectSummary)(self.project).data)

    @extend_schema(summary="Change a project's settings", request=ProjectSettings, responses=ProjectDetail)
    def patch(self, request: Any, slug: str) -> Response:
        settings = validated(ProjectSettings, request.data, partial=True)
        # Sending back what GET gave is fine; trying to change anything but a setting is not.
        present = ProjectDetail(self.project).data
        others = request.data.keys() - SETTINGS
        if unknown := [name for name in others if name not in present or request.data[name] != present[name]]:
            raise Refused(f"There is no setting {', '.join(sorted(unknown))}.")
        return Response(
            ProjectDetail(projects.update(project=self.project, actor=self.member, **settings)).data
        )

    @extend_schema(summary="Delete a project and all that is in it", responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        projects.delete(project=self.project)
        return Response(status=204)


class JobAPI(ProjectAPI):
    @extend_schema(summary="Follow a job", responses=JobStatus)
    def get(self, request: Request, slug: str, job_id: int) -> Response:
        return Response(JobStatus(get_object_or_404(Job, scope=self.project.pk, pk=job_id)).data)
