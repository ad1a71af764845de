"""The review queue, rulings, gold and qualification."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import ProjectAPI
from annotation.domain import gold, labels, qualification, review, rulings
from annotation.models import Item, Project, Role
from annotation.models.quality import Ruling
from labelwright.api import validated

PAGE_SIZE = 100


class LabelsInput(serializers.Serializer):
    labels = serializers.ListField(child=serializers.CharField(), max_length=labels.MAX_LABELS)


class ReviewQuery(serializers.Serializer):
    list = serializers.ChoiceField([*review.LISTS], default="disputed")
    limit = serializers.IntegerField(min_value=1, max_value=PAGE_SIZE, default=20)


class OlderQuery(serializers.Serializer):
    before = serializers.IntegerField(
        min_value=1, max_value=2**62, default=2**62, help_text="The last id seen."
    )


class RulingInput(LabelsInput):
    item = serializers.IntegerField(min_value=1, max_value=2**62, help_text="As the review queue gives it.")
    gold = serializers.BooleanField(default=False)
    example = serializers.BooleanField(default=False)


class GoldInput(LabelsInput):
    explanation = serializers.CharField(max_length=gold.LONGEST_NOTE, allow_blank=True, required=False)


class ExamSettings(serializers.Serializer):
    required = serializers.BooleanField()  # type: ignore[assignment]
    practice_items = serializers.IntegerField()
    test_items = serializers.IntegerField()
    pass_mark = serializers.FloatField()


class ExamAnswerInput(LabelsInput):
    number = serializers.IntegerField(min_value=1, max_value=1000)


def _names(project: Project, answer: str | None) -> list[str] | None:
    return None if answer is None else labels.of(project).names(answer)


def _ruling(project: Project, ruling: Ruling) -> dict[str, Any]:
    return {
        "id": ruling.pk,
        "item": ruling.item_id,
        "labels": _names(project, ruling.answer),
        "by": ruling.actor and ruling.actor.name,
        "gold": ruling.made_gold,
        "example": ruling.made_example,
        "created_at": ruling.created_at,
        "undone_at": ruling.undone_at,
    }


class ReviewAPI(ProjectAPI):
    @extend_schema(
        summary="Read the head of the review queue", parameters=[ReviewQuery], responses=OpenApiTypes.OBJECT
    )
    def get(self, request: Request, slug: str) -> Response:
        query, project = validated(ReviewQuery, request.query_params), self.project
        queue = review.Queue(project)
        items = [
            {
                "id": case.item.pk,
                "text": case.item.text,
                "labels": _names(project, case.item.answer),
                "confidence": case.item.confidence,
                "why": case.why,
                "suggested": _names(project, case.suggested),
                "votes": [
                    {"annotator": vote.member.name, "labels": _names(project, vote.answer)}
                    | {"unsure": vote.unsure, "note": vote.note}
                    for vote in case.votes
                ],
            }
            for case in queue.cases(queue.waiting(query["list"])[: query["limit"]])
        ]
        return Response({"counts": queue.counts, "computed_at": queue.quality.report_at, "items": items})


class RulingsAPI(ProjectAPI):
    @extend_schema(
        summary="List rulings, 100 at a time", parameters=[OlderQuery], responses=OpenApiTypes.OBJECT
    )
    def get(self, request: Request, slug: str) -> Response:
        found = rulings.history(self.project, **validated(OlderQuery, request.query_params))[:PAGE_SIZE]
        return Response({"rulings": [_ruling(self.project, ruling) for ruling in found]})

    @extend_schema(summary="Rule on an item", request=RulingInput, responses={201: OpenApiTypes.OBJECT})
    def post(self, request: Request, slug: str) -> Response:
        data, project = validated(RulingInput, request.data), self.project
        answer = labels.answer_named(project, data.pop("labels"))
        ruling = rulings.rule_one(
            project=project, item_id=data.pop("item"), answer=answer, actor=self.member, **data
        )
        return Response(_ruling(project, ruling), status=201)


class RulingAPI(ProjectAPI):
    @extend_schema(summary="Undo a ruling", responses={204: None})
    def delete(self, request: Request, slug: str, ruling_id: int) -> Response:
        rulings.undo(project=self.project, ruling_id=ruling_id, actor=self.member)
        return Response(status=204)


class GoldAPI(ProjectAPI):
    @extend_schema(
        summary="List gold items, 100 at a time", parameters=[OlderQuery], responses=OpenApiTypes.OBJECT
    )
    def get(self, request: Request, slug: str) -> Response:
        before, project = validated(OlderQuery, request.query_params)["before"], self.project
        found = list(
            gold.items(project).filter(pk__lt=before).select_related("gold_note").order_by("-pk")[:PAGE_SIZE]
        )
        results = gold.results(project, found)
        items = [
            {"id": item.pk, "text": item.text, "labels": _names(project, item.gold_answer)}
            | {"explanation": item.gold_note.text if hasattr(item, "gold_note") else ""}
            | {"right": results[item.pk][0], "votes": results[item.pk][1]}
            for item in found
        ]
        return Response({"items": items})


class GoldItemAPI(ProjectAPI):
    def item(self) -> Item:
        return get_object_or_404(Item.objects.visible(self.project), pk=self.kwargs["item_id"])

    @extend_schema(summary="Make an item gold", request=GoldInput, responses={204: None})
    def put(self, request: Request, slug: str, item_id: int) -> Response:
        data, item = validated(GoldInput, request.data), self.item()
        answer = labels.answer_named(self.project, data["labels"])
        gold.make(
            project=self.project, items=Item.objects.filter(pk=item.pk), answer=answer, actor=self.member
        )
        if "explanation" in data:
            gold.explain(item=item, text=data["explanation"])
        return Response(status=204)

    @extend_schema(summary="Take an item out of gold", responses={204: None})
    def delete(self, request: Request, slug: str, item_id: int) -> Response:
        gold.unmake(project=self.project, items=Item.objects.filter(pk=self.item().pk), actor=self.member)
        return Response(status=204)


class ExamSettingsAPI(ProjectAPI):
    @extend_schema(summary="Read the qualification's rules", responses=ExamSettings)
    def get(self, request: Request, slug: str) -> Response:
        rules = vars(qualification.exam(self.project))
        return Response(ExamSettings(rules | {"required": self.project.requires_qualification}).data)

    @extend_schema(summary="Change the qualification's rules", request=ExamSettings, responses=ExamSettings)
    def patch(self, request: Request, slug: str) -> Response:
        changes = validated(ExamSettings, request.data, partial=True)
        qualification.configure(project=self.project, actor=self.member, **changes)
        return self.get(request, slug)


class QualificationAPI(ProjectAPI):
    role = Role.ANNOTATOR
    guests = True

    @extend_schema(summary="See your stage and next question", responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str) -> Response:
        return Response(self.describe(qualification.status(self.member)))

    @extend_schema(
        summary="Start (with no body) or answer a question",
        request=ExamAnswerInput,
        responses=OpenApiTypes.OBJECT,
    )
    def post(self, request: Request, slug: str) -> Response:
        if not request.data:
            return Response(self.describe(qualification.start(member=self.member)))
        data = validated(ExamAnswerInput, request.data)
        answer = labels.answer_named(self.project, data["labels"])
        status = qualification.answer(member=self.member, number=data["number"], answer=answer)
        if lesson := qualification.lesson(self.project, status.questions[data["number"] - 1]):
            lesson["labels"] = _names(self.project, lesson.pop("answer"))
        return Response(self.describe(status) | {"lesson": lesson})

    def describe(self, status: qualification.Status) -> dict[str, Any]:
        question = status.next
        return {
            "stage": status.stage,
            "questions": len(status.questions),
            "question": question
            and {"number": status.number, "text": question.item.text}
            | {"columns": qualification.shown_columns(self.project, question)},
            "right": status.right if status.stage in ("passed", "failed") else None,
        }
