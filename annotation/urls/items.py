from django.urls import path

from annotation.api import exports as exports_api
from annotation.api import items as items_api
from annotation.views import exports, item_actions, items

pages = [
    path("items/", items.item_list, name="items"),
    path("items/count/", items.item_count, name="items-count"),
    path("items/act/", item_actions.act, name="items-act"),
    path("items/jobs/<int:job_id>/", item_actions.action_job, name="items-job"),
    path("items/<int:item_id>/", items.item_page, name="item"),
    path("export/", exports.export_page, name="export"),
    path("export/file/", exports.download_export, name="export-file"),
    path("export/sheets/", exports.download_sheet, name="export-sheet"),
    path("export/sheets/<int:member_id>/return/", exports.take_back_sheet, name="export-sheet-return"),
]
api = [
    path("items/", items_api.ItemsAPI.as_view(), name="api-items"),
    path("items/count/", items_api.ItemCountAPI.as_view(), name="api-items-count"),
    path("items/actions/", items_api.BulkAPI.as_view(), name="api-items-actions"),
    path("items/<int:item_id>/", items_api.ItemAPI.as_view(), name="api-item"),
    path("export/", exports_api.ExportAPI.as_view(), name="api-export"),
    path("export/sheets/", exports_api.SheetAPI.as_view(), name="api-export-sheet"),
]
