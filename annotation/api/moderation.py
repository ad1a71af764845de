"""Rules, one person's limits and standing, and the audit log."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts import limits
from annotation.api.base import ProjectAPI
from annotation.api.members import MemberOutput
from annotation.domain import guest_links, moderation, rules
from annotation.models import AuditEntry, Member, Project
from annotation.models.crowd import Rules
from labelwright.api import validated


class RuleSettings(serializers.ModelSerializer):
    class Meta:
        model = Rules
        fields = rules.SETTINGS


class OwnLimits(serializers.ModelSerializer):
    class Meta:
        model = Project
        fields = moderation.OVERRIDES


class StandingInput(serializers.Serializer):
    standing = serializers.ChoiceField(Member.Standing.choices)


class Case(serializers.ModelSerializer):
    reason = serializers.CharField(allow_null=True, help_text="Of the last change of standing.")
    evidence = serializers.DictField(allow_null=True, help_text="The rule, and the gold items missed.")
    since = serializers.DateTimeField(allow_null=True)
    flag = serializers.CharField(source="scorecard.flag", allow_null=True)
    flag_evidence = serializers.CharField(source="scorecard.evidence", allow_null=True)

    class Meta:
        model = Member
        fields = ["id", "name", "standing", "reason", "evidence", "since", "flag", "flag_evidence"]


class Cases(serializers.Serializer):
    paused = Case(many=True)
    flagged = Case(many=True)
    excluded = Case(many=True)
    limit_store_reachable = serializers.BooleanField()


class LogQuery(serializers.Serializer):
    action = serializers.CharField(required=False, max_length=40)
    member = serializers.IntegerField(required=False, min_value=1, max_value=2**62)
    before = serializers.IntegerField(required=False, min_value=1, max_value=2**62)


class LogEntry(serializers.ModelSerializer):
    actor = serializers.CharField(
        source="actor.name", allow_null=True, help_text="Null for a rule or command."
    )
    subject = serializers.CharField(source="subject.name", allow_null=True)

    class Meta:
        model = AuditEntry
        fields = ["id", "created_at", "actor", "action", "subject", "summary", "detail"]


class LogPage(serializers.Serializer):
    entries = LogEntry(many=True)
    before = serializers.IntegerField(allow_null=True, help_text="Pass it on to get the next page.")


class RulesAPI(ProjectAPI):
    @extend_schema(summary="Read the automatic rules", responses=RuleSettings)
    def get(self, request: Request, slug: str) -> Response:
        return Response(RuleSettings(rules.of(self.project)).data)

    @extend_schema(
        summary="Change the rules; null turns one off", request=RuleSettings, responses=RuleSettings
    )
    def patch(self, request: Request, slug: str) -> Response:
        settings = validated(RuleSettings, request.data, partial=True)
        return Response(
            RuleSettings(rules.configure(project=self.project, actor=self.member, **settings)).data
        )


class CasesAPI(ProjectAPI):
    @extend_schema(summary="List who is paused, flagged or excluded, with the evidence", responses=Cases)
    def get(self, request: Request, slug: str) -> Response:
        guest_links.refresh_scorecards(self.project)
        found: dict[str, Any] = {kind: moderation.cases(self.project, kind) for kind in moderation.CASES}
        return Response(Cases(found | {"limit_store_reachable": limits.reachable()}).data)


class StandingAPI(ProjectAPI):
    @extend_schema(summary="Reinstate, pause or exclude", request=StandingInput, responses=MemberOutput)
    def put(self, request: Request, slug: str, member_id: int) -> Response:
        subject = get_object_or_404(self.project.members, pk=member_id)
        moderation.decide(member=subject, actor=self.member, **validated(StandingInput, request.data))
        return Response(MemberOutput(subject).data)


class OwnLimitsAPI(ProjectAPI):
    @extend_schema(summary="Read a member's own limits", responses=OwnLimits)
    def get(self, request: Request, slug: str, member_id: int) -> Response:
        return Response(moderation.overrides(get_object_or_404(self.project.members, pk=member_id)))

    @extend_schema(
        summary="Replace a member's own limits; null lifts one, and one left out is the project's",
        request=OwnLimits,
        responses=OwnLimits,
    )
    def put(self, request: Request, slug: str, member_id: int) -> Response:
        subject = get_object_or_404(self.project.members, pk=member_id)
        moderation.set_overrides(member=subject, actor=self.member, **validated(OwnLimits, request.data))
        return Response(moderation.overrides(subject))


class AuditAPI(ProjectAPI):
    @extend_schema(summary="Read the audit log, latest first", parameters=[LogQuery], responses=LogPage)
    def get(self, request: Request, slug: str) -> Response:
        entries, before = moderation.log(self.project, **validated(LogQuery, request.query_params))
        return Response(LogPage({"entries": entries, "before": before}).data)
