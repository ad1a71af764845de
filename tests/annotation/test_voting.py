from itertools import pairwise

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.domain import labels, members, projects, public_ids, slots
from annotation.models import Item, Lease, Suggestion, Vote
from tests.factories import api_client, api_url, make_items, make_member, make_project


class Labeller:
    def __init__(self, member):
        self.member, self.project, self.client = member, member.project, api_client(member)

    def queue(self):
        return self.client.post(api_url(self.project, "queue/")).json()["items"]

    def vote(self, item, *names, **fields):
        body = {"item": item["id"], **({"labels": list(names)} if names else {}), **fields}
        return self.client.post(api_url(self.project, "votes/"), body)

    def label_all(self):
        seen, held = [], self.queue()
        while held:
            seen.append(held[0]["text"])
            name = seen[-1].split()[1] if seen[-1].startswith("gold ") else "positive"
            held = self.vote(held[0], name).json()["items"]
        return seen


def labeller(project, role="annotator"):
    return Labeller(make_member(project, role))


def live_answers(project):
    votes = Vote.objects.counted(project).order_by("pk")
    return [vote.answer and labels.of(project).names(vote.answer) for vote in votes]


def test_each_item_gets_as_many_votes_as_the_overlap(project):
    make_items(project, 25)
    projects.update(project=project, actor=None, overlap=2)

    seen = [labeller(project).label_all() for _ in range(3)]

    assert [len(set(texts)) for texts in seen] == [25, 25, 0]
    assert set(Item.objects.values_list("vote_count", "slots")) == {(2, 0)}


def test_by_default_a_tenth_of_the_items_want_three_votes(db):
    project = projects.create(name="Defaults", label_names=["a", "b"])
    items = make_items(project, 1000)
    slots.recount(project)

    assert list(Item.objects.order_by("pk").values_list("wanted", flat=True)) == [
        item.wanted for item in items
    ]
    assert {item.wanted for item in items} == {1, 3}
    assert 50 < sum(item.wanted == 3 for item in items) < 160


def test_asking_again_returns_the_same_items_in_the_same_order(project):
    make_items(project, 30)
    ann = labeller(project)

    assert ann.queue() == ann.queue()
    assert set(ann.queue()[0]) == {"id", "text"}


def test_a_repeated_vote_adds_nothing_and_is_not_charged(db):
    project = make_project(votes_per_minute=1)
    make_items(project, 3)
    ann = labeller(project)
    first, second, _ = ann.queue()

    assert [ann.vote(first, "positive").status_code for _ in range(3)] == [200, 200, 200]
    limited = ann.vote(second, "positive")

    assert Vote.objects.count() == 1
    assert limited.status_code == 429
    assert 1 <= int(limited["Retry-After"]) <= 60


def test_a_late_copy_does_not_undo_a_correction(project):
    make_items(project, 1)
    ann = labeller(project)
    [item] = ann.queue()

    ann.vote(item, "positive", key="one")
    ann.vote(item, "negative", key="two")
    assert ann.vote(item, "positive", key="one").status_code == 200

    assert live_answers(project) == [["negative"]]
    assert list(Vote.objects.order_by("pk").values_list("ended", flat=True)) == ["corrected", None]


def test_an_undo_brings_the_item_back_first(project):
    make_items(project, 20)
    ann = labeller(project)
    item = ann.queue()[0]
    ann.vote(item, "positive", key="one")

    assert ann.vote(item, undo=True, key="two").json()["items"][0] == item
    ann.vote(item, "positive", key="one")

    assert live_answers(project) == []


def test_a_skipped_item_goes_to_others_and_then_to_the_lead(project):
    make_items(project, 1)
    ann, ben = labeller(project), labeller(project)
    [item] = ann.queue()
    assert ben.queue() == []

    assert ann.vote(item, skip=True).json()["items"] == []
    assert not slots.passed_over(project).exists()
    assert ben.queue() == [item]
    ben.vote(item, skip=True)

    assert slots.passed_over(project).count() == 1


def test_a_skipped_item_is_served_next_by_those_who_had_passed_it(project):
    make_items(project, 100)
    ann, ben = labeller(project), labeller(project)
    skipped = ann.queue()[0]
    held = ben.queue()

    ann.vote(skipped, skip=True)
    for item in held[:4]:
        held = ben.vote(item, "positive").json()["items"]

    assert skipped in held


def test_a_vote_after_the_lease_expired_is_kept(project):
    make_items(project, 1)
    ann, ben = labeller(project), labeller(project)
    [item] = ann.queue()
    Lease.objects.update(expires_at=0)
    slots.return_expired(project)
    assert ben.queue() == [item]

    assert ann.vote(item, "positive").status_code == 200
    assert ben.queue() == []
    assert ben.vote(item, "negative").status_code == 200

    assert live_answers(project) == [["positive"], ["negative"]]


