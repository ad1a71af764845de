from functools import partial
from typing import Any

from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import ProjectAPI
from annotation.api.item_input import BulkInput, ItemFilter, ItemQuery
from annotation.domain import browsing, bulk, history, labels
from annotation.models import Item, Project
from labelwright.api import validated


def _names(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), **{"allow_null": True, **options})


class ItemOutput(serializers.Serializer):
    """It describes `_item`, which is several times quicker than a serializer."""

    item = serializers.IntegerField(help_text="Its number in this API and in the pages' addresses.")
    id = serializers.CharField(allow_null=True, help_text="The id that it was imported with.")
    text = serializers.CharField()
    labels = _names(help_text="The final label; null if there is none.")
    confidence = serializers.FloatField(allow_null=True)
    state = serializers.ChoiceField(Item.State.choices)
    votes = serializers.IntegerField()
    side = serializers.CharField()
    columns = serializers.DictField()

    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {"source": serializers.CharField(allow_null=True)}


class ItemPage(serializers.Serializer):
    items = ItemOutput(many=True)
    previous = serializers.IntegerField(allow_null=True)
    next = serializers.IntegerField(allow_null=True)


class EventOutput(serializers.Serializer):
    kind = serializers.CharField(help_text=", ".join(history.KINDS))
    at = serializers.DateTimeField()
    by = serializers.CharField(allow_null=True)
    labels = _names()
    in_force = serializers.BooleanField()
    remarks = _names(allow_null=False)
    note = serializers.CharField()


class ItemDetail(ItemOutput):
    removed = serializers.BooleanField()
    gold = _names()
    reason = serializers.CharField(help_text="Why the final label is not the majority's; else empty.")
    history = EventOutput(many=True)
    suggestions = serializers.ListField(child=serializers.DictField())
    duplicates = serializers.ListField(child=serializers.IntegerField())


class BulkOutput(serializers.Serializer):
    items = serializers.IntegerField(help_text="How many items the action applies to.")
    job = serializers.IntegerField(allow_null=True, help_text="Null if it is done already.")
    runs = serializers.ListField(
        child=serializers.IntegerField(), help_text="For `erase`: the runs that learned from the items."
    )


def _answer(project: Project, answer: str | None) -> list[str] | None:
    return None if answer is None else labels.of(project).names(answer)


def _item(project: Project, item: Item) -> dict[str, Any]:
    return {
        "item": item.pk,
        "id": item.ref or None,
        "text": item.text,
        "labels": _answer(project, item.answer),
        "confidence": item.confidence,
        "source": item.source,
        "state": item.state,
        "votes": item.vote_count,
        "side": "test" if item.is_test else "train",
        "columns": item.data or {},
    }


class ItemsAPI(ProjectAPI):
    @extend_schema(summary="List, search and filter items", parameters=[ItemQuery], responses=ItemPage)
    def get(self, request: Request, slug: str) -> Response:
        page = browsing.page(self.project, **validated(ItemQuery, request.query_params))
        items = [_item(self.project, item) for item in page.items]
        return Response({"items": items, "previous": page.previous, "next": page.next})


class ItemCountAPI(ProjectAPI):
    @extend_schema(
        summary="Count the items that match",
        parameters=[ItemFilter],
        responses=inline_serializer("ItemCount", {"count": serializers.IntegerField()}),
    )
    def get(self, request: Request, slug: str) -> Response:
        return Response(
            {"count": browsing.count(self.project, **validated(ItemFilter, request.query_params))}
        )


class ItemAPI(ProjectAPI):
    @extend_schema(summary="Read an item with its whole history", responses=ItemDetail)
    def get(self, request: Request, slug: str, item_id: int) -> Response:
        item = history.find(self.project, item_id)
        past, names = history.of(self.project, item), partial(_answer, self.project)
        events = [
            {**vars(event), "by": event.by and event.by.name, "labels": names(event.answer)}
            for event in past.events
        ]
        suggestions = [
            {"source": each.source, "labels": names(each.answer), "confidence": each.confidence}
            for each in past.suggestions
        ]
        return Response(
            _item(self.project, item)
            | {"removed": item.removed, "gold": names(item.gold_answer), "reason": past.reason}
            | {"history": EventOutput(events, many=True).data, "suggestions": suggestions}
            | {"duplicates": past.duplicates}
        )


class BulkAPI(ProjectAPI):
    @extend_schema(
        summary="Rule, make gold, requeue, remove, restore or erase items",
        request=BulkInput,
        responses={200: BulkOutput, 202: BulkOutput},
    )
    def post(self, request: Request, slug: str) -> Response:
        given = validated(BulkInput, request.data)
        answer = labels.answer_named(self.project, given["labels"]) if "labels" in given else None
        items = bulk.chosen(self.project, ids=given.get("ids"), filters=given.get("filter", {}))
        done = bulk.start(actor=self.member, action=given["action"], items=items, answer=answer)
        body = {"items": done.items, "job": done.job and done.job.pk, "runs": done.runs}
        return Response(body, status=202 if done.job else 200)
