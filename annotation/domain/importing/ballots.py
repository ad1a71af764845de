"""The votes that a file brings."""

from collections import defaultdict
from dataclasses import dataclass, field

from annotation.domain import members
from annotation.domain.importing import bulk
from annotation.domain.importing.drafts import Draft
from annotation.domain.importing.vocabulary import Vocabulary
from annotation.formats import records
from annotation.formats.names import fold
from annotation.models import Import, Vote

# A vote that could meet another by the same person must not be live before its import is published.
STAGED = "staged"


@dataclass(slots=True)
class Ballot:
    answer: str | None
    ended: str | None
    origin_id: int | None
    pk: int | None = None
    # Only for new votes.
    item: Draft | None = None
    member_id: int = 0
    vote: records.Vote | None = None


@dataclass
class Ballots:
    origin: Import
    vocabulary: Vocabulary
    answers_leases: bool
    with_accounts: set[int] = field(default_factory=set)
    member_ids: dict[str, int] = field(default_factory=dict)
    history: dict[tuple[int, int], list[Ballot]] = field(default_factory=dict)
    new: list[Ballot] = field(default_factory=list)
    superseded: list[int] = field(default_factory=list)

    def begin(self, votes: list[records.Vote], items: list[Draft]) -> None:
        """Get ready for a batch with these votes, some of them on these stored items."""
        self._meet(votes)
        self.history, self.new, self.superseded = defaultdict(list), [], []
        keys = {item.pk: item.key for item in items if item.pk}
        stored = Vote.objects.filter(item__in=bulk.listed(keys)).exclude(ended=Vote.Ended.ROUND)
        fields = ("item", "member", "answer", "ended", "origin", "pk")
        for item_id, member_id, *ballot in sorted(stored.values_list(*fields), key=lambda row: row[-1]):
            self.history[keys[item_id], member_id].append(Ballot(*ballot))

    def _meet(self, votes: list[records.Vote]) -> None:
        """Someone whose every assignment was rejected does not become a member."""
        strangers = dict.fromkeys(vote.annotator for vote in votes if vote.annotator not in self.member_ids)
        if not strangers:
            return
        project = self.origin.project
        existing = set(project.members.values_list("name", flat=True))
        spellings = {fold(name): name for name in sorted(existing)}
        usual = {
            name: name if name in existing else spellings.setdefault(fold(name), name) for name in strangers
        }
        counting = {vote.annotator for vote in votes if not vote.rejected}
        people = members.outsiders(project=project, names=[usual[name] for name in usual if name in counting])
        self.with_accounts = {member.pk for member in people.values() if member.user_id}
        self.member_ids |= {name: people[usual[name]].pk for name in usual if usual[name] in people}

    def add(self, item: Draft, vote: records.Vote, answer: str | None) -> bool:
        """False if the vote is already there: live, or brought by an earlier file and since corrected."""
        member_id, ours = self.member_ids[vote.annotator], self.origin.pk
        history = self.history[item.key, member_id]
        latest = next((each for each in reversed(history) if each.ended in (None, STAGED)), None)
        for each in history:
            if (each is latest or each.origin_id not in (None, ours)) and self.vocabulary.same(
                each.answer, answer
            ):
                return False
        if latest and latest.origin_id == ours:
            latest.ended = Vote.Ended.CORRECTED.value
            self.superseded += [latest.pk] if latest.pk else []
        waits = item.origin_id != ours and bool(
            history or self.answers_leases or member_id in self.with_accounts
        )
        ballot = Ballot(answer, STAGED if waits else None, ours, None, item, member_id, vote)
        history.append(ballot)
        item.votes += (answer is not None) - bool(latest and latest.answer is not None)
        self.new.append(ballot)
        return True

    def to_withdraw(self, item: Draft, vote: records.Vote) -> int | None:
        """The live vote that an earlier file brought for an assignment that is now rejected."""
        for each in self.history[item.key, self.member_ids.get(vote.annotator, 0)]:
            if each.ended is None and each.origin_id not in (None, self.origin.pk):
                answer = self.vocabulary.answer(vote.labels)
                return each.pk if self.vocabulary.same(each.answer, answer) else None
        return None

    def store(self) -> None:
        if self.superseded:
            Vote.objects.filter(pk__in=bulk.listed(self.superseded)).update(ended=Vote.Ended.CORRECTED)
        rows = [
            (
                *(each.item.pk, each.member_id, each.answer, each.ended),
                *(each.item.gold_answer is not None, each.vote.seconds, each.vote.assignment[:64] or None),
            )
            for each in self.new
            if each.item and each.vote
        ]
        if rows:
            project = self.origin.project
            names = ("item_id", "member_id", "answer", "ended", "on_gold", "seconds", "key")
            bulk.insert(
                Vote,
                dict(zip(names, zip(*rows, strict=True), strict=True)),
                project_id=project.pk,
                origin_id=self.origin.pk,
                convention_version=project.convention_version,
                round=project.round,
            )
