"""What a project holds, as plain values."""

from annotation.domain import labels
from annotation.models import Item, Vote


def counts(origin):
    return tuple(origin.report[name] for name in ("added", "known", "refused"))


def named(project, answer):
    project.refresh_from_db()
    return None if answer is None else "|".join(labels.of(project).names(answer))


def items(project, field="answer"):
    return [
        (item.text, named(project, getattr(item, field)))
        for item in Item.objects.visible(project).order_by("pk")
    ]


def votes(project):
    counted = Vote.objects.counted(project).select_related("item", "member")
    return sorted(
        (vote.item.ref or vote.item.text, vote.member.name, named(project, vote.answer)) for vote in counted
    )


def label_names(project):
    project.refresh_from_db()
    return [label.name for label in labels.of(project).active]


def reasons(origin):
    return list(origin.refused_rows.order_by("pk").values_list("line", "reason"))
