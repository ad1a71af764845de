from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.domain import keys
from accounts.models import ApiKey
from labelwright.api import validated


class KeySerializer(serializers.ModelSerializer):
    class Meta:
        model = ApiKey
        fields = ["id", "name", "prefix", "created_at"]
        read_only_fields = ["prefix", "created_at"]


class NewKeySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    key = serializers.CharField(help_text="Shown only this once.")


class Keys(APIView):
    @extend_schema(summary="List your API keys", responses=KeySerializer(many=True))
    def get(self, request: Any) -> Response:
        return Response(KeySerializer(request.user.keys.order_by("pk"), many=True).data)

    @extend_schema(summary="Make an API key", request=KeySerializer, responses={201: NewKeySerializer})
    def post(self, request: Any) -> Response:
        key, secret = keys.create(user=request.user, **validated(KeySerializer, request.data))
        return Response({"id": key.pk, "key": secret}, status=201)


class Key(APIView):
    @extend_schema(summary="Revoke an API key", responses={204: None})
    def delete(self, request: Any, key_id: int) -> Response:
        keys.revoke(key=get_object_or_404(request.user.keys, pk=key_id))
        return Response(status=204)
