"""Merging, retiring and proposing labels, also while people hold items."""

import pytest

from annotation.domain import label_changes, label_status, labels, projects, slots
from annotation.models import Item, Vote
from labelwright.errors import Refused
from tests.factories import (
    answer,
    api_client,
    api_url,
    make_items,
    make_member,
    make_project,
    make_votes,
    run_jobs,
)


def pk(project, name):
    return labels.latest(project).named(name).pk


def merge(project, name, into):
    label_status.merge(project=project, label_id=pk(project, name), into=pk(project, into), actor=None)


def counted_names(project):
    return [
        labels.latest(project).names(vote.answer) for vote in Vote.objects.counted(project).order_by("pk")
    ]


def test_votes_on_their_way_survive_a_rename_a_merge_and_a_retirement(project, annotator):
    make_items(project, 3)
    api = api_client(annotator)
    held = api.post(api_url(project, "queue/")).json()["items"]
    positive, negative, mixed = (label.pk for label in labels.of(project).active)
    label_changes.edit(project=project, actor=None, drafts=[{"id": positive, "name": "good"}])
    merge(project, "mixed", "good")
    label_status.retire(project=project, label_id=negative, actor=None)
    for item, label_id in zip(held, (positive, mixed, negative), strict=True):
        assert (
            api.post(api_url(project, "votes/"), {"item": item["id"], "label_ids": [label_id]}).status_code
            == 200
        )
    assert counted_names(project) == [["good"], ["good"], ["negative"]]
    assert [label["name"] for label in api.get(api_url(project, "screen/")).json()["labels"]] == ["good"]


@pytest.mark.parametrize("chunk", [5000, 2])
def test_merging_rewrites_known_answers_and_leaves_votes_alone(db, monkeypatch, chunk):
    monkeypatch.setattr(slots, "CHUNK", chunk)
    project = make_project(["a", "b", "c"], kind="multilabel")
    items = [
        *make_items(project, 3, imported=[["a", "b"], ["a", "c"], ["c"]]),
        *make_items(project, 1, gold=[["a"]]),
        *make_items(project, 1, ruled_answer=answer(project, "a")),
    ]
    [vote] = make_votes(project, [(make_member(project), items[0], ["a"])])
    merge(project, "a", "b")
    run_jobs()
    b, both, c = (answer(project, names) for names in ("b", ["b", "c"], "c"))
    rows = Item.objects.order_by("pk")
    assert list(rows.values_list("imported_answer", "gold_answer", "ruled_answer")) == [
        (b, None, None),
        (both, None, None),
        (c, None, None),
        (None, b, None),
        (None, None, b),
    ]
    assert list(rows.values_list("answer", flat=True)[:4]) == [b, both, c, b]
    assert Vote.objects.get().answer == vote.answer
    assert counted_names(project) == [["b"]]


def test_merges_chain_but_never_loop(project):
    positive, negative, mixed = (label.pk for label in labels.of(project).active)
    merge(project, "positive", "negative")
    for label_id, into in ((negative, positive), (negative, negative)):
        with pytest.raises(Refused):
            label_status.merge(project=project, label_id=label_id, into=into, actor=None)
    merge(project, "negative", "mixed")
    assert labels.latest(project).current(str(positive)) == str(mixed)


def test_a_lead_retires_restores_and_merges_on_the_page(client, project, lead):
    def act(action, name, **more):
        data = {"action": action, "label": pk(project, name), **more}
        page = client.post(f"/p/{project.slug}/convention/labels/change/", data, follow=True)
        assert page.status_code == 200
        return [label.name for label in labels.latest(project).active]

    client.force_login(lead.user)
    assert act("retire", "mixed") == ["positive", "negative"]
    assert act("activate", "mixed") == ["positive", "negative", "mixed"]
    assert act("merge", "positive", into=pk(project, "mixed")) == ["negative", "mixed"]
    assert "Merged into “mixed”" in client.get(f"/p/{project.slug}/convention/versions/4/").text


@pytest.mark.parametrize(
    ("decision", "name"), [("activate", "spam"), ("merge", "negative"), ("retire", "spam")]
)
def test_a_proposal_is_usable_at_once_and_its_votes_follow_the_leads_decision(
    project, annotator, lead, decision, name
):
    def offered(member):
        return [
            label["name"] for label in api_client(member).get(api_url(project, "screen/")).json()["labels"]
        ]

    make_items(project, 1)
    api = api_client(annotator)
    assert api.post(api_url(project, "proposals/"), {"name": "spam"}).status_code == 403
    projects.update(project=project, actor=None, allow_proposals=True)
    [item] = api.post(api_url(project, "queue/")).json()["items"]
    spam = api.post(api_url(project, "proposals/"), {"name": "spam"}).json()["id"]
    assert api.post(api_url(project, "proposals/"), {"name": " SPAM"}).json()["id"] == spam
    assert (
        api.post(api_url(project, "votes/"), {"item": item["id"], "label_ids": [spam]}).json()["convention"]
        == 1
    )
    assert ("spam" in offered(annotator), "spam" in offered(lead)) == (True, False)

    api_client(lead).post(api_url(project, f"labels/{spam}/{decision}/"), {"into": pk(project, "negative")})
    assert counted_names(project) == [[name]]
    assert ("spam" in offered(lead)) == ("spam" in offered(annotator)) == (decision == "activate")


def test_waiting_proposals_are_capped(db, monkeypatch):
    monkeypatch.setattr(label_status, "MAX_WAITING_PROPOSALS", 1)
    member = make_member(make_project(allow_proposals=True))
    label_status.propose(member=member, name="one")
    with pytest.raises(Refused, match="waiting"):
        label_status.propose(member=member, name="two")
