"""How many votes each item still wants, and in which order the queue serves them."""

import random
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from django.db import connection
from django.db.models import (
    Case,
    Count,
    Exists,
    F,
    IntegerField,
    Min,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    Value,
    When,
)
from django.db.models.functions import Coalesce, Greatest
from django.utils import timezone

from annotation.domain import labels
from annotation.domain.importing import bulk
from annotation.domain.locks import locked
from annotation.models import Item, Lease, Member, Project, Role, Vote
from labelwright import jobs

FIRST_RANK = -1.0
CHUNK = 5000
GOLD_CHUNK = 1000
# So many skips send an item to the lead even if others have yet to see it.
SKIPS_FOR_LEAD = 5

KNOWN = Q(imported_answer__isnull=False) | Q(gold_answer__isnull=False) | Q(ruled_answer__isnull=False)


def wanted_for(project: Project, *, lot: float, known: bool) -> int:
    """The votes that a new item wants. `recount` applies the same rule in SQL."""
    return 0 if known else project.overlap if lot < project.overlap_share else 1


def recount(project: Project, items: QuerySet[Item] | None = None) -> None:
    """Set counters and slots from the votes, after anything but a vote changed them, and note the change.

    It works in short transactions, so people go on labelling meanwhile.
    """
    for chunk in chunks(Item.objects.filter(project=project) if items is None else items):
        with locked(project):
            project.refresh_from_db(fields=["overlap", "overlap_share"])
            _recount(project, Item.objects.filter(pk__in=bulk.listed(chunk)))
    with locked(project):
        end_surplus_leases(project)
        reopen(project)


def recount_soon(project: Project, *, voter: Member | None = None) -> None:
    """Recount all items, or one voter's, with the change that calls for it; if they are many, in a job.

    Call it in the transaction that makes the change, so that a crash cannot come between the two.
    """
    voter_id = voter.pk if voter else None
    items = _items_to_recount(project_id=project.pk, voter_id=voter_id)
    if items[CHUNK:].exists():
        # The queue's head is done now, so that the change is felt at once.
        head = items.filter(slots__gt=0).order_by("rank").values_list("pk", flat=True)[:CHUNK]
        items = Item.objects.filter(pk__in=list(head))
        jobs.enqueue(recount_job, scope=project.pk, single=True, project_id=project.pk, voter_id=voter_id)
    recount(project, items)


@jobs.handler("Updating the queue")
def recount_job(progress: jobs.Progress, *, project_id: int, voter_id: int | None) -> None:
    if project := Project.objects.filter(pk=project_id).first():
        recount(project, _items_to_recount(project_id=project_id, voter_id=voter_id))


def _items_to_recount(*, project_id: int, voter_id: int | None) -> QuerySet[Item]:
    if voter_id:
        return Item.objects.filter(pk__in=Vote.objects.filter(member_id=voter_id, ended=None).values("item"))
    return Item.objects.filter(project_id=project_id)


def chunks(items: QuerySet[Item]) -> Iterator[list[int]]:
    """The items' ids, a few thousand at a time."""
    ids = items.order_by("pk").values_list("pk", flat=True)
    last = 0
    while chunk := list(ids.filter(pk__gt=last)[:CHUNK]):
        yield chunk
        last = chunk[-1]


def _recount(project: Project, items: QuerySet[Item]) -> None:
    counted = Vote.objects.counted(project).filter(item=OuterRef("pk")).values("item")

    def count(*, skips: bool) -> Coalesce:
        return Coalesce(Subquery(counted.filter(answer__isnull=skips).annotate(n=Count("pk")).values("n")), 0)

    usual = Case(When(KNOWN, then=0), When(lot__lt=project.overlap_share, then=project.overlap), default=1)
    wanted = Case(
        When(removed=True, then=0), default=Greatest(usual, F("asked"), output_field=IntegerField())
    )
    votes, skips = count(skips=False), count(skips=True)
    counters = {
        "wanted": wanted,
        "vote_count": votes,
        "skip_count": skips,
        "slots": Greatest(wanted - votes, Value(0)),
    }
    items.exclude(**counters).update(**counters)


def end_surplus_leases(project: Project) -> None:
    """Expire the newest leases of items that now want fewer votes than are leased."""
    now = time.time()
    live = Lease.objects.filter(
        member__project=project, state=Lease.State.HELD, expires_at__gt=now, as_gold=False
    )
    rows = live.order_by("item", "issued_at").values_list("item", "item__slots", "pk")
    surplus = [
        row[2] for (_, slots), held in groupby(rows, lambda row: row[:2]) for row in list(held)[slots:]
    ]
    Lease.objects.filter(pk__in=surplus).update(state=Lease.State.RETURNED, expires_at=now)


