import pytest

from annotation.domain import label_changes, label_status, labels, rounds, slots
from annotation.models import Item, Vote
from tests.factories import api_client, api_url, make_items, make_member, make_votes, run_jobs


def redefine(project):
    label_changes.edit(project=project, actor=None, drafts=[{"name": "mixed", "definition": "Both at once"}])
    return labels.of(project).named("mixed").pk


def held_by(api, project):
    return [item["id"] for item in api.post(api_url(project, "queue/")).json()["items"]]


def vote(api, project, item, name, **more):
    response = api.post(api_url(project, "votes/"), {"item": item, "labels": [name], **more})
    assert response.status_code == 200


def test_a_round_serves_again_only_what_was_voted_under_the_old_definition(project, annotator, lead):
    make_items(project, 3)
    api = api_client(annotator)
    old, other, new = held_by(api, project)
    vote(api, project, old, "mixed", key="first")
    vote(api, project, other, "positive")
    mixed = redefine(project)
    vote(api, project, new, "mixed")

    assert api_client(lead).post(api_url(project, "rounds/"), {"label_ids": [mixed]}).json()["number"] == 2
    assert held_by(api, project) == [old]
    vote(api, project, old, "mixed", key="first")  # A late copy is no answer to the new round.
    assert held_by(api, project) == [old]
    vote(api, project, old, "mixed", key="second")
    assert list(Vote.objects.order_by("pk").values_list("round", "convention_version", "ended")) == [
        (1, 1, "round"),
        (1, 1, None),
        (1, 2, None),
        (2, 2, None),
    ]


def test_a_vote_that_waited_in_an_outbox_is_kept_but_asked_for_again(project, annotator):
    [earlier] = make_items(project, 1)
    make_votes(project, [(make_member(project), earlier, "mixed")])
    make_items(project, 2)
    api = api_client(annotator)
    outdated, unaffected = held_by(api, project)
    rounds.start(project=project, actor=None, label_ids=[redefine(project)])
    vote(api, project, outdated, "mixed", convention=1)
    vote(api, project, unaffected, "positive", convention=1)
    assert list(annotator.votes.order_by("pk").values_list("ended", flat=True)) == ["round", None]
    again = held_by(api, project)
    assert (outdated in again, unaffected in again) == (True, False)


def test_a_large_round_ends_in_a_job_and_takes_skips_too(project, annotator, monkeypatch):
    monkeypatch.setattr(slots, "CHUNK", 2)
    items = make_items(project, 5)
    make_votes(project, [(annotator, item, None if item == items[0] else "positive") for item in items])
    redefine(project)
    rounds.start(project=project, actor=None)
    assert Vote.objects.counted(project).count() == 3
    run_jobs()
    assert list(Item.objects.values_list("slots", "skip_count")) == [(1, 0)] * 5
    assert Vote.objects.filter(ended="round").count() == 5


def test_a_round_finds_votes_for_a_merged_label(project, annotator):
    positive, _, mixed = labels.of(project).active
    make_votes(project, zip([annotator] * 2, make_items(project, 2), ["mixed", "negative"], strict=True))
    label_status.merge(project=project, label_id=mixed.pk, into=positive.pk, actor=None)
    assert rounds.outdated(project, version=2, label_ids=[positive.pk]).get().answer == str(mixed.pk)


def test_the_items_of_a_declined_proposal_can_be_sent_back(project, annotator):
    project.allow_proposals = annotator.project.allow_proposals = True
    spam = label_status.propose(member=annotator, name="spam")
    labels.latest(project)
    make_votes(project, zip([annotator] * 2, make_items(project, 2), ["spam", "mixed"], strict=True))
    label_status.retire(project=project, label_id=spam.pk, actor=None)
    rounds.start(project=project, actor=None, label_ids=[spam.pk])
    assert list(Item.objects.order_by("pk").values_list("slots", flat=True)) == [1, 0]


@pytest.mark.parametrize(
    ("body", "status"), [({}, 409), ({"version": 7}, 400), ({"label_ids": [10**9]}, 400)]
)
def test_a_round_with_nothing_to_send_back_is_refused(project, lead, body, status):
    assert api_client(lead).post(api_url(project, "rounds/"), body).status_code == status
    project.refresh_from_db()
    assert project.round == 1


def test_the_page_counts_the_votes_before_it_ends_them(client, project, annotator, lead):
    make_votes(project, [(annotator, item, "mixed") for item in make_items(project, 2)])
    data = {"version": 2, "label_ids": [redefine(project)]}
    client.force_login(lead.user)
    url = f"/p/{project.slug}/convention/rounds/"
    assert (
        f"?label={data['label_ids'][0]}&amp;version=2"
        in client.get(f"/p/{project.slug}/convention/versions/2/").text
    )
    assert "This ends 2 votes on 2 items" in client.post(url, data).text
    assert Vote.objects.counted(project).count() == 2
    assert "Round 2 is open" in client.post(url, {**data, "open": ""}, follow=True).text
    assert Vote.objects.counted(project).count() == 0


@pytest.mark.parametrize("swept", [False, True])
def test_a_vote_that_a_round_ended_can_be_undone_and_given_anew(project, annotator, swept):
    make_items(project, 30)
    api = api_client(annotator)
    item = held_by(api, project)[0]
    vote(api, project, item, "mixed", key="first")
    rounds.start(project=project, actor=None, label_ids=[redefine(project)])
    if swept:
        slots.return_expired(project)
    vote(api, project, item, "mixed", key="first")
    assert (
        api.post(api_url(project, "votes/"), {"item": item, "undo": True, "key": "undo"}).status_code == 200
    )
    vote(api, project, item, "positive", key="second")
    assert list(Vote.objects.order_by("pk").values_list("key", "ended")) == [
        ("first", "round"),
        ("second", None),
    ]
