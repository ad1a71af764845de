from django.http import HttpRequest, HttpResponse

from annotation.models import Member, Role
from annotation.views.base import page, project_page


@project_page(Role.ANNOTATOR)
def home(request: HttpRequest, member: Member) -> HttpResponse:
    return page(request, member, "project.html")
