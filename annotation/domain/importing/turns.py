"""One import writes to a project at a time."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db.models import Exists, OuterRef
from django.utils import timezone

from annotation.domain import slots
from annotation.domain.importing import bulk
from annotation.domain.locks import locked
from annotation.models import Import, Member, Vote
from annotation.models.projects import new_token
from labelwright import jobs
from labelwright.errors import Conflict

# Safe even if the silent import is only slow: `writing` stops it at its next batch.
SILENCE = timedelta(seconds=10)


def take(origin: Import, progress: jobs.Progress) -> None:
    token = new_token()
    imports = Import.objects.filter(project=origin.project)
    while True:
        with locked(origin.project):
            others = imports.filter(turn__isnull=False).exclude(pk=origin.pk)
            if not others.filter(job__heartbeat__gt=timezone.now() - SILENCE, job__state="running").exists():
                imports.filter(turn__isnull=False).update(turn=None)
                imports.filter(pk=origin.pk).update(turn=token)
                origin.turn = token
                return
        progress(0, "Waiting for another import")
        time.sleep(0.3)


def give_back(origin: Import) -> None:
    Import.objects.filter(pk=origin.pk, turn=origin.turn).update(turn=None)


@contextmanager
def writing(origin: Import) -> Iterator[None]:
    with locked(origin.project):
        if not Import.objects.filter(pk=origin.pk, turn=origin.turn).exists():
            raise Conflict("Another import took over while this one was stalled. Start it again.")
        yield


def has_rows(origin: Import) -> bool:
    return any(rows.exists() for rows in (origin.items, origin.votes, origin.changes, origin.refused_rows))


def clear(origin: Import) -> None:
    """Delete the rows of an import that is not published, in short transactions."""
    voters = list(origin.votes.values_list("member", flat=True).distinct())
    for rows in (origin.changes, origin.refused_rows, origin.suggestions, origin.votes, origin.items):
        for chunk in slots.chunks(rows.all()):  # type: ignore[arg-type]
            with locked(origin.project):
                if not Import.objects.filter(pk=origin.pk, published=False, turn=origin.turn).exists():
                    return  # It has been started again.
                rows.model.objects.filter(pk__in=bulk.listed(chunk)).only("pk").delete()
    with locked(origin.project):
        voted = Exists(Vote.objects.filter(member=OuterRef("pk")))
        Member.objects.filter(~voted, pk__in=bulk.listed(voters), user=None).delete()
