"""The review queue: the items that most need a lead's decision."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from annotation import answers
from annotation.domain import agreement, finals, freshness, labels
from annotation.models import Item, Project, Vote

LISTS = {
    "disputed": ("Disputed", "The votes are tied or close. The most doubtful come first."),
    "doubtful": ("Doubtful", "The final label goes against the head count, or rests on too little."),
    "unsure": ("Unsure", "An annotator marked these as unsure."),
    "skipped": ("Skipped", "People keep skipping these, so they are yours to decide."),
    "suspects": ("Likely errors", "The latest run, trained without these items, is sure of another label."),
}
MOST_SUSPECTS = 500
VOTES_SHOWN = 40


@dataclass(frozen=True)
class Case:
    item: Item
    votes: list[Vote]
    why: str
    suggested: str | None


class Queue:
    """The stored lists, less what has been decided since they were made."""

    def __init__(self, project: Project, *, wait: bool = True) -> None:
        self.project = project
        self.quality, self.fresh = agreement.current(
            project, "doubtful", "suspects", "finals_mark", wait=wait
        )
        self.suspects = {pk: (given, guess) for pk, given, guess in self.quality.suspects}
        self.counts = {name: self.quality.doubtful.get(name, {}).get("count", 0) for name in LISTS}
        self._waiting: dict[str, list[int]] = {}
        self.waiting("suspects")

    def waiting(self, name: str) -> list[int]:
        """The ids at the head of a list."""
        if name not in self._waiting:
            listed = list(self.suspects) if name == "suspects" else self.listed(name)
            self._waiting[name] = self._undecided(listed, name)
            decided = len(listed) - len(self._waiting[name])
            self.counts[name] = (len(listed) if name == "suspects" else self.counts[name]) - decided
        return self._waiting[name]

    def listed(self, name: str) -> list[int]:
        return self.quality.doubtful.get(name, {}).get("items", [])

    def cases(self, ids: Sequence[int]) -> list[Case]:
        items = Item.objects.visible(self.project).in_bulk(ids)
        votes: dict[int, list[Vote]] = {pk: [] for pk in items}
        for vote in finals.with_voters(self.project).filter(item__in=list(items)):
            votes[vote.item_id].append(vote)
        return [
            Case(
                items[pk],
                sorted(votes[pk], key=lambda vote: not (vote.note or vote.unsure))[:VOTES_SHOWN],
                finals.explain(self.project, items[pk], votes[pk], self.quality.finals_mark),
                self.suspects[pk][1] if pk in self.suspects else None,
            )
            for pk in ids
            if pk in items
        ]

    def _undecided(self, ids: list[int], name: str) -> list[int]:
        # By id alone: given the project too, SQLite would walk all its items.
        rows = Item.objects.filter(pk__in=ids, removed=False, ruled_answer=None, gold_answer=None)
        finals_now = dict(rows.values_list("pk", "answer")) if ids else {}
        if name == "suspects":
            current = labels.of(self.project).current
            return [pk for pk in ids if finals_now.get(pk) == current(self.suspects[pk][0])]
        return [pk for pk in ids if pk in finals_now]


def set_suspects(*, project: Project, suspects: Sequence[Mapping[str, Any]]) -> None:
    """Replace the likely label errors. Each has `item`, `given` and `suggested` label ids, and a `score`."""
    likeliest = sorted(suspects, key=lambda suspect: -suspect["score"])[:MOST_SUSPECTS]
    rows = [
        [row["item"], answers.encode(row["given"]), answers.encode(row["suggested"])] for row in likeliest
    ]
    freshness.store(project, suspects=rows)
