import pytest
from django.core.files.storage import default_storage

from annotation.domain import bulk, finals, imports, labels
from annotation.models import AuditEntry, Item, Suggestion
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


@pytest.fixture
def act(project, lead):
    client = api_client(lead)
    return lambda action, **body: client.post(api_url(project, "items/actions/"), {"action": action, **body})


def stored(*fields):
    return list(Item.objects.order_by("pk").values_list(*fields, flat=len(fields) == 1))


def queue(member):
    return sorted(
        item["text"] for item in api_client(member).post(api_url(member.project, "queue/")).json()["items"]
    )


def test_a_ruling_outranks_the_votes_until_it_is_withdrawn(project, annotator, act):
    first, _ = make_items(project, 2)
    make_votes(project, [(annotator, first, "positive")])
    assert act("rule", ids=[first.pk], labels=["negative"]).json() == {"items": 1, "job": None, "runs": []}
    assert stored("answer", "source") == [(answer(project, "negative"), "ruling"), (None, None)]
    act("unrule", ids=[first.pk])
    assert stored("answer", "source")[0] == (answer(project, "positive"), "votes")


@pytest.mark.parametrize(("action", "field"), [("rule", "ruled_answer"), ("gold", "gold_answer")])
def test_without_a_label_each_item_keeps_its_own(project, act, action, field):
    given = ["positive", "mixed", None]
    items = make_items(project, 3, imported=given)
    assert act(action, filter={}).json()["items"] == 2
    assert stored(field) == [answer(project, name) for name in given]
    assert "Choose a label" in act(action, ids=[items[2].pk]).json()["detail"]


def test_a_requeued_item_is_served_to_someone_else(project, annotator, act):
    (item,) = make_items(project, ["again"])
    make_votes(project, [(annotator, item, "positive")])
    other = make_member(project)
    assert queue(other) == []
    act("requeue", ids=[item.pk])
    assert (queue(annotator), queue(other)) == ([], ["again"])


def test_a_removed_item_leaves_the_queue_and_comes_back(project, annotator, act):
    make_items(project, ["spam", "ham"])
    assert queue(annotator) == ["ham", "spam"]
    act("remove", filter={"q": "spam"})
    assert queue(annotator) == ["ham"]
    act("restore", filter={"removed": True})
    assert queue(annotator) == ["ham", "spam"]
    assert AuditEntry.objects.filter(summary="Removed 1 item").exists()


def test_many_items_are_changed_by_a_job_as_they_were_chosen(project, act, monkeypatch):
    monkeypatch.setattr(bulk, "AT_ONCE", 2)
    make_items(project, 3)
    assert act("remove", filter={}).status_code == 202
    make_items(project, 1)
    assert run_jobs()[0].result["summary"] == "Removed 3 items"
    assert stored("removed") == [True, True, True, False]
    assert default_storage.listdir(f"projects/{project.pk}/selections") == ([], [])


def test_it_refuses_what_is_unclear_or_not_theirs(project, act):
    (mine,), (foreign,) = make_items(project, 1), make_items(make_project(name="Other"), 1)
    for body in (
        {},
        {"ids": []},
        {"ids": [foreign.pk]},
        {"ids": [mine.pk], "filter": {}},
        {"filter": {"lable": 1}},
    ):
        assert act("remove", **body).status_code == 400
    assert act("rule", ids=[mine.pk], labels=["positive", "mixed"]).status_code == 400
    assert act("erase", ids=[mine.pk]).status_code == 403
    assert stored("removed", "answer") == [(False, None)] * 2


def test_the_list_acts_on_everything_that_matches_and_returns_to_it(client, project, lead):
    first, *_ = make_items(project, ["soup", "more soup", "bread"])
    client.force_login(lead.user)
    form = {"action": "rule", "label_ids": labels.of(project).named("mixed").pk, "ids": first.pk}
    response = client.post("/p/reviews/items/act/", form | {"everything": 1, "filters": "q=soup"})
    assert response.url == "/p/reviews/items/?q=soup"
    assert stored("source") == ["ruling", "ruling", None]


