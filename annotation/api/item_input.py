"""Query parameters and bodies about items, checked alike for the pages and the API."""

from typing import Any

from rest_framework import serializers

from annotation.domain import browsing, bulk, offline, search
from annotation.formats.writers import FORMATS
from annotation.models import Item
from labelwright.errors import Refused

MAX_IDS = 1000


def _id(help_text: str = "") -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=2**62, required=False, help_text=help_text)


def _switch(help_text: str) -> serializers.BooleanField:
    return serializers.BooleanField(required=False, help_text=help_text)


class Ids(serializers.ListField):
    """A list of ids, or in an address "1,2,3"."""

    def __init__(self, **options: Any) -> None:
        super().__init__(child=_id(), required=False, **options)

    def to_internal_value(self, data: Any) -> list[int]:
        parts = [data] if isinstance(data, str) else data
        if isinstance(parts, list):
            parts = [each for part in parts for each in str(part).split(",") if each]
        return super().to_internal_value(parts)


class ItemFilter(serializers.Serializer):
    q = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=search.MAX_CHARACTERS,
        help_text='Words or "phrases" that the text holds, in any case; or an id.',
    )
    state = serializers.ChoiceField(Item.State.choices, required=False)
    annotator = _id("A member who has a live vote or skip on the item.")
    disagreement = _switch("Its votes differ.")
    between = Ids(max_length=5, help_text="Labels that each got a vote.")
    ids = Ids(max_length=MAX_IDS)
    side = serializers.ChoiceField(["train", "test"], required=False)
    removed = _switch("The removed items instead of the others.")

    def get_fields(self) -> dict[str, Any]:
        # A serializer has `label` and `source` of its own, and Python has `import`.
        origin = _id("The import that brought the item.")
        origin.source = "origin"
        return super().get_fields() | {
            "label": _id("A label in its final label."),
            "source": serializers.ChoiceField(Item.Source.choices, required=False),
            "import": origin,
        }


class ItemQuery(ItemFilter):
    after = _id("The `next` of the page before.")
    before = _id("The `previous` of the page after.")
    size = serializers.IntegerField(min_value=1, max_value=1000, default=browsing.PAGE_SIZE)


class ExportQuery(ItemFilter):
    format = serializers.ChoiceField(list(FORMATS), default="csv")
    votes = _switch("One row per live vote instead of per item.")
    details = _switch("Votes with their times and notes, and the skips too.")
    labelled = _switch("Only items that have a final label.")
    run = _id("The labels and split that this run was trained on.")


class BulkInput(serializers.Serializer):
    action = serializers.ChoiceField(list(bulk.ACTIONS))
    ids = Ids(max_length=MAX_IDS, help_text="The items. Give either this or `filter`.")
    filter = ItemFilter(required=False, help_text="Every item that matches; {} is all of them.")
    labels = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="For `rule` and `gold`. Without it, each item's present final label.",
    )

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        if ("ids" in data) == ("filter" in data):
            raise serializers.ValidationError("Give either `ids` or `filter`.")
        # A misspelt filter would otherwise choose every item.
        if unknown := set(self.initial_data.get("filter", ())) - set(ItemFilter().fields):
            raise serializers.ValidationError(f"There is no filter {', '.join(sorted(unknown))}.")
        return data


class SheetInput(serializers.Serializer):
    annotator = serializers.CharField(max_length=100, help_text="A member's name, or a new one.")
    size = serializers.IntegerField(
        min_value=1, max_value=offline.MAX_ITEMS, required=False, help_text="Default: an equal share."
    )


def for_page(serializer: type[serializers.Serializer], data: Any) -> dict[str, Any]:
    """Like `validated`, for a view that is no part of the API."""
    checked = serializer(data=data)
    if not checked.is_valid():
        raise Refused(
            f"This is not a valid value for “{next(iter(checked.errors))}”. {_first(checked.errors)}"
        )
    return checked.validated_data


def _first(problem: Any) -> str:
    while not isinstance(problem, str):
        problem = next(iter(problem.values() if isinstance(problem, dict) else problem))
    return problem
