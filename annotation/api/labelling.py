"""What the labelling screen needs besides the queue."""

from typing import Any

from django.middleware.csrf import get_token
from django.template.loader import render_to_string
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.conventions import LabelText
from annotation.api.queue import LabellingAPI
from annotation.domain import convention_diff, conventions, label_status, labels, own_votes, public_ids
from annotation.models import Member, Vote
from labelwright.api import validated


class ScreenState(serializers.Serializer):
    owner = serializers.CharField(help_text="Names the member, so that unsent votes stay theirs.")
    csrf = serializers.CharField()
    convention = serializers.IntegerField()
    seen = serializers.IntegerField(help_text="The last version that the member has read.")
    labels_stamp = serializers.CharField()
    labels = LabelText(many=True)
    convention_html = serializers.CharField()
    changes_html = serializers.CharField(allow_blank=True, help_text="What changed since `seen`.")


class SeenInput(serializers.Serializer):
    version = serializers.IntegerField(min_value=0)


class ProposalInput(serializers.Serializer):
    name = serializers.CharField()
    definition = serializers.CharField(required=False, allow_blank=True)


class OwnVoteFilter(serializers.Serializer):
    q = serializers.CharField(required=False, allow_blank=True, max_length=200, help_text="Part of the text.")
    label: Any = serializers.IntegerField(required=False, min_value=1, help_text="A label's id.")
    kind = serializers.ChoiceField(list(own_votes.KINDS), required=False, allow_blank=True)
    before = serializers.IntegerField(required=False, min_value=1, max_value=2**62)


class OwnVote(serializers.Serializer):
    id = serializers.IntegerField(help_text="The item's. Vote on it again to correct the vote.")
    text = serializers.CharField()
    columns = serializers.DictField()
    label_ids = serializers.ListField(child=serializers.IntegerField(), allow_null=True)
    unsure = serializers.BooleanField()
    note = serializers.CharField()
    convention = serializers.IntegerField()
    created_at = serializers.DateTimeField()


class OwnVotes(serializers.Serializer):
    votes = OwnVote(many=True)
    before = serializers.IntegerField(allow_null=True, help_text="Pass it to get older votes.")


def outbox_owner(member: Member) -> str:
    """The id alone could come again, on a new site at the same address."""
    return f"{member.pk}-{member.joined_at.timestamp():.0f}"


def screen_state(request: Any, member: Member) -> dict[str, Any]:
    project, seen = member.project, member.seen_version
    offered = label_status.offered_to(member)
    changes_html = ""
    # A newcomer has no older version to unlearn.
    if 0 < seen < project.convention_version and (
        changes := convention_diff.between(project, seen, project.convention_version)
    ):
        notes = project.conventions.filter(version__gt=seen).exclude(note="").order_by("version")
        changes_html = render_to_string(
            "conventions/changes.html", {"changes": changes, "notes": notes.values_list("note", flat=True)}
        )
    return {
        "owner": outbox_owner(member),
        "csrf": get_token(request),
        "convention": project.convention_version,
        "seen": seen,
        "labels_stamp": project.labels_stamp,
        "labels": [conventions.describe(label) for label in offered],
        "convention_html": render_to_string(
            "conventions/body.html", {"guidance": project.guidance, "labels": offered}
        ),
        "changes_html": changes_html,
    }


def own_vote(member: Member, vote: Vote) -> dict[str, Any]:
    project, data = member.project, vote.item.data or {}
    return {
        "id": public_ids.conceal(project, vote.item_id),
        "text": vote.item.text,
        "columns": {name: data[name] for name in project.shown_columns if name in data},
        "label_ids": None
        if vote.answer is None
        else [label.pk for label in labels.of(project).of(vote.answer)],
        "unsure": vote.unsure,
        "note": vote.note,
        "convention": vote.convention_version,
        "created_at": vote.created_at,
    }


class ScreenAPI(LabellingAPI):
    @extend_schema(summary="Read what the labelling screen shows beside the text", responses=ScreenState)
    def get(self, request: Request, slug: str) -> Response:
        return Response(screen_state(request._request, self.member), headers={"Cache-Control": "no-store"})


class SeenAPI(LabellingAPI):
    @extend_schema(summary="Say that you have read a version", request=SeenInput, responses={204: None})
    def post(self, request: Request, slug: str) -> Response:
        conventions.mark_seen(member=self.member, **validated(SeenInput, request.data))
        return Response(status=204)


class ProposalsAPI(LabellingAPI):
    @extend_schema(
        summary="Propose a label, and get it to vote with", request=ProposalInput, responses=LabelText
    )
    def post(self, request: Request, slug: str) -> Response:
        label = label_status.propose(member=self.member, **validated(ProposalInput, request.data))
        return Response(conventions.describe(label))


class OwnVotesAPI(LabellingAPI):
    guests = False

    @extend_schema(
        summary="List your own votes, newest first", parameters=[OwnVoteFilter], responses=OwnVotes
    )
    def get(self, request: Request, slug: str) -> Response:
        votes, before = own_votes.page(self.member, **validated(OwnVoteFilter, request.query_params))
        return Response({"votes": [own_vote(self.member, vote) for vote in votes], "before": before})
