"""Taking an import back."""

from django.db.models import Q
from django.utils import timezone

from annotation import answers
from annotation.domain import audit, conventions, labels, slots
from annotation.domain.importing import changes, publishing, turns
from annotation.domain.importing.report import in_words
from annotation.domain.locks import locked
from annotation.models import Import, Item, Label, Member, Suggestion, Vote
from annotation.models.imports import ImportChange
from labelwright import jobs
from labelwright.errors import Conflict
from labelwright.models import Job


def work_at_stake(origin: Import) -> str:
    """In words, what others have added to the import's items since; undoing it would delete that too."""
    votes = Vote.objects.filter(item__origin=origin, ended=None).exclude(origin=origin).count()
    decided = Q(ruled_answer__isnull=False)
    if not publishing.brings_gold(origin):
        decided |= Q(gold_answer__isnull=False)
    amounts = [(votes, "vote"), (origin.items.filter(decided).count(), "decision")]
    later = ImportChange.objects.filter(item__origin=origin, origin__published=True).exclude(origin=origin)
    amounts.append((later.count(), "imported change"))
    return in_words(amounts)


def undo(*, origin: Import, actor: Member | None, lose_work: bool = False, here: bool = False) -> Job:
    """The import is out of sight at once; a job deletes its rows."""
    project = origin.project
    if not lose_work and (work := work_at_stake(origin)):
        raise Conflict(f"Its items have since been given {work}, which would be lost.", code="work_at_stake")
    with locked(project):
        origin.refresh_from_db()
        if origin.state != "done":
            raise Conflict("Only a finished import can be undone.")
        if project.imports.filter(job__state=Job.State.RUNNING, turn__isnull=False).exists():
            raise Conflict("Another import is running. Undo this one when that has finished.")
        changes.revert(origin)
        origin.published, origin.undone_at = False, timezone.now()
        origin.job = job = jobs.enqueue(finish_undo, scope=project.pk, here=here, import_id=origin.pk)
        origin.save(update_fields=["published", "undone_at", "job"])
        slots.reopen(project)
        audit.record(project=project, actor=actor, action="import", summary="Undid an import", id=origin.pk)
    return job


@jobs.handler("Undoing an import")
def finish_undo(progress: jobs.Progress, *, import_id: int) -> None:
    if origin := Import.objects.filter(pk=import_id).select_related("project").first():
        take_turn(origin, progress)
        turns.give_back(origin)


def take_turn(origin: Import, progress: jobs.Progress) -> None:
    """Wait for the project's turn, then remove whatever killed and undone imports have left."""
    turns.take(origin, progress)
    for other in origin.project.imports.filter(published=False, job__isnull=False):
        if not turns.has_rows(other):
            continue
        if other.undone_at:
            publishing.settle(other)
        turns.clear(other)
        if other.undone_at:
            _retire_unused_labels(other)


def _retire_unused_labels(origin: Import) -> None:
    project = origin.project
    added = project.labels.filter(pk__in=origin.report.get("label_ids", []), status=Label.Status.ACTIVE)
    if not added.exists():
        return
    places = [(Item, f"{kind}_answer") for kind in ("imported", "gold", "ruled")]
    project.refresh_from_db(fields=["labels_stamp"])
    known = labels.of(project)
    used = {
        known.by_id[pk].pk
        for model, field in [*places, (Vote, "answer"), (Suggestion, "answer")]
        for answer in model._default_manager.filter(project=project).values_list(field, flat=True).distinct()
        for pk in answers.decode(answer or "")
        if pk in known.by_id
    }
    with locked(project):
        unused = added.filter(definition="").exclude(pk__in=used)
        if unused.update(status=Label.Status.RETIRED, retired_at=timezone.now()):
            conventions.publish(project=project, actor=None)