def test_an_items_history_has_every_vote_and_ruling(client, project, lead, act):
    (item,) = make_items(project, ["soup"], data={"stars": "2"})
    Suggestion.objects.create(project=project, item=item, source="old", answer=answer(project, "mixed"))
    ann = api_client(make_member(project, name="ann"))
    public_id = ann.post(api_url(project, "queue/")).json()["items"][0]["id"]
    for name in ("positive", "negative"):
        ann.post(api_url(project, "votes/"), {"item": public_id, "labels": [name], "note": f"<b>{name}"})
    act("rule", ids=[item.pk], labels=["mixed"])

    found = api_client(lead).get(api_url(project, f"items/{item.pk}/")).json()
    assert [
        (event["kind"], event["by"], event["labels"], event["in_force"]) for event in found["history"]
    ] == [
        ("import", None, None, True),
        ("vote", "ann", ["positive"], False),
        ("vote", "ann", ["negative"], True),
        ("ruling", lead.name, ["mixed"], True),
    ]
    assert (found["columns"], found["suggestions"][0]["labels"]) == ({"stars": "2"}, ["mixed"])
    client.force_login(lead.user)
    html = client.get(f"/p/reviews/items/{item.pk}/").text
    assert "later corrected" in html
    assert "&lt;b&gt;negative" in html
    (foreign,) = make_items(make_project(name="Other"), 1)
    assert client.get(f"/p/reviews/items/{foreign.pk}/").status_code == 404


def test_the_history_has_later_imports_and_actions(project, lead, act, tmp_path):
    for text, label in (("soup", "mixed"), ("stew", "positive")):
        (path := tmp_path / "rows.csv").write_text(f"id,text,label\n1,{text},{label}\n")
        imports.import_file(project=project, path=str(path), replace=True)
    item = Item.objects.get()
    for action in ("requeue", "gold", "remove"):
        act(action, ids=[item.pk])
    history = api_client(lead).get(api_url(project, f"items/{item.pk}/")).json()["history"]
    assert [(event["kind"], event["labels"], event["note"]) for event in history] == [
        ("import", ["mixed"], ""),
        ("replacement", None, "soup"),
        ("label", ["positive"], ""),
        ("requeue", None, ""),
        ("gold", ["positive"], ""),
        ("remove", None, ""),
    ]


def test_the_page_says_why_the_label_is_not_the_majoritys(client, project, lead):
    sure, *careless = (make_member(project, name=name) for name in ("sure", "one", "two"))
    names = ["positive", "negative", "mixed"]
    checks = make_items(project, 45, gold=names * 15)
    (item,) = make_items(project, ["soup"])
    votes = [(sure, check, names[n % 3]) for n, check in enumerate(checks)]
    for shift, member in enumerate(careless):
        votes += [(member, check, names[(n // 3 + shift * n // 9) % 3]) for n, check in enumerate(checks)]
    make_votes(project, [*votes, (sure, item, "mixed"), *((member, item, "positive") for member in careless)])
    finals.refresh(project)
    client.force_login(lead.user)
    assert "Only 1 of 3 voted for “mixed”" in client.get(f"/p/reviews/items/{item.pk}/").text


def test_the_history_has_gold_that_was_set_outside_the_list(project, lead):
    (item,) = make_items(project, ["soup"])
    client, url = api_client(lead), api_url(project, f"gold/{item.pk}/")
    client.put(url, {"labels": ["mixed"]}, format="json")
    client.delete(url)
    history = client.get(api_url(project, f"items/{item.pk}/")).json()["history"]
    assert [(event["kind"], event["labels"]) for event in history[1:]] == [
        ("gold", ["mixed"]),
        ("ungold", None),
    ]
