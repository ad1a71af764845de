"""Adaptive overlap: asking for one more vote on the items that are still in doubt."""

from functools import cache
from itertools import groupby
from typing import Any

from annotation.domain import freshness, labels, slots
from annotation.models import Item, Member, Project, Vote
from annotation.stats.adaptive import ASSUMED_ACCURACY, MOST_VOTES, SPOT_CHECKS, in_doubt


def after_vote(*, member: Member, vote: Vote, **signal: Any) -> None:
    if vote.answer is not None and not vote.on_gold:
        ask_where_in_doubt(member.project, item=vote.item_id)


def ask_where_in_doubt(project: Project, **only: int) -> None:
    """Look at the items that have all the votes asked for so far, or with `item=ID` at that one."""
    if not project.adaptive_overlap:
        return
    votes = Vote.objects.counted(project).filter(
        answer__isnull=False,
        item__slots=0,
        item__wanted__gt=0,
        item__vote_count__lt=MOST_VOTES,
        item__ruled_answer=None,
        item__gold_answer=None,
        item__imported_answer=None,
        **only,
    )
    rows = votes.order_by("item").values_list("item", "item__lot", "answer", "member__scorecard__reliability")
    known, prevalence = labels.of(project), freshness.stored(project, "prevalence").prevalence
    current, choices = cache(known.current), max(len(known.active), len(prevalence))
    doubted = []
    for (pk, lot), group in groupby(rows.iterator(), lambda row: row[:2]):
        cast = [(current(answer), reliability or ASSUMED_ACCURACY) for *_, answer, reliability in group]
        if (len(cast) == 1 and lot < SPOT_CHECKS) or in_doubt(cast, prevalence, choices):
            doubted.append(pk)
    for start in range(0, len(doubted), slots.CHUNK):
        slots.ask_for_more(project, Item.objects.filter(pk__in=doubted[start : start + slots.CHUNK], slots=0))
