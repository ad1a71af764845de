from django.urls import path

from annotation.api import conventions as conventions_api
from annotation.api import labelling as labelling_api
from annotation.views import conventions, labelling

pages = [
    path("label/", labelling.label, name="label"),
    path("label/<int:item_id>/", labelling.label, name="correct"),
    path("my-votes/", labelling.my_votes, name="my-votes"),
    path("convention/", conventions.convention, name="convention"),
    path("convention/edit/", conventions.edit, name="convention-edit"),
    path("convention/versions/", conventions.history, name="convention-history"),
    path("convention/versions/<int:number>/", conventions.version, name="convention-version"),
    path("convention/labels/", conventions.manage_labels, name="convention-labels"),
    path("convention/labels/change/", conventions.change_label, name="convention-label"),
    path("convention/rounds/", conventions.new_round, name="convention-rounds"),
]
api = [
    path("screen/", labelling_api.ScreenAPI.as_view(), name="api-screen"),
    path("my-votes/", labelling_api.OwnVotesAPI.as_view(), name="api-my-votes"),
    path("proposals/", labelling_api.ProposalsAPI.as_view(), name="api-proposals"),
    path("convention/", conventions_api.ConventionAPI.as_view(), name="api-convention"),
    path("convention/seen/", labelling_api.SeenAPI.as_view(), name="api-convention-seen"),
    path("convention/versions/", conventions_api.VersionsAPI.as_view(), name="api-versions"),
    path("convention/versions/<int:version>/", conventions_api.VersionAPI.as_view(), name="api-version"),
    path(
        "convention/versions/<int:version>/changes/", conventions_api.ChangesAPI.as_view(), name="api-changes"
    ),
    path("labels/", conventions_api.LabelsAPI.as_view(), name="api-labels"),
    path("labels/<int:label_id>/activate/", conventions_api.ActivateAPI.as_view(), name="api-label-activate"),
    path("labels/<int:label_id>/retire/", conventions_api.RetireAPI.as_view(), name="api-label-retire"),
    path("labels/<int:label_id>/merge/", conventions_api.MergeAPI.as_view(), name="api-label-merge"),
    path("rounds/", conventions_api.RoundsAPI.as_view(), name="api-rounds"),
]
