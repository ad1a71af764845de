from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import ProjectAPI
from annotation.domain import members
from annotation.models import Member, Role
from labelwright import links
from labelwright.api import validated


class MemberOutput(serializers.ModelSerializer):
    class Meta:
        model = Member
        fields = ["id", "name", "role", "standing", "joined_at"]


class RoleInput(serializers.Serializer):
    role = serializers.ChoiceField(Role.choices)


class InvitationLink(serializers.Serializer):
    link = serializers.URLField(help_text="Works once, for seven days.")


class MembersAPI(ProjectAPI):
    @extend_schema(summary="List the team", responses=MemberOutput(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return Response(MemberOutput(members.current(self.project), many=True).data)


class MemberAPI(ProjectAPI):
    def subject(self) -> Member:
        return get_object_or_404(members.current(self.project), pk=self.kwargs["member_id"])

    @extend_schema(summary="Change a member's role", request=RoleInput, responses=MemberOutput)
    def patch(self, request: Request, slug: str, member_id: int) -> Response:
        changed = members.set_role(
            member=self.subject(), actor=self.member, **validated(RoleInput, request.data)
        )
        return Response(MemberOutput(changed).data)

    @extend_schema(summary="Remove a member, keeping their votes", responses={204: None})
    def delete(self, request: Request, slug: str, member_id: int) -> Response:
        members.remove(member=self.subject(), actor=self.member)
        return Response(status=204)


class InvitationsAPI(ProjectAPI):
    @extend_schema(summary="Make an invitation link", request=RoleInput, responses={201: InvitationLink})
    def post(self, request: Request, slug: str) -> Response:
        path = members.invite(project=self.project, actor=self.member, **validated(RoleInput, request.data))
        return Response({"link": links.absolute(path, request)}, status=201)
