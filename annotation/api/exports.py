from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from annotation.api.base import ProjectAPI
from annotation.api.item_input import ExportQuery, SheetInput
from annotation.views.downloads import export_file, offline_sheet
from labelwright.api import validated

FILE = {(200, "application/octet-stream"): OpenApiTypes.BINARY}


class ExportAPI(ProjectAPI):
    @extend_schema(
        summary="Download final labels, votes or a run's split", parameters=[ExportQuery], responses=FILE
    )
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        return export_file(self.project, **validated(ExportQuery, request.query_params))


class SheetAPI(ProjectAPI):
    @extend_schema(summary="Hand someone a workbook to label offline", request=SheetInput, responses=FILE)
    def post(self, request: Request, slug: str) -> HttpResponseBase:
        return offline_sheet(self.member, **validated(SheetInput, request.data))
