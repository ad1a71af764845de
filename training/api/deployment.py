from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api import KeySerializer, NewKeySerializer
from annotation.api.base import ProjectAPI
from annotation.domain import labels
from annotation.models import Role
from labelwright.api import validated
from training.domain import application_keys, deployments, gate, monitoring, runs, serving, thresholds
from training.views.deployment import model_file
from training.views.serving_settings import public_link

MAX_NUMBER = 2**31 - 1


class DeployInput(serializers.Serializer):
    run = serializers.IntegerField(min_value=1, max_value=MAX_NUMBER)
    reason = serializers.CharField(
        default="", allow_blank=True, max_length=1000, help_text="Overrides the gate, and is logged."
    )


class RollbackInput(serializers.Serializer):
    run = serializers.IntegerField(
        default=None, min_value=1, max_value=MAX_NUMBER, help_text="Default: the one before the current."
    )


class ServingInput(serializers.Serializer):
    min_confidence = serializers.FloatField(required=False, min_value=0, max_value=1)
    public = serializers.BooleanField(required=False, help_text="Whether the public page is open.")


class ThresholdInput(serializers.Serializer):
    label: Any = serializers.CharField()
    precision = serializers.FloatField(required=False, min_value=0.01, max_value=1)
    recall = serializers.FloatField(required=False, min_value=0.01, max_value=1)

    def validate(self, asked: dict[str, Any]) -> dict[str, Any]:
        if "precision" in asked and "recall" in asked:
            raise serializers.ValidationError("Give a precision or a recall, not both.")
        return asked


class Switch(serializers.Serializer):
    run = serializers.IntegerField(source="run.number")
    is_rollback = serializers.BooleanField()
    reason = serializers.CharField()
    created_at = serializers.DateTimeField()


class ServingOutput(serializers.Serializer):
    run = serializers.IntegerField(allow_null=True)
    min_confidence = serializers.FloatField()
    thresholds = serializers.ListField(child=serializers.DictField())
    public_url = serializers.CharField(allow_null=True)
    history = Switch(many=True, help_text="The latest 50 switches, newest first.")


class GateOutput(serializers.Serializer):
    passed = serializers.BooleanField()
    checks = serializers.ListField(child=serializers.DictField())
    unjudged = serializers.ListField(child=serializers.CharField(), help_text="Too few test items.")


class Period(serializers.Serializer):
    days = serializers.ChoiceField(list(monitoring.PERIODS), default=7)


class ServingAPI(ProjectAPI):
    role = Role.ADMIN
    roles = {"GET": Role.LEAD}

    def state(self) -> Response:
        state = serving.of(self.project)
        shown = {
            "run": state.deployment.run.number if state.deployment else None,
            "min_confidence": state.min_confidence,
            "thresholds": [each | {"label": each["label"].name} for each in thresholds.listed(state)],
            "public_url": public_link(state, self.request),
            "history": deployments.history(self.project)[:50],
        }
        return Response(ServingOutput(shown).data)


class DeploymentAPI(ServingAPI):
    @extend_schema(summary="See what is deployed", responses=ServingOutput)
    def get(self, request: Request, slug: str) -> Response:
        return self.state()

    @extend_schema(summary="Deploy a run", request=DeployInput, responses=ServingOutput)
    def post(self, request: Request, slug: str) -> Response:
        asked = validated(DeployInput, request.data)
        run = runs.find(self.project, asked["run"])
        deployments.deploy(run=run, actor=self.member, reason=asked["reason"])
        return self.state()

    @extend_schema(
        summary="Set abstaining and the public page", request=ServingInput, responses=ServingOutput
    )
    def patch(self, request: Request, slug: str) -> Response:
        asked = validated(ServingInput, request.data, partial=True)
        if "min_confidence" in asked:
            least = asked["min_confidence"]
            thresholds.set_min_confidence(project=self.project, actor=self.member, min_confidence=least)
        if "public" in asked:
            serving.set_public(project=self.project, actor=self.member, public=asked["public"])
        return self.state()

    @extend_schema(summary="Stop serving", responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        deployments.stop(project=self.project, actor=self.member)
        return Response(status=204)


class RollbackAPI(ServingAPI):
    @extend_schema(summary="Roll back to an earlier run", request=RollbackInput, responses=ServingOutput)
    def post(self, request: Request, slug: str) -> Response:
        number = validated(RollbackInput, request.data)["run"]
        run = runs.find(self.project, number) if number else None
        deployments.roll_back(project=self.project, actor=self.member, run=run)
        return self.state()


class ThresholdAPI(ServingAPI):
    @extend_schema(
        summary="Aim a label at a precision or a recall; with neither, remove its threshold",
        request=ThresholdInput,
        responses=ServingOutput,
    )
    def post(self, request: Request, slug: str) -> Response:
        asked = validated(ThresholdInput, request.data)
        label = labels.of(self.project).named(asked.pop("label"))
        if asked:
            measure, target = asked.popitem()
            thresholds.aim(
                project=self.project, actor=self.member, label=label, measure=measure, target=target
            )
        else:
            thresholds.clear(project=self.project, actor=self.member, label=label)
        return self.state()


class GateAPI(ProjectAPI):
    @extend_schema(summary="See what the gate says of a run", responses=GateOutput)
    def get(self, request: Request, slug: str, number: int) -> Response:
        verdict = gate.judge(runs.find_finished(self.project, number))
        checks = [check._asdict() for check in verdict.checks]
        return Response({"passed": verdict.passed, "checks": checks, "unjudged": verdict.unjudged})


class ModelAPI(ProjectAPI):
    @extend_schema(
        summary="Download a run's model", responses={(200, "application/octet-stream"): OpenApiTypes.BINARY}
    )
    def get(self, request: Request, slug: str, number: int) -> HttpResponseBase:
        return model_file(self.project, number)


class MonitoringAPI(ProjectAPI):
    @extend_schema(
        summary="Compare the deployed run's traffic with its test items",
        parameters=[Period],
        responses=OpenApiTypes.OBJECT,
    )
    def get(self, request: Request, slug: str) -> Response:
        deployment = serving.deployed(serving.of(self.project))
        report = monitoring.report(deployment, **validated(Period, request.query_params))
        return Response(
            {
                "run": deployment.run.number,
                "predictions": report.live.count,
                "unlabelled": report.unlabelled,
                "confidence": {"live": report.confidence, "expected": report.expected_confidence},
                "labels": [share._asdict() | {"label": share.label.name} for share in report.mix],
                "volume": [{"from": start, "predictions": count} for start, count in report.volume],
                "feedback_disagreeing": report.disagreeing,
                "warnings": report.warnings,
            }
        )


class ApplicationKeysAPI(ProjectAPI):
    role = Role.ADMIN

    @extend_schema(summary="List the applications' keys", responses=KeySerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return Response(KeySerializer(application_keys.of(self.project), many=True).data)

    @extend_schema(
        summary="Make a key that can only predict and send feedback",
        request=KeySerializer,
        responses={201: NewKeySerializer},
    )
    def post(self, request: Request, slug: str) -> Response:
        key, secret = application_keys.create(actor=self.member, **validated(KeySerializer, request.data))
        return Response({"id": key.pk, "key": secret}, status=201)


class ApplicationKeyAPI(ProjectAPI):
    role = Role.ADMIN

    @extend_schema(summary="Revoke an application's key", responses={204: None})
    def delete(self, request: Request, slug: str, key_id: int) -> Response:
        key = get_object_or_404(application_keys.of(self.project), pk=key_id)
        application_keys.revoke(key=key, actor=self.member)
        return Response(status=204)
