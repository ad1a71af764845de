"""Erasing items for good: from the database, and from every file and cache that holds a copy."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db import connection
from django.db.models import QuerySet
from django.dispatch import Signal

from annotation.domain import audit, qualification, refused_copies, search_index, slots
from annotation.domain.label_changes import MAX_EXAMPLE
from annotation.domain.locks import locked
from annotation.models import Item, Member, Project
from annotation.models.erasures import ErasedItem
from annotation.models.imports import ImportChange
from annotation.models.projects import new_token

CHUNK = 1000
# Refused rows are read once for so many items.
SOUGHT_AT_ONCE = 30_000
MAX_DUPLICATES = 20
# Rewriting a larger SQLite file would keep people from labelling for too long.
REWRITE_BYTES = 500 * 2**20

# Both are sent with `project` and `item_ids`. The first is answered with the numbers of the runs that hold any
# of the items. On the second, sent while the rows still exist, each app removes its copies.
learned_from = Signal()
erasing = Signal()
# Sent like them, and answered with the numbers that the same texts had in imports since undone.
known_before = Signal()


def runs_that_learned(project: Project, item_ids: Sequence[int]) -> list[int]:
    answers: Any = learned_from.send(sender=None, project=project, item_ids=_all_numbers(project, item_ids))
    return sorted({number for _, numbers in answers for number in numbers or ()})


def duplicates_left(project: Project, items: QuerySet[Item]) -> list[int]:
    """Some of the other items with the same texts. Removed ones count, though no search shows them."""
    twins = Item.objects.filter(
        project=project, origin__published=True, fingerprint__in=items.values("fingerprint")
    )
    return list(twins.exclude(pk__in=items).order_by("pk").values_list("pk", flat=True)[:MAX_DUPLICATES])


def erase(*, project: Project, item_ids: Sequence[int], actor: Member | None, runs: Sequence[int]) -> None:
    """Safe to run again after a crash. `runs` are those that learned from the items, for the log."""
    # Out of sight first, so that no new run or export takes a copy while the old ones are removed.
    for items in _chunks(project, item_ids):
        with locked(project):
            items.update(removed=True, wanted=0, slots=0)
    erasing.send(sender=None, project=project, item_ids=_all_numbers(project, item_ids))
    for items in _chunks(project, item_ids, SOUGHT_AT_ONCE):
        refused_copies.blank(project, texts=_texts(items), refs=items.values_list("ref", flat=True))
    for items in _chunks(project, item_ids):
        with locked(project):
            _forget_examples(project, set(map(_gist, _texts(items))))
            qualification.drop_questions(project=project, items=items)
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


def _all_numbers(project: Project, item_ids: Sequence[int]) -> list[int]:
    if not project.imports.exclude(undone_at=None).exists():
        return list(item_ids)
    answers: Any = known_before.send(sender=None, project=project, item_ids=list(item_ids))
    return [*item_ids, *(pk for _, earlier in answers for pk in earlier)]


def _chunks(project: Project, item_ids: Sequence[int], size: int = CHUNK) -> Iterator[Any]:
    for start in range(0, len(item_ids), size):
        yield Item.objects.filter(project=project, pk__in=list(item_ids[start : start + size]))


def _texts(items: QuerySet[Item]) -> Iterator[str]:
    """With those that they had before an import replaced them."""
    yield from items.values_list("text", flat=True).iterator(250)
    replaced = ImportChange.objects.filter(item__in=items, part=ImportChange.Part.CONTENT)
    for contents in replaced.values_list("old", "new").iterator(250):
        yield from (content[0] for content in contents if content)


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
