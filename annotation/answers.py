"""An answer is a set of labels, stored as their sorted ids: "3", "3,7", or "" for none of these.

None is no answer at all. As one short string, answers can be compared, grouped and counted in SQL.
"""

from collections.abc import Iterable

from django.db.models import Q


def encode(label_ids: Iterable[int]) -> str:
    return ",".join(map(str, sorted(set(label_ids))))


def decode(answer: str) -> list[int]:
    return [int(part) for part in answer.split(",") if part]


def containing(field: str, label_id: int) -> Q:
    """Rows whose answer in `field` includes the label."""
    return (
        Q((field, str(label_id)))
        | Q((f"{field}__startswith", f"{label_id},"))
        | Q((f"{field}__endswith", f",{label_id}"))
        | Q((f"{field}__contains", f",{label_id},"))
    )
