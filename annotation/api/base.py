from typing import Any

from rest_framework.permissions import IsAuthenticated
from rest_framework.views import APIView

from annotation.domain import access
from annotation.models import Member, Project, Role


class ProjectAPI(APIView):
    """For a route with `<slug:slug>`. Handlers find `self.member` and `self.project` checked and ready."""

    permission_classes = [IsAuthenticated]
    role: str = Role.LEAD
    roles: dict[str, str] = {}  # Exceptions to `role`, by HTTP method.
    serving = False
    guests = False

    member: Member
    project: Project

    def initial(self, request: Any, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.member = access.enter(
            user=request.user,
            slug=kwargs["slug"],
            role=self.roles.get(request.method, self.role),
            key=request.auth,
            serving=self.serving,
            guests=self.guests,
        )
        self.project = self.member.project
