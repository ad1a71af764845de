from django.urls import include, path
from drf_spectacular.views import SpectacularJSONAPIView

from labelwright import api_reference, views

urlpatterns = [
    path("", include("training.urls.prediction")),
    path("", include("annotation.urls")),
    path("", include("training.urls")),
    path("", include("accounts.urls")),
    path("healthz", views.healthz, name="healthz"),
    path("api/v1/schema/", SpectacularJSONAPIView.as_view(), name="api-schema"),
    path("api/v1/", api_reference.reference, name="reference"),
]
handler404 = views.not_found
handler500 = views.server_error
