"""The prediction call. It is the busiest in the product, so it costs one query and builds no serializer."""

from typing import Any, NamedTuple

import orjson
from django.db import connection
from django.http import HttpResponse
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request

from accounts import tokens
from annotation.api.base import ProjectAPI
from annotation.models import Member
from labelwright.api import validated
from labelwright.errors import Refused
from training.domain import predicting, quotas
from training.domain.predictors import Predictor

# All that decides whether a key may predict, how much, and with what. While it reads the same, the last
# full check still holds, so a revoked key or a new deployment shows in every process on the next call.
_FACTS = """
    SELECT k.id, u.is_active, m.role, m.removed, CAST(m.limit_overrides AS TEXT),
           p.labels_stamp, p.predictions_per_minute, s.stamp
    FROM accounts_apikey k
    JOIN accounts_user u ON u.id = k.user_id
    JOIN annotation_member m ON m.user_id = u.id
    JOIN annotation_project p ON p.id = m.project_id
    JOIN training_serving s ON s.project_id = p.id
    WHERE k.digest = %s AND p.slug = %s
"""


class Admitted(NamedTuple):
    facts: tuple[Any, ...]
    member: Member
    caller: str
    predictor: Predictor


_admitted: dict[int, Admitted] = {}  # By the key's id.


@extend_schema_field(str)
class ExactText(serializers.Field):
    """Any string, as it is. A number is refused, since it was hardly meant as a text."""

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            raise serializers.ValidationError("This must be a string.")
        return data


class PredictInput(serializers.Serializer):
    texts = serializers.ListField(child=ExactText(), default=None, max_length=predicting.MAX_TEXTS)
    rows = serializers.ListField(
        child=serializers.DictField(),
        default=None,
        max_length=predicting.MAX_TEXTS,
        help_text="For a model that reads columns: each row's cells by name, with its `text` if it has one.",
    )
    explain = serializers.BooleanField(default=False)
    min_confidence = serializers.FloatField(
        default=None, min_value=0, max_value=1, help_text="Give no label below this probability."
    )


class Prediction(serializers.Serializer):
    labels = serializers.ListField(child=serializers.CharField(), help_text="Empty where it abstains.")
    probabilities = serializers.DictField(child=serializers.FloatField())
    explanation = serializers.DictField(required=False)


class Predictions(serializers.Serializer):
    run = serializers.IntegerField()
    predictions = Prediction(many=True)


class PredictAPI(ProjectAPI):
    serving = True
    admitted: Admitted

    def initial(self, request: Any, *args: Any, **kwargs: Any) -> None:
        facts = _facts(request.META.get("HTTP_AUTHORIZATION", ""), kwargs["slug"])
        if facts and (known := _admitted.get(facts[0])) and known.facts == facts:
            self.admitted = known
            return
        super().initial(request, *args, **kwargs)
        if request.method == "POST":
            caller = quotas.caller(self.member, request.auth)
            self.admitted = Admitted(facts, self.member, caller, predicting.live(self.project))
            if facts:
                _admitted[facts[0]] = self.admitted

    @extend_schema(summary="Predict with the deployed run", request=PredictInput, responses=Predictions)
    def post(self, request: Request, slug: str) -> HttpResponse:
        _, member, caller, predictor = self.admitted
        asked = _read(request.data)
        asked["texts"] = predicting.checked_texts(predictor, asked["texts"], asked.get("rows"))
        quotas.charge_predictions(member=member, caller=caller, count=len(asked["texts"]))
        answer = {"run": predictor.run.number, "predictions": predicting.predict(predictor, **asked)}
        return HttpResponse(orjson.dumps(answer), content_type="application/json")


def _facts(authorization: str, slug: str) -> tuple[Any, ...]:
    if not authorization.startswith("Bearer "):
        return ()
    with connection.cursor() as cursor:
        cursor.execute(_FACTS, [tokens.digest(authorization.removeprefix("Bearer ")), slug])
        return cursor.fetchone() or ()


def _read(body: Any) -> dict[str, Any]:
    texts = body.get("texts") if type(body) is dict and len(body) == 1 else None
    if type(texts) is list and all(type(text) is str for text in texts):
        return {"texts": texts}
    asked = validated(PredictInput, body)
    if asked["texts"] is None and asked["rows"] is None:
        raise Refused('Send {"texts": ["…"]}, or {"rows": [{…}]} for a model that reads columns.')
    return asked