def reopen(project: Project) -> None:
    """After items appeared or changed: search the queue from its start, and mark final labels as out of date."""
    project.members.filter(cursor__gt=FIRST_RANK).update(cursor=FIRST_RANK)
    Project.objects.filter(pk=project.pk).update(revision=F("revision") + 1)


def return_expired(project: Project) -> None:
    """Wind cursors back to the items of expired leases, so that others get them next and not last."""
    with locked(project):
        leases = Lease.objects.filter(member__project=project)
        expired = leases.filter(state=Lease.State.HELD, expires_at__lte=time.time())
        first = expired.aggregate(rank=Min("item__rank"))["rank"]
        if first is not None:
            project.members.filter(cursor__gt=first).update(cursor=first)
            # What was never answered does not count as served, or reloading would shake off the gold.
            for row in expired.values("member").annotate(
                all=Count("pk"), gold=Count("pk", filter=Q(as_gold=True))
            ):
                project.members.filter(pk=row["member"]).update(
                    served=Greatest(F("served") - row["all"], 0),
                    gold_served=Greatest(F("gold_served") - row["gold"], 0),
                )
            expired.update(state=Lease.State.RETURNED)
        leases.filter(state=Lease.State.ANSWERED).delete()


def release(member: Member) -> None:
    """Give back all that the member holds. Votes on it are still taken."""
    with locked(member.project):
        member.leases.filter(state=Lease.State.HELD).update(expires_at=0)
        return_expired(member.project)


def ask_for_more(project: Project, items: QuerySet[Item], *, votes: int = 1) -> None:
    """Send items back to the queue until each has so many more votes than now."""
    for chunk in chunks(items):
        chosen = Item.objects.filter(pk__in=chunk)
        chosen.update(asked=F("vote_count") + votes)
        recount(project, chosen)


def prioritise(project: Project, item_ids: Sequence[int]) -> None:
    """Serve these items first, in this order, and all others in their random order."""
    ranks = [(FIRST_RANK * (1 - place / len(item_ids)), pk) for place, pk in enumerate(item_ids)]
    with locked(project), connection.cursor() as cursor:
        Item.objects.filter(project=project, slots__gt=0, rank__lt=0).update(rank=F("draw"))
        cursor.executemany('UPDATE annotation_item SET "rank" = %s WHERE id = %s', ranks)
        project.members.update(cursor=FIRST_RANK)


def order_gold(project: Project) -> None:
    """Line gold up so that every stretch of it is balanced by label. Call it after gold changed."""
    by_answer = defaultdict(list)
    for pk, answer in (
        Item.objects.visible(project).filter(gold_answer__isnull=False).values_list("pk", "gold_answer")
    ):
        by_answer[answer].append(pk)
    ranks = []
    known = labels.latest(project)
    for answer, ids in by_answer.items():
        if any(label.retired_at for label in known.of(answer or "")):
            continue  # Nobody can get it right any more.
        random.shuffle(ids)
        # Spread over two turns, so that one gold item's label does not give away the next one's.
        ranks += [(turn // 2 + random.random(), pk) for turn, pk in enumerate(ids)]
    ranks.sort()
    # The head of the line replaces the old one in one step; the rest of a very large set follows in short ones.
    for start in range(0, len(ranks) + 1, GOLD_CHUNK):
        with locked(project), connection.cursor() as cursor:
            if not start:
                Item.objects.filter(project=project, gold_rank__isnull=False).update(gold_rank=None)
            chunk = ranks[start : start + GOLD_CHUNK]
            cursor.executemany("UPDATE annotation_item SET gold_rank = %s WHERE id = %s", chunk)


def team(project: Project) -> QuerySet[Member]:
    """Who can be expected to vote: annotators, and the leads and admins who have started labelling."""
    people = project.members.filter(
        Q(role=Role.ANNOTATOR) | Q(served__gt=0),
        user__isnull=False,
        removed=False,
        standing=Member.Standing.GOOD,
    )
    return people.exclude(role=Role.ANNOTATOR, qualified=False) if project.requires_qualification else people


def most_votes_expected(project: Project) -> int | None:
    """Where only a share of the items overlap, a small team is not expected to give more votes than it has people."""
    return None if project.overlap_share == 1 else max(team(project).count(), 1)


def passed_over(project: Project) -> QuerySet[Item]:
    """Items that are still short of votes because people skip them. They are the lead's to decide."""
    answered = Vote.objects.filter(item=OuterRef(OuterRef("pk")), member=OuterRef("pk"), ended=None)
    gone = Q(guest__left_at__isnull=False) | Q(guest__link__expires_at__lt=timezone.now())
    someone_left = Exists(team(project).exclude(gone).exclude(Exists(answered)))
    return Item.objects.visible(project).filter(
        Q(skip_count__gte=SKIPS_FOR_LEAD) | ~someone_left, skip_count__gt=0, slots__gt=0
    )
