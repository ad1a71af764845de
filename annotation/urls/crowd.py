from django.urls import path

from annotation.api import crowd as crowd_api
from annotation.api import moderation as moderation_api
from annotation.views import crowd, guests, moderation

TASKS, PAGE = {"part": "tasks"}, {"part": "page"}

site = [
    path("guest/<slug:token>/", guests.door, name="guest-link"),
    path("guest/<slug:token>/resume/<int:guest_id>/<slug:proof>/", guests.resume, name="guest-resume"),
]
pages = [
    path("guest/convention/", guests.convention, name="guest-convention"),
    path("guest/exit/", guests.way_out, name="guest-exit"),
    path("crowd/", crowd.link_list, name="crowd"),
    path("crowd/links/new/", crowd.new_link, name="crowd-new-link"),
    path("crowd/links/<int:link_id>/", crowd.one_link, name="crowd-link"),
    path("crowd/links/<int:link_id>/revoke/", crowd.revoke_link, name="crowd-revoke"),
    path("crowd/links/<int:link_id>/guests.csv", crowd.payments, name="crowd-link-payments"),
    path("crowd/guests.csv", crowd.payments, name="crowd-payments"),
    path("crowd/guests/<int:guest_id>/resume/", crowd.resume_link, name="crowd-resume"),
    path("crowd/batches/", crowd.batch_list, name="crowd-batches"),
    path("crowd/batches/<int:batch_id>/tasks/", crowd.batch_download, TASKS, name="crowd-batch-tasks"),
    path("crowd/batches/<int:batch_id>/page/", crowd.batch_download, PAGE, name="crowd-batch-page"),
    path("crowd/batches/<int:batch_id>/close/", crowd.close_batch, name="crowd-close-batch"),
    path("moderation/", moderation.cases, name="moderation"),
    path("moderation/<int:member_id>/", moderation.decide, name="moderation-decide"),
    path("moderation/limits/", moderation.settings, name="moderation-limits"),
    path("moderation/limits/own/", moderation.own_limits, name="moderation-own-limits"),
    path("audit/", moderation.audit_log, name="audit"),
]
api = [
    path("rules/", moderation_api.RulesAPI.as_view(), name="api-rules"),
    path("moderation/", moderation_api.CasesAPI.as_view(), name="api-moderation"),
    path("members/<int:member_id>/standing/", moderation_api.StandingAPI.as_view(), name="api-standing"),
    path("members/<int:member_id>/limits/", moderation_api.OwnLimitsAPI.as_view(), name="api-own-limits"),
    path("audit/", moderation_api.AuditAPI.as_view(), name="api-audit"),
    path("guest-links/", crowd_api.GuestLinksAPI.as_view(), name="api-guest-links"),
    path("guest-links/<int:link_id>/", crowd_api.GuestLinkAPI.as_view(), name="api-guest-link"),
    path("guests/", crowd_api.GuestsAPI.as_view(), name="api-guests"),
    path("guests/<int:guest_id>/resume/", crowd_api.ResumeAPI.as_view(), name="api-guest-resume"),
    path("batches/", crowd_api.BatchesAPI.as_view(), name="api-batches"),
    path("batches/review/", crowd_api.BatchReviewAPI.as_view(), name="api-batch-review"),
    path("batches/<int:batch_id>/", crowd_api.BatchAPI.as_view(), name="api-batch"),
    path("batches/<int:batch_id>/tasks/", crowd_api.BatchFileAPI.as_view(), TASKS, name="api-batch-tasks"),
    path("batches/<int:batch_id>/page/", crowd_api.BatchFileAPI.as_view(), PAGE, name="api-batch-page"),
]
