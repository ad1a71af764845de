"""The busiest route. The site tries it first, since passing all the others costs as much as predicting."""

from django.urls import path

from training.api.predict import PredictAPI

urlpatterns = [path("api/v1/projects/<slug:slug>/predict/", PredictAPI.as_view(), name="api-predict")]
