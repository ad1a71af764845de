"""Each module lists `pages` under p/SLUG/, `api` under api/v1/projects/SLUG/, and `site` for anything else."""

from types import ModuleType
from typing import Any

from django.urls import include, path

from annotation.urls import crowd, imports, items, labelling, projects, quality


def mount(*modules: ModuleType) -> list[Any]:
    def routes(name: str) -> list[Any]:
        return [route for module in modules for route in getattr(module, name, [])]

    return [
        path("api/v1/projects/<slug:slug>/", include(routes("api"))),
        path("p/<slug:slug>/", include(routes("pages"))),
        *routes("site"),
    ]


urlpatterns = mount(projects, labelling, imports, items, quality, crowd)
