from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.addresses import client_address
from annotation.api.base import ProjectAPI
from annotation.domain import labels
from annotation.formats.limits import ID_CHARACTERS
from labelwright.api import validated
from training.api.deployment import MAX_NUMBER
from training.domain import feedback, feedback_decisions, inbox, quotas, runs, senders
from training.models.feedback import FeedbackText, Sender

MAX_ID = 2**63 - 1


def _label_names(**options: Any) -> Any:
    return serializers.ListField(child=serializers.CharField(), max_length=labels.MAX_LABELS, **options)


class FeedbackInput(serializers.Serializer):
    text = serializers.CharField(
        default="", allow_blank=True, trim_whitespace=False, max_length=feedback.MAX_TEXT
    )
    labels = _label_names(help_text="The right labels, by name.")
    user = serializers.CharField(max_length=200, help_text="Your own name or id for the end user.")
    id = serializers.CharField(
        default="",
        allow_blank=True,
        allow_null=True,
        max_length=ID_CHARACTERS,
        help_text="Your id for the text.",
    )
    run = serializers.IntegerField(
        default=None, allow_null=True, min_value=1, max_value=MAX_NUMBER, help_text="The run that predicted."
    )
    row = serializers.DictField(default=None, help_text="The cells, for a model that reads columns.")


class InboxFilter(serializers.Serializer):
    state = serializers.ChoiceField(FeedbackText.State.values, default=FeedbackText.State.WAITING)
    sender = serializers.IntegerField(default=None, min_value=1, max_value=MAX_ID)
    via = serializers.CharField(default="", allow_blank=True)
    page = serializers.IntegerField(default=1, min_value=1, max_value=10**6)


class Decided(serializers.Serializer):
    id = serializers.IntegerField(min_value=1, max_value=MAX_ID)
    labels = _label_names(required=False, help_text="To accept: the labels that you accept.")


class DecisionInput(serializers.Serializer):
    action = serializers.ChoiceField(["accept", "send", "dismiss"])
    texts = serializers.ListField(child=Decided(), max_length=feedback_decisions.MAX_AT_ONCE)

    def validate(self, asked: dict[str, Any]) -> dict[str, Any]:
        # A sender may change their word after the lead has read it, so the lead names what is accepted.
        if asked["action"] == "accept" and not all("labels" in text for text in asked["texts"]):
            raise serializers.ValidationError("To accept a text, give the labels that you accept.")
        return asked


class SenderOutput(serializers.ModelSerializer):
    class Meta:
        model = Sender
        fields = ["id", "name", "accepted", "dismissed", "blocked"]


class BlockInput(serializers.Serializer):
    blocked = serializers.BooleanField()


class RouteInput(serializers.Serializer):
    via = serializers.CharField(help_text="One of the inbox's `routes`.")


class FeedbackAPI(ProjectAPI):
    serving = True

    @extend_schema(summary="Send an end user's correction", request=FeedbackInput, responses={202: None})
    def post(self, request: Any, slug: str) -> Response:
        project, key, sent = self.project, request.auth, validated(FeedbackInput, request.data)
        answer = labels.answer_named(project, sent["labels"])
        caller = quotas.caller(self.member, key)
        quotas.charge_feedback(
            member=self.member, user=sent["user"], caller=caller, address=client_address(request)
        )
        feedback.receive(
            project=project,
            sender=sent["user"],
            text=sent["text"],
            answer=answer,
            via=f"{key.name} ({key.prefix}…)" if key else "A browser",
            row=sent["row"],
            ref=sent["id"] or "",
            # A run that has been deleted since is no reason to lose the correction.
            run=sent["run"] and runs.of(project).filter(number=sent["run"]).first(),
        )
        return Response({"detail": "The feedback waits for a lead."}, status=202)


class InboxAPI(ProjectAPI):
    @extend_schema(summary="Read the feedback inbox", parameters=[InboxFilter], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str) -> Response:
        project, asked = self.project, validated(InboxFilter, request.query_params)
        start, known = (asked.pop("page") - 1) * inbox.PAGE_SIZE, labels.of(project)
        found = inbox.texts(project, **asked)
        texts = [
            {
                "id": entry.text.pk,
                "text": entry.text.text,
                "row": entry.text.columns,
                "item": entry.text.item_id,
                "is_test": entry.is_test,
                "predicted": None if entry.predicted is None else known.names(entry.predicted),
                "final": None if entry.final is None else known.names(entry.final),
                "proposals": [
                    {
                        "labels": known.names(proposal.answer),
                        "count": proposal.count,
                        "senders": SenderOutput(proposal.senders, many=True).data,
                    }
                    for proposal in entry.proposals
                ],
            }
            for entry in inbox.entries(project, list(found[start : start + inbox.PAGE_SIZE]))
        ]
        return Response({"count": found.count(), "texts": texts, "routes": dict(inbox.routes(project))})

    @extend_schema(
        summary="Accept feedback, send it to the annotators, or dismiss it",
        request=DecisionInput,
        responses=OpenApiTypes.OBJECT,
    )
    def post(self, request: Request, slug: str) -> Response:
        project, asked = self.project, validated(DecisionInput, request.data)
        if asked["action"] == "accept":
            answers = {text["id"]: labels.answer_named(project, text["labels"]) for text in asked["texts"]}
            return Response(feedback_decisions.accept(project=project, answers=answers, actor=self.member))
        decide = (
            feedback_decisions.send_to_annotators if asked["action"] == "send" else feedback_decisions.dismiss
        )
        return Response(
            decide(project=project, ids=[text["id"] for text in asked["texts"]], actor=self.member)
        )


class DropRouteAPI(ProjectAPI):
    @extend_schema(
        summary="Drop all waiting feedback from one key or page",
        request=RouteInput,
        responses=OpenApiTypes.OBJECT,
    )
    def post(self, request: Request, slug: str) -> Response:
        asked = validated(RouteInput, request.data)
        return Response({"dropped": senders.drop_route(project=self.project, actor=self.member, **asked)})


class SenderAPI(ProjectAPI):
    @extend_schema(
        summary="Block or unblock a sender of feedback", request=BlockInput, responses=SenderOutput
    )
    def patch(self, request: Request, slug: str, sender_id: int) -> Response:
        sender = get_object_or_404(senders.of(self.project), pk=sender_id)
        change = senders.block if validated(BlockInput, request.data)["blocked"] else senders.unblock
        change(sender=sender, actor=self.member)
        sender.refresh_from_db()
        return Response(SenderOutput(sender).data)