def test_items_that_are_given_back_go_to_others(project):
    make_items(project, 5)
    ann, ben = labeller(project), labeller(project)
    held = ann.queue()

    ann.client.delete(api_url(project, "queue/"))

    assert ben.queue() == held


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"labels": ["happy"]}, "no label “happy”"),
        ({"labels": []}, "exactly one label"),
        ({"labels": ["positive", "negative"]}, "exactly one label"),
        ({"labels": "positive"}, "labels: Expected a list"),
        ({"label_ids": [10**15]}, "no label with the id"),
        ({}, "exactly one of labels"),
        ({"labels": ["positive"], "note": "a\0b"}, "Null characters"),
    ],
)
def test_a_bad_vote_is_refused_with_its_cause(project, body, message):
    make_items(project, 1)
    ann = labeller(project)

    response = ann.vote(ann.queue()[0], **body)

    assert response.status_code == 400
    assert message in response.json()["detail"]
    assert not Vote.objects.exists()


def test_nobody_votes_on_an_item_that_was_not_served_to_them(project):
    [item] = make_items(project, 1)

    response = labeller(project).vote({"id": public_ids.conceal(project, item.pk)}, "positive")

    assert (response.status_code, response.json()["code"]) == (409, "not_served")


def test_none_of_these_is_a_vote_in_a_multilabel_project(db):
    project = make_project(kind="multilabel")
    make_items(project, 2)
    ann = labeller(project)
    first, second = ann.queue()

    ann.vote(first, labels=[])
    ann.vote(second, "Mixed", "positive")

    assert live_answers(project) == ["", ["positive", "mixed"]]
    assert not Item.objects.filter(slots__gt=0).exists()


def test_items_of_an_unpublished_import_are_not_served(project):
    origin = make_items(project, 3)[0].origin
    origin.published = False
    origin.save()

    assert labeller(project).queue() == []


def test_a_newcomer_gets_a_third_gold_balanced_by_label_then_a_twentieth(project):
    make_items(project, 400)
    names = ["positive"] * 60 + ["negative"] * 15 + ["mixed"] * 15
    make_items(project, [f"gold {name} {n}" for n, name in enumerate(names)], gold=names)

    seen = labeller(project).label_all()

    early = [text.split()[1] for text in seen[:45] if text.startswith("gold")]
    assert 13 <= len(early) <= 17
    assert min(early.count(name) for name in set(names)) >= 3
    assert 15 <= sum(text.startswith("gold") for text in seen[45:]) <= 24


def test_ids_do_not_show_the_order_of_import(project):
    concealed = [public_ids.conceal(project, number) for number in range(1, 200)]

    assert [public_ids.reveal(project, number) for number in concealed] == list(range(1, 200))
    assert min(abs(a - b) for a, b in pairwise(concealed)) > 1000


def test_suggestions_are_recorded_with_the_vote_and_never_shown_on_test_items(project):
    items = make_items(project, ["train"]) + make_items(project, ["test"], is_test=True)
    guess = labels.answer_named(project, ["mixed"])
    Suggestion.objects.bulk_create(
        Suggestion(project=project, item=item, source="llm", answer=guess) for item in items
    )
    projects.update(project=project, actor=None, suggestion_source="llm")
    ann = labeller(project)

    assert {item["text"]: item.get("suggestion") for item in ann.queue()} == {
        "train": [int(guess)],
        "test": None,
    }
    ann.label_all()
    assert dict(Vote.objects.values_list("item__text", "suggested")) == {"train": guess, "test": None}


def test_removing_a_member_keeps_their_votes_and_excluding_one_reopens_their_items(project):
    make_items(project, 4)
    ann = labeller(project)
    ann.label_all()

    members.remove(member=ann.member, actor=None)
    assert len(live_answers(project)) == 4
    members.set_standing(member=ann.member, standing="excluded", actor=None)

    assert (live_answers(project), Vote.objects.count()) == ([], 4)
    assert len(labeller(project).queue()) == 4


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("signed_in", [False, True])
def test_no_vote_takes_more_than_ten_queries(signed_in):
    project = make_project(overlap=3, votes_per_minute=100_000, min_seconds=0)
    make_items(project, 80)
    make_items(project, 30, gold=["positive"] * 30)
    ann = labeller(project)
    if signed_in:
        ann.client.credentials()
        ann.client.force_login(ann.member.user)
    held = ann.vote(ann.queue()[0], "positive").json()["items"]

    while held:
        with CaptureQueriesContext(connection) as captured:
            held = ann.vote(held[0], "positive").json()["items"]
        assert len([query for query in captured if not query["sql"].startswith(("BEGIN", "COMMIT"))]) <= 10


def test_reloading_neither_sheds_gold_nor_shows_it(project):
    make_items(project, 50)
    make_items(project, [f"gold {n}" for n in range(20)], gold=["positive", "negative"] * 10)
    ann = labeller(project)

    for _ in range(12):
        held = ann.queue()
        assert sum(item["text"].startswith("gold") for item in held) in (3, 4)
        ann.client.delete(api_url(project, "queue/"))


def test_a_skipped_item_reaches_the_lead_though_someone_unqualified_has_not_seen_it(db):
    project = make_project(requires_qualification=True)
    make_items(project, 1)
    ann, _ = labeller(project), labeller(project)
    project.members.filter(pk=ann.member.pk).update(qualified=True)

    ann.vote(ann.queue()[0], skip=True)

    assert slots.passed_over(project).count() == 1


def test_an_undo_during_a_recount_is_taken(project):
    make_items(project, 1)
    ann = labeller(project)
    [item] = ann.queue()
    ann.vote(item, "positive")
    Item.objects.update(vote_count=0)

    assert ann.vote(item, undo=True).status_code == 200
