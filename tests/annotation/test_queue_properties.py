"""Whatever people, leads and the clock do, the queue keeps its promises."""

import random
import time
from collections import Counter
from contextlib import suppress

import pytest
from django.db import transaction
from django.db.models import F
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from annotation.domain import (
    holdings,
    label_changes,
    labels,
    members,
    projects,
    queue,
    rounds,
    rules,
    slots,
    votes,
)
from annotation.models import Item, Lease, Vote
from labelwright.errors import Conflict, Forbidden
from tests.factories import make_items, make_member, make_project

PEOPLE = st.integers(0, 2)
PICK = st.integers(0, 30)
LABEL_OR_SKIP = st.sampled_from([0, 0, 1, None])


class Queue(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        random.seed(0)
        self.rollback = transaction.atomic()
        self.rollback.__enter__()
        self.project = make_project(overlap=2)
        rules.configure(project=self.project, actor=None, gold_misses=None)
        self.labels = labels.of(self.project).active
        self.people = [make_member(self.project) for _ in range(3)]
        make_items(self.project, 14)
        make_items(self.project, 2, gold=["positive", "negative"])
        self.in_browser = [[] for _ in self.people]  # All that each was ever handed.
        self.live = {}  # What the server has acknowledged: (person, item) -> answer.
        self.sent = []

    def call(self, person, function, **arguments):
        try:
            held = [holding.item_id for holding in function(member=self.people[person], **arguments)]
        except Forbidden:
            assert self.people[person].standing != "good"
            return None
        self.in_browser[person] += [item for item in held if item not in self.in_browser[person]]
        return held

    def send(self, person, item, label, *, undo=False):
        chosen = None if label is None else [self.labels[label]]
        vote = {"item_id": item, "chosen": chosen, "undo": undo, "key": str(len(self.sent))}
        before = Vote.objects.count()
        held = self.call(person, votes.cast, **vote)
        if held is not None:
            self.live[person, item] = chosen and str(chosen[0].pk)
            if undo:
                del self.live[person, item]
            if Vote.objects.count() > before:
                self.sent.append((person, vote))
            assert not [other for other in held if (person, other) in self.live], "served an item twice"
        return held

    @rule(person=PEOPLE, answers=st.lists(LABEL_OR_SKIP, max_size=6))
    def label(self, person, answers):
        held = self.call(person, queue.serve)
        for label in answers:
            if held:
                held = self.send(person, held[0], label)

    @rule(person=PEOPLE, pick=PICK, label=LABEL_OR_SKIP, undo=st.booleans())
    def vote_late_correct_or_undo(self, person, pick, label, undo):
        if handed := self.in_browser[person]:
            self.send(person, handed[pick % len(handed)], label, undo=undo)

    @precondition(lambda self: self.sent)
    @rule(pick=PICK)
    def deliver_an_old_copy(self, pick):
        person, vote = self.sent[pick % len(self.sent)]
        self.call(person, votes.cast, **vote)

    @rule(person=PEOPLE)
    def walk_away(self, person):
        self.people[person].leases.update(expires_at=F("expires_at") - holdings.LEASE_SECONDS)

    @rule(person=PEOPLE)
    def close_the_page(self, person):
        slots.release(self.people[person])

    @rule()
    def sweep(self):
        slots.return_expired(self.project)

    @rule(overlap=st.integers(1, 3), share=st.sampled_from([0.5, 1.0]))
    def change_overlap(self, overlap, share):
        projects.update(project=self.project, actor=None, overlap=overlap, overlap_share=share)

    @rule(person=PEOPLE, standing=st.sampled_from(["good", "good", "excluded"]))
    def moderate(self, person, standing):
        members.set_standing(member=self.people[person], standing=standing, actor=None)

    @precondition(lambda self: self.live)
    @rule()
    def open_a_new_round(self):
        label_changes.edit(project=self.project, actor=None, guidance=f"Since vote {len(self.sent)}")
        with suppress(Conflict):
            rounds.start(project=self.project, actor=None)
        live = set(Vote.objects.filter(ended=None).values_list("member", "item"))
        self.live = {
            (p, item): answer for (p, item), answer in self.live.items() if (self.people[p].pk, item) in live
        }

    @rule(seed=PICK)
    def reorder(self, seed):
        ids = list(Item.objects.filter(slots__gt=0).order_by("pk").values_list("pk", flat=True))
        slots.prioritise(self.project, random.Random(seed).sample(ids, len(ids) // 2))

    @invariant()
    def stored_votes_are_the_acknowledged_ones(self):
        stored = Vote.objects.filter(ended=None).values_list("member", "item", "answer")
        assert set(stored) == {(self.people[p].pk, item, answer) for (p, item), answer in self.live.items()}

    @invariant()
    def counters_match_the_votes_and_leases_fit_the_slots(self):
        counted = Counter(
            (item, answer is None)
            for (p, item), answer in self.live.items()
            if self.people[p].standing == "good"
        )
        live = Lease.objects.filter(state="held", expires_at__gt=time.time(), as_gold=False)
        leased = Counter(live.values_list("item", flat=True))
        for item in Item.objects.all():
            assert (item.vote_count, item.skip_count) == (counted[item.pk, False], counted[item.pk, True])
            assert item.slots == max(item.wanted - item.vote_count, 0)
            assert leased[item.pk] <= item.slots

    def teardown(self):
        try:
            self.no_item_is_stranded()
        finally:
            transaction.set_rollback(True)
            self.rollback.__exit__(None, None, None)

    def no_item_is_stranded(self):
        Lease.objects.update(expires_at=0)
        working = [person for person, member in enumerate(self.people) if member.standing == "good"]
        for person in working:
            held = self.call(person, queue.serve)
            while held:
                held = self.send(person, held[0], 0)
        for_the_lead = set(slots.passed_over(self.project))
        for item in Item.objects.filter(slots__gt=0):
            assert all((person, item.pk) in self.live for person in working)
            assert (item in for_the_lead) == (item.skip_count > 0)


@pytest.mark.django_db
def test_the_queue_keeps_its_promises():
    run_state_machine_as_test(Queue, settings=settings(max_examples=30, stateful_step_count=25))
