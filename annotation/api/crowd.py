"""Guest links and crowd batches."""

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import ProjectAPI
from annotation.domain import batch_reviews, batches, guest_links, guests
from annotation.models.crowd import Batch, GuestLink
from annotation.views.crowd import batch_file, review_file
from annotation.views.downloads import download
from labelwright import links
from labelwright.api import validated

FILE = {(200, "*/*"): OpenApiTypes.BINARY}
LINK_SETTINGS = ["name", "max_guests", "votes_per_guest", "needs_id", "consent", "content_warning", "exits"]


class NewGuestLink(serializers.ModelSerializer):
    days = serializers.IntegerField(min_value=1, max_value=guest_links.MOST_DAYS, required=False)
    exits = serializers.DictField(
        child=serializers.CharField(max_length=guest_links.LONGEST_EXIT),
        required=False,
        help_text="A completion code or URL for done, no_work, opted_out, screened_out and paused.",
    )

    class Meta:
        model = GuestLink
        fields = [*LINK_SETTINGS, "days"]


class GuestLinkOutput(serializers.ModelSerializer):
    url = serializers.SerializerMethodField()
    guests = serializers.IntegerField(source="guest_count", default=0)

    class Meta:
        model = GuestLink
        fields = ["id", "url", *LINK_SETTINGS, "guests", "expires_at", "revoked"]

    def get_url(self, link: GuestLink) -> str:
        return links.absolute(link.get_absolute_url(), self.context["request"])


class PaymentsQuery(serializers.Serializer):
    link = serializers.IntegerField(required=False, min_value=1, max_value=2**62)
    format = serializers.ChoiceField(["csv", "jsonl", "xlsx"], default="csv")


class NewBatch(serializers.Serializer):
    platform = serializers.ChoiceField(Batch.Platform.choices)
    size = serializers.IntegerField(min_value=1, max_value=batches.MAX_ITEMS, default=batches.DEFAULT_SIZE)
    gold_share = serializers.FloatField(min_value=0, max_value=0.5, default=batches.DEFAULT_GOLD_SHARE)


class BatchOutput(serializers.ModelSerializer):
    class Meta:
        model = Batch
        fields = ["id", "platform", "size", "gold", "closed", "created_at"]


class BatchResults(serializers.Serializer):
    results = serializers.FileField(help_text="The platform's result file, once it has been imported.")
    flagged = serializers.ChoiceField(list(batch_reviews.FLAGGED), default="leave")


class GuestLinksAPI(ProjectAPI):
    @extend_schema(summary="List the guest links", responses=GuestLinkOutput(many=True))
    def get(self, request: Request, slug: str) -> Response:
        found = guest_links.of(self.project)
        return Response(GuestLinkOutput(found, many=True, context={"request": request}).data)

    @extend_schema(summary="Make a guest link", request=NewGuestLink, responses={201: GuestLinkOutput})
    def post(self, request: Request, slug: str) -> Response:
        settings = validated(NewGuestLink, request.data)
        link = guest_links.create(project=self.project, actor=self.member, **settings)
        return Response(GuestLinkOutput(link, context={"request": request}).data, status=201)


class GuestLinkAPI(ProjectAPI):
    @extend_schema(summary="Revoke a guest link", responses={204: None})
    def delete(self, request: Request, slug: str, link_id: int) -> Response:
        guest_links.revoke(link=get_object_or_404(self.project.guest_links, pk=link_id), actor=self.member)
        return Response(status=204)


class GuestsAPI(ProjectAPI):
    @extend_schema(
        summary="Export each guest's work, for payment", parameters=[PaymentsQuery], responses=FILE
    )
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        query = validated(PaymentsQuery, request.query_params)
        link = get_object_or_404(self.project.guest_links, pk=query["link"]) if "link" in query else None
        return download(guest_links.payments(self.project, link), query["format"], f"{slug}-guests")


class ResumeAPI(ProjectAPI):
    @extend_schema(
        summary="Make a link by which a guest resumes in another browser",
        request=None,
        responses={201: inline_serializer("ResumeLink", {"link": serializers.URLField()})},
    )
    def post(self, request: Request, slug: str, guest_id: int) -> Response:
        subject = get_object_or_404(self.project.members, pk=guest_id, guest__isnull=False)
        path = guests.resume_path(member=subject, actor=self.member)
        return Response({"link": links.absolute(path, request)}, status=201)


class BatchesAPI(ProjectAPI):
    @extend_schema(summary="List the crowd batches", responses=BatchOutput(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return Response(BatchOutput(self.project.batches.order_by("-pk"), many=True).data)

    @extend_schema(summary="Make a crowd batch", request=NewBatch, responses={201: BatchOutput})
    def post(self, request: Request, slug: str) -> Response:
        batch = batches.create(project=self.project, actor=self.member, **validated(NewBatch, request.data))
        return Response(BatchOutput(batch).data, status=201)


class BatchAPI(ProjectAPI):
    @extend_schema(summary="Close a batch, so that its items can go out again", responses={204: None})
    def delete(self, request: Request, slug: str, batch_id: int) -> Response:
        batches.close(batch=get_object_or_404(self.project.batches, pk=batch_id), actor=self.member)
        return Response(status=204)


class BatchFileAPI(ProjectAPI):
    @extend_schema(summary="Download a batch's tasks, or its HTML page with the convention", responses=FILE)
    def get(self, request: Request, slug: str, batch_id: int, part: str) -> HttpResponseBase:
        return batch_file(get_object_or_404(self.project.batches, pk=batch_id), part)


class BatchReviewAPI(ProjectAPI):
    @extend_schema(
        summary="Write the approve/reject file", request={"multipart/form-data": BatchResults}, responses=FILE
    )
    def post(self, request: Request, slug: str) -> HttpResponseBase:
        return review_file(self.member, **validated(BatchResults, request.data))
