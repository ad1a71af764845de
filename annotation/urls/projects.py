from django.urls import path

from annotation.api import members, queue
from annotation.api import projects as projects_api
from annotation.views import projects, settings, team

site = [
    path("", projects.project_list, name="projects"),
    path("new/", projects.new_project, name="new-project"),
    path("api/v1/projects/", projects_api.ProjectsAPI.as_view(), name="api-projects"),
]
pages = [
    path("settings/", settings.settings, name="settings"),
    path("delete/", projects.delete_project, name="delete-project"),
    path("jobs/<int:job_id>/", projects.job, name="job"),
    path("team/", team.team, name="team"),
    path("team/<int:member_id>/", team.change_member, name="team-member"),
    path("team/invitations/<int:invitation_id>/withdraw/", team.withdraw_invitation, name="team-withdraw"),
]
api = [
    path("votes/", queue.VotesAPI.as_view(), name="api-votes"),
    path("queue/", queue.QueueAPI.as_view(), name="api-queue"),
    path("", projects_api.OneProjectAPI.as_view(), name="api-project"),
    path("jobs/<int:job_id>/", projects_api.JobAPI.as_view(), name="api-job"),
    path("members/", members.MembersAPI.as_view(), name="api-members"),
    path("members/<int:member_id>/", members.MemberAPI.as_view(), name="api-member"),
    path("invitations/", members.InvitationsAPI.as_view(), name="api-invitations"),
]
