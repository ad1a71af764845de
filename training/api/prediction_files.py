from uuid import UUID

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import ProjectAPI
from annotation.views.downloads import attachment
from labelwright.api import validated
from training.domain import prediction_files
from training.models.serving import PredictionFile


class PredictionFileInput(serializers.Serializer):
    file = serializers.FileField(max_length=300)
    text = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="The columns that hold the text."
    )


class PredictionFileOutput(serializers.ModelSerializer):
    state = serializers.CharField(source="job.state", default="failed")
    progress = serializers.FloatField(source="job.progress", default=0)
    error = serializers.CharField(source="job.error", default="")
    result = serializers.DictField(source="job.result", default=None, help_text="`run`, `rows` and `unread`.")

    class Meta:
        model = PredictionFile
        fields = ["id", "name", "state", "progress", "error", "result", "problems"]


class FileAPI(ProjectAPI):
    """Nothing lists the files, so an application reaches only those whose random ids it was given."""

    serving = True

    def find(self, file_id: UUID) -> PredictionFile:
        return get_object_or_404(prediction_files.of(self.project), pk=file_id)


class PredictionFilesAPI(FileAPI):
    @extend_schema(
        summary="Predict a file", request=PredictionFileInput, responses={202: PredictionFileOutput}
    )
    def post(self, request: Request, slug: str) -> Response:
        asked = validated(PredictionFileInput, request.data)
        file = prediction_files.start(project=self.project, upload=asked["file"], text_columns=asked["text"])
        return Response(PredictionFileOutput(file).data, status=202)


class PredictionFileAPI(FileAPI):
    @extend_schema(summary="See how far a file's prediction is", responses=PredictionFileOutput)
    def get(self, request: Request, slug: str, file_id: UUID) -> Response:
        return Response(PredictionFileOutput(self.find(file_id)).data)

    @extend_schema(summary="Cancel a file's prediction, and delete the file", responses={204: None})
    def delete(self, request: Request, slug: str, file_id: UUID) -> Response:
        prediction_files.delete(file=self.find(file_id))
        return Response(status=204)


class PredictionResultAPI(FileAPI):
    @extend_schema(
        summary="Collect a file's predictions, which deletes them",
        request=None,
        responses={(200, "text/csv"): OpenApiTypes.BINARY},
    )
    def post(self, request: Request, slug: str, file_id: UUID) -> HttpResponseBase:
        file = self.find(file_id)
        return attachment(prediction_files.fetch(file=file), "csv", prediction_files.stem(file))
