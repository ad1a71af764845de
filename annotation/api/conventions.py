from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import ProjectAPI
from annotation.domain import convention_diff, conventions, label_changes, label_status, labels, rounds
from annotation.models import Convention, Label, Role
from annotation.models.labels import Round
from labelwright.api import validated


def _texts() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(allow_blank=True), required=False)


def _id(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=2**62, **options)


class LabelText(serializers.Serializer):
    id = _id(required=False, help_text="Without it, the label with this name, or a new one.")
    name = serializers.CharField(required=False)
    group = serializers.CharField(required=False, allow_blank=True)
    definition = serializers.CharField(required=False, allow_blank=True)
    examples = _texts()
    counter_examples = _texts()
    colour = serializers.IntegerField(read_only=True)


class ConventionInput(serializers.Serializer):
    guidance = serializers.CharField(required=False, allow_blank=True, help_text="Markdown.")
    labels = serializers.ListField(
        child=LabelText(), source="drafts", required=False, max_length=labels.MAX_LABELS
    )
    order = serializers.ListField(child=_id(), required=False, help_text="Label ids.")
    note = serializers.CharField(required=False, allow_blank=True, help_text="Why it changed.")
    base = serializers.IntegerField(
        min_value=0,
        required=False,
        help_text="The version that you started from. What has changed since is then not overwritten.",
    )


class VersionSummary(serializers.ModelSerializer):
    class Meta:
        model = Convention
        fields = ["version", "note", "created_at"]


class ConventionOutput(VersionSummary):
    labels = LabelText(many=True)

    class Meta:
        model = Convention
        fields = [*VersionSummary.Meta.fields, "guidance", "labels"]


class ChangedPart(serializers.Serializer):
    title = serializers.CharField()
    lines = serializers.JSONField(help_text='Each line is a list of ["same" | "removed" | "added", text].')

    def to_representation(self, part: convention_diff.Part) -> dict[str, Any]:
        return {"title": part.title, "lines": [[list(piece) for piece in line] for line in part.lines]}


class ConventionChange(serializers.Serializer):
    subject = serializers.CharField()
    summary = serializers.CharField()
    label_id = serializers.IntegerField(allow_null=True)
    parts = ChangedPart(many=True)


class LabelOutput(serializers.ModelSerializer):
    class Meta:
        model = Label
        fields = [*conventions.PUBLISHED_FIELDS, "status", "merged_into", "former_names"]


class MergeInput(serializers.Serializer):
    into = _id(help_text="The id of the label that stays.")


class RoundInput(serializers.Serializer):
    version = _id(required=False, help_text="End votes cast before it; by default the current version.")
    label_ids = serializers.ListField(
        child=_id(), required=False, help_text="Only the votes for these labels; by default all."
    )


class RoundOutput(serializers.ModelSerializer):
    class Meta:
        model = Round
        fields = ["number", "version", "label_ids", "created_at"]


class ConventionAPI(ProjectAPI):
    roles = {"GET": Role.ANNOTATOR}
    guests = True

    @extend_schema(summary="Read the convention", responses=ConventionOutput)
    def get(self, request: Request, slug: str) -> Response:
        return Response(ConventionOutput(conventions.get(self.project, self.project.convention_version)).data)

    @extend_schema(
        summary="Publish changes: guidance, new labels, names, definitions, examples",
        request=ConventionInput,
        responses=ConventionOutput,
    )
    def patch(self, request: Request, slug: str) -> Response:
        changes = validated(ConventionInput, request.data)
        published = label_changes.edit(project=self.project, actor=self.member, **changes)
        return Response(ConventionOutput(published).data)


class VersionsAPI(ProjectAPI):
    role = Role.ANNOTATOR

    @extend_schema(
        summary="List the convention's versions",
        operation_id="convention_versions",
        responses=VersionSummary(many=True),
    )
    def get(self, request: Request, slug: str) -> Response:
        versions = self.project.conventions.defer("guidance", "labels").order_by("-version")
        return Response(VersionSummary(versions, many=True).data)


class VersionAPI(ProjectAPI):
    role = Role.ANNOTATOR

    @extend_schema(summary="Read one version of the convention", responses=ConventionOutput)
    def get(self, request: Request, slug: str, version: int) -> Response:
        return Response(ConventionOutput(conventions.get(self.project, version)).data)


class ChangesAPI(ProjectAPI):
    role = Role.ANNOTATOR

    @extend_schema(summary="See what a version changed", responses=ConventionChange(many=True))
    def get(self, request: Request, slug: str, version: int) -> Response:
        changes = convention_diff.between(self.project, max(version - 1, 0), version)
        return Response(ConventionChange(changes, many=True).data)


class LabelsAPI(ProjectAPI):
    @extend_schema(
        summary="List all labels, also proposed, retired and merged ones", responses=LabelOutput(many=True)
    )
    def get(self, request: Request, slug: str) -> Response:
        return Response(LabelOutput(labels.of(self.project).all, many=True).data)


class ActivateAPI(ProjectAPI):
    @extend_schema(summary="Accept a proposal or restore a label", request=None, responses=LabelOutput)
    def post(self, request: Request, slug: str, label_id: int) -> Response:
        label = label_status.activate(project=self.project, label_id=label_id, actor=self.member)
        return Response(LabelOutput(label).data)


class RetireAPI(ProjectAPI):
    @extend_schema(summary="Retire a label or decline a proposal", request=None, responses=LabelOutput)
    def post(self, request: Request, slug: str, label_id: int) -> Response:
        label = label_status.retire(project=self.project, label_id=label_id, actor=self.member)
        return Response(LabelOutput(label).data)


class MergeAPI(ProjectAPI):
    @extend_schema(summary="Merge a label into another", request=MergeInput, responses=LabelOutput)
    def post(self, request: Request, slug: str, label_id: int) -> Response:
        into = validated(MergeInput, request.data)["into"]
        label = label_status.merge(project=self.project, label_id=label_id, into=into, actor=self.member)
        return Response(LabelOutput(label).data)


class RoundsAPI(ProjectAPI):
    @extend_schema(summary="List the rounds after the first", responses=RoundOutput(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return Response(RoundOutput(self.project.rounds.order_by("number"), many=True).data)

    @extend_schema(summary="Open a new round", request=RoundInput, responses={201: RoundOutput})
    def post(self, request: Request, slug: str) -> Response:
        opened = rounds.start(project=self.project, actor=self.member, **validated(RoundInput, request.data))
        return Response(RoundOutput(opened).data, status=201)
