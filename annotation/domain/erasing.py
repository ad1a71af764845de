"""Erasing items for good: from the database, and from every file and cache that holds a copy."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db import connection
from django.dispatch import Signal

from annotation.domain import audit, search_index, slots
from annotation.domain.label_changes import MAX_EXAMPLE
from annotation.domain.locks import locked
from annotation.models import Item, Member, Project
from annotation.models.erasures import ErasedItem
from annotation.models.projects import new_token

CHUNK = 1000
# Rewriting a larger SQLite file would keep people from labelling for too long.
REWRITE_BYTES = 500 * 2**20

# Both are sent with `project` and `item_ids`. The first is answered with the numbers of the runs that hold any
# of the items. On the second, sent while the rows still exist, each app removes its copies.
learned_from = Signal()
erasing = Signal()


def runs_that_learned(project: Project, item_ids: Sequence[int]) -> list[int]:
    answers: Any = learned_from.send(sender=None, project=project, item_ids=list(item_ids))
    return sorted({number for _, numbers in answers for number in numbers or ()})


def erase(*, project: Project, item_ids: Sequence[int], actor: Member | None, runs: Sequence[int]) -> None:
    """Safe to run again after a crash. `runs` are those that learned from the items, for the log."""
    # Out of sight first, so that no new run or export takes a copy while the old ones are removed.
    for items in _chunks(project, item_ids):
        with locked(project):
            items.update(removed=True, wanted=0, slots=0)
    erasing.send(sender=None, project=project, item_ids=list(item_ids))
    for items in _chunks(project, item_ids):
        with locked(project):
            _forget_examples(project, {_gist(text) for text in items.values_list("text", flat=True)})
            keys = items.values_list("key", flat=True)
            ErasedItem.objects.bulk_create(
                (ErasedItem(project=project, key=key) for key in keys), ignore_conflicts=True
            )
            items.only("pk").delete()
    search_index.erase(project, item_ids)
    with locked(project):
        slots.reopen(project)
        learned = f"; learned from by run {', '.join(map(str, runs))}" if runs else ""
        summary = f"Erased {len(item_ids):,} item{'s' * (len(item_ids) != 1)}{learned}"
        audit.record(project=project, actor=actor, action="erase", summary=summary, runs=list(runs))
    _overwrite_free_space()


def _chunks(project: Project, item_ids: Sequence[int]) -> Iterator[Any]:
    for start in range(0, len(item_ids), CHUNK):
        yield Item.objects.filter(project=project, pk__in=list(item_ids[start : start + CHUNK]))


def _gist(text: str) -> str:
    """Equal for a text and the example made of it, which may be cut short."""
    return " ".join(text.split())[: MAX_EXAMPLE - 1]


def _forget_examples(project: Project, texts: set[str]) -> None:
    """An item may have been made an example, in today's convention or in an earlier version."""

    def forget(label: dict[str, Any]) -> bool:
        before = [label["examples"], label["counter_examples"]]
        after = [[example for example in examples if _gist(example) not in texts] for examples in before]
        label["examples"], label["counter_examples"] = after
        return after != before

    for label in project.labels.all():
        if forget(vars(label)):
            label.save(update_fields=["examples", "counter_examples"])
            Project.objects.filter(pk=project.pk).update(labels_stamp=new_token())
    for convention in project.conventions.all():
        if sum(map(forget, convention.labels)):
            convention.save(update_fields=["labels"])


def _overwrite_free_space() -> None:
    """Deleted rows linger in SQLite's log and in the gaps of its pages. PostgreSQL's vacuum reuses its own."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        if cursor.fetchone()[0] < REWRITE_BYTES:
            cursor.execute("VACUUM")
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
