import json
from dataclasses import asdict
from typing import Any

from django.core.files.base import ContentFile
from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import ProjectAPI
from annotation.domain import imports
from annotation.domain.importing import refused, undoing
from annotation.domain.importing.preview import preview
from annotation.models import Import
from annotation.views.downloads import download
from annotation.views.imports import find
from labelwright.api import validated
from labelwright.errors import Refused

LISTED = 200


def _column() -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True)


def _columns() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(allow_blank=True), required=False)


def _flag() -> serializers.BooleanField:
    # Nullable, or a form that leaves it out would be taken to say "no".
    return serializers.BooleanField(required=False, allow_null=True)


class ImportSettingsIn(serializers.Serializer):
    """Columns that are not given are guessed; an empty string says that there is none."""

    text, label_columns, vote_columns, ignore = (_columns() for _ in range(4))
    id, label, annotator, group, time, split = (_column() for _ in range(6))  # type: ignore[assignment]
    separator, sheet, encoding, delimiter = (_column() for _ in range(4))
    decimal_mark = serializers.ChoiceField([".", ","], required=False)
    labels_by = serializers.CharField(required=False, max_length=100)
    header, day_first, mask, train_only, replace, many_labels = (_flag() for _ in range(6))
    labels_are = serializers.ChoiceField(Import.LabelsAre.choices, required=False)


class ImportIn(ImportSettingsIn):
    file = serializers.FileField(required=False, help_text="In a multipart request.")
    rows = serializers.ListField(
        child=serializers.JSONField(), required=False, help_text="Objects, or texts."
    )
    from_project = serializers.SlugField(required=False, help_text="Copy this project's items.")
    name = serializers.CharField(required=False, max_length=300)
    preview = serializers.BooleanField(default=False, help_text="Store nothing until it is started.")


class UndoIn(serializers.Serializer):
    lose_work = serializers.BooleanField(
        default=False, help_text="Even if its items have been labelled since."
    )


class ImportOut(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    state = serializers.ChoiceField(["preview", "running", "failed", "done", "undone"])
    created_at = serializers.DateTimeField()
    job = serializers.IntegerField(source="job_id", allow_null=True)
    progress = serializers.FloatField(source="job.progress", allow_null=True)
    error = serializers.CharField(source="job.error", allow_null=True)
    report = serializers.SerializerMethodField()

    def get_report(self, origin: Import) -> dict[str, Any] | None:
        return imports.report_of(origin).to_json() if origin.report else None


def _shown(origin: Import, status: int = 200) -> Response:
    data = dict(ImportOut(origin).data)
    if origin.state == "preview":
        data["preview"] = asdict(preview(origin))
    return Response(data, status)


class ImportsAPI(ProjectAPI):
    @extend_schema(
        summary="List the latest imports", responses=ImportOut(many=True), operation_id="imports_list"
    )
    def get(self, request: Request, slug: str) -> Response:
        latest = self.project.imports.select_related("job").order_by("-pk")[:LISTED]
        return Response(ImportOut(latest, many=True).data)

    @extend_schema(
        summary="Import a file or rows", request=ImportIn, responses={201: ImportOut, 202: ImportOut}
    )
    def post(self, request: Request, slug: str) -> Response:
        data = validated(ImportIn, request.data)
        source = self._source(data)
        origin = imports.create(
            project=self.project, actor=self.member, **source, **imports.settings_from(data)
        )
        if data["preview"]:
            return _shown(origin, 201)
        imports.start(origin=origin)
        return _shown(origin, 202)

    def _source(self, data: dict[str, Any]) -> dict[str, Any]:
        if sum(bool(data.get(name)) for name in ("file", "rows", "from_project")) != 1:
            raise Refused("Send one of: a `file`, `rows`, or `from_project`.")
        if file := data.get("file"):
            return {"name": data.get("name") or file.name, "file": file}
        if rows := data.get("rows"):
            data["encoding"] = "utf-8"
            objects = [row if isinstance(row, dict) else {"text": row} for row in rows]
            return {
                "name": data.get("name", "Rows from the API"),
                "file": ContentFile(json.dumps(objects).encode()),
            }
        for other in imports.copyable_projects(self.member):
            if other.slug == data["from_project"]:
                return {"name": f"Items of {other.name}", "copied_from": other}
        raise Refused("You lead no other project of that name.")


class ImportAPI(ProjectAPI):
    @extend_schema(summary="An import's preview, progress or report", responses=ImportOut)
    def get(self, request: Request, slug: str, import_id: int) -> Response:
        return _shown(find(self.member, import_id))

    @extend_schema(
        summary="Correct an import before it starts", request=ImportSettingsIn, responses=ImportOut
    )
    def patch(self, request: Request, slug: str, import_id: int) -> Response:
        origin = find(self.member, import_id)
        settings = imports.settings_from(validated(ImportSettingsIn, request.data))
        settings |= {name: getattr(origin, name) | settings[name] for name in ("reading", "chosen")}
        imports.correct(origin=origin, **settings)
        return _shown(origin)

    @extend_schema(summary="Stop a running import, or discard a previewed one", responses={204: None})
    def delete(self, request: Request, slug: str, import_id: int) -> Response:
        imports.discard(origin=find(self.member, import_id))
        return Response(status=204)


class StartAPI(ProjectAPI):
    @extend_schema(summary="Start a previewed import", request=None, responses={202: ImportOut})
    def post(self, request: Request, slug: str, import_id: int) -> Response:
        origin = find(self.member, import_id)
        imports.start(origin=origin)
        return _shown(origin, 202)


class UndoAPI(ProjectAPI):
    @extend_schema(summary="Undo an import", request=UndoIn, responses={202: ImportOut})
    def post(self, request: Request, slug: str, import_id: int) -> Response:
        origin = find(self.member, import_id)
        undoing.undo(origin=origin, actor=self.member, **validated(UndoIn, request.data))
        return _shown(origin, 202)


class RefusedRowsAPI(ProjectAPI):
    @extend_schema(summary="An import's refused rows", responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, slug: str, import_id: int) -> StreamingHttpResponse:
        return download(refused.dataset(find(self.member, import_id)), "csv", f"refused-rows-{import_id}")
