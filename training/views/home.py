from django.http import HttpRequest, HttpResponse

from accounts import limits
from annotation.models import Member, Role
from annotation.views.base import page, project_page
from training.domain.overview import Overview


@project_page(Role.ANNOTATOR)
def home(request: HttpRequest, member: Member) -> HttpResponse:
    if member.is_lead:
        return page(
            request,
            member,
            "projects/overview.html",
            overview=Overview(member.project),
            redis_down=not limits.reachable(),
        )
    votes = member.votes.filter(ended=None, answer__isnull=False).count()
    return page(request, member, "projects/welcome.html", votes=votes)
