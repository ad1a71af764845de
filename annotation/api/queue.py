"""The calls that an annotator's client makes."""

from collections.abc import Sequence
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import answers
from annotation.api.base import ProjectAPI
from annotation.domain import labels, public_ids, queue, slots, votes
from annotation.domain.holdings import Holding
from annotation.models import Label, Role


class VoteInput(serializers.Serializer):
    item = serializers.IntegerField(
        min_value=0, max_value=public_ids.LIMIT - 1, help_text="An id from the queue."
    )
    labels: Any = serializers.ListField(
        child=serializers.CharField(), required=False, max_length=labels.MAX_LABELS, help_text="Names."
    )
    label_ids = serializers.ListField(child=serializers.IntegerField(), required=False, max_length=1000)
    skip = serializers.BooleanField(default=False)
    undo = serializers.BooleanField(default=False, help_text="Withdraw your vote on the item.")
    unsure = serializers.BooleanField(default=False)
    note = serializers.CharField(default="", allow_blank=True, max_length=2000, help_text="For the lead.")
    key = serializers.CharField(
        default=None, allow_null=True, max_length=64, help_text="A vote is stored once per key."
    )
    seconds = serializers.FloatField(default=None, allow_null=True, min_value=0, max_value=1e9)
    convention = serializers.IntegerField(
        default=None, allow_null=True, min_value=0, help_text="The version seen."
    )

    def validate(self, vote: dict[str, Any]) -> dict[str, Any]:
        if ("labels" in vote) + ("label_ids" in vote) + vote["skip"] + vote["undo"] != 1:
            raise serializers.ValidationError("Give exactly one of labels, label_ids, skip and undo.")
        return vote


class QueueItem(serializers.Serializer):
    id = serializers.IntegerField()
    text = serializers.CharField()
    columns = serializers.DictField(required=False, help_text="The columns that the lead chose to show.")
    suggestion = serializers.ListField(
        child=serializers.IntegerField(), required=False, help_text="Label ids."
    )
    likeliest = serializers.ListField(
        child=serializers.IntegerField(), required=False, help_text="Label ids."
    )


class Queue(serializers.Serializer):
    items = QueueItem(many=True)
    convention = serializers.IntegerField(help_text="The convention's current version.")
    labels_stamp = serializers.CharField(help_text="Changes whenever the labels do.")


class LabellingAPI(ProjectAPI):
    role = Role.ANNOTATOR
    guests = True

    def holdings(self, held: Sequence[Holding]) -> Response:
        project = self.project
        items = [self._item(holding) for holding in held]
        return Response(
            {"items": items, "convention": project.convention_version, "labels_stamp": project.labels_stamp}
        )

    def _item(self, holding: Holding) -> dict[str, Any]:
        project = self.project
        item: dict[str, Any] = {"id": public_ids.conceal(project, holding.item_id), "text": holding.text}
        if project.shown_columns:
            data = holding.data
            item["columns"] = {name: data[name] for name in project.shown_columns if name in data}
        if holding.suggested is not None:
            known = labels.of(project)
            item["suggestion"] = [label.pk for label in known.of(holding.suggested)]
            item["likeliest"] = [known.with_id(pk).pk for pk in answers.decode(holding.ranking or "")]
        return item


class QueueAPI(LabellingAPI):
    @extend_schema(summary="Take items to label", request=None, responses=Queue)
    def post(self, request: Request, slug: str) -> Response:
        return self.holdings(queue.serve(member=self.member))

    @extend_schema(summary="Give back the items that you hold", responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        slots.release(self.member)
        return Response(status=204)


class VotesAPI(LabellingAPI):
    # One instance serves all requests: building its fields costs more than storing the vote.
    vote_input = VoteInput()

    @extend_schema(summary="Vote, skip or undo", request=VoteInput, responses=Queue)
    def post(self, request: Request, slug: str) -> Response:
        vote = self.vote_input.run_validation(request.data)
        held = votes.cast(
            member=self.member,
            item_id=public_ids.reveal(self.project, vote["item"]),
            chosen=self._chosen(vote),
            convention_version=vote["convention"],
            **{name: vote[name] for name in ("undo", "key", "unsure", "note", "seconds")},
        )
        return self.holdings(held)

    def _chosen(self, vote: dict[str, Any]) -> list[Label] | None:
        known = labels.of(self.project)
        if "labels" in vote:
            return [known.named(name) for name in vote["labels"]]
        return [known.with_id(pk) for pk in vote["label_ids"]] if "label_ids" in vote else None
