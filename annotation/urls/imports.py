from django.urls import path

from annotation.api import imports as imports_api
from annotation.views import imports

pages = [
    path("imports/", imports.import_list, name="imports"),
    path("imports/<int:import_id>/", imports.import_page, name="import"),
    path("imports/<int:import_id>/discard/", imports.discard, name="import-discard"),
    path("imports/<int:import_id>/undo/", imports.undo, name="import-undo"),
    path("imports/<int:import_id>/refused.csv", imports.refused_rows, name="import-refused"),
]
api = [
    path("imports/", imports_api.ImportsAPI.as_view(), name="api-imports"),
    path("imports/<int:import_id>/", imports_api.ImportAPI.as_view(), name="api-import"),
    path("imports/<int:import_id>/start/", imports_api.StartAPI.as_view(), name="api-import-start"),
    path("imports/<int:import_id>/undo/", imports_api.UndoAPI.as_view(), name="api-import-undo"),
    path("imports/<int:import_id>/refused/", imports_api.RefusedRowsAPI.as_view(), name="api-import-refused"),
]
