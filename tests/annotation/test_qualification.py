import pytest

from annotation.domain import label_status, labels, qualification
from annotation.models import Vote
from tests.annotation.crowd_factories import enter, make_link
from tests.annotation.crowds import NAMES
from tests.factories import answer, api_client, api_url, make_items, make_member

pytestmark = pytest.mark.django_db


@pytest.fixture
def exam(project, lead):
    """Each gold item's text starts with its answer."""
    names = NAMES * 4
    items = make_items(project, [f"{name} {n}" for n, name in enumerate(names)], gold=names)
    make_items(project, 60)
    client = api_client(lead)
    client.put(
        api_url(project, f"gold/{items[4].pk}/"),
        {"labels": ["negative"], "explanation": "It is rude."},
        format="json",
    )
    rules = {"required": True, "practice_items": 2, "test_items": 6, "pass_mark": 0.8}
    assert client.patch(api_url(project, "qualification/rules/"), rules, format="json").json() == rules
    project.refresh_from_db()


def take(member, wrong):
    """Gets the last `wrong` questions wrong. Returns the texts asked and the server's answers."""
    client, url = api_client(member), api_url(member.project, "qualification/")
    texts, replies = [], [client.post(url).json()]
    while question := replies[-1]["question"]:
        texts.append(question["text"])
        name = NAMES[NAMES.index(question["text"].split()[0]) - (question["number"] > 8 - wrong)]
        replies.append(
            client.post(url, {"number": question["number"], "labels": [name]}, format="json").json()
        )
    return texts, replies[1:]


def test_practice_explains_the_test_does_not_and_passing_opens_the_queue(exam, project, annotator):
    client = api_client(annotator)
    assert client.post(api_url(project, "queue/")).json()["code"] == "qualification"
    texts, replies = take(annotator, wrong=1)
    assert replies[0]["lesson"] == {"right": True, "labels": ["negative"], "explanation": "It is rude."}
    assert [reply["lesson"] for reply in replies[2:]] == [None] * 6
    assert [reply["right"] for reply in replies] == [None] * 7 + [5]
    assert sorted(text.split()[0] for text in texts[2:]) == sorted(NAMES * 2)
    assert replies[-1]["stage"] == "passed"
    assert not Vote.objects.exists()
    served, held = [], client.post(api_url(project, "queue/")).json()["items"]
    while held:
        served.append(held[0]["text"])
        held = client.post(
            api_url(project, "votes/"), {"item": held[0]["id"], "labels": ["mixed"]}, format="json"
        ).json()["items"]
    assert len(served) == 60 + 4
    assert not set(served) & set(texts)


def test_a_failure_stands_until_a_lead_allows_another_try(exam, project, annotator, lead):
    assert take(annotator, wrong=2)[1][-1]["stage"] == "failed"
    client, url = api_client(annotator), api_url(project, "qualification/")
    for name in NAMES:
        assert client.post(url, {"number": 8, "labels": [name]}, format="json").json()["right"] == 4
    assert client.post(url).json()["stage"] == "failed"
    assert client.post(url, {"number": 9, "labels": ["mixed"]}, format="json").status_code == 409
    assert client.post(api_url(project, "queue/")).status_code == 403
    qualification.allow_retake(member=annotator, actor=lead)
    assert take(annotator, wrong=0)[1][-1]["stage"] == "passed"


def test_it_cannot_be_required_without_enough_gold(project, lead):
    refusal = api_client(lead).patch(
        api_url(project, "qualification/rules/"), {"required": True}, format="json"
    )
    assert "need 15 gold items, and there are 0" in refusal.json()["detail"]


def test_a_newcomer_meets_dense_balanced_gold_that_looks_like_any_item(project, annotator):
    names = ["positive"] * 80 + ["negative", "mixed"] * 15
    make_items(project, [f"gold {name}" for name in names], gold=names)
    make_items(project, 200)
    client = api_client(annotator)
    served, held = [], client.post(api_url(project, "queue/")).json()["items"]
    while len(served) < 145:
        served.append(held[0])
        name = held[0]["text"].removeprefix("gold ") if held[0]["text"].startswith("gold") else "mixed"
        held = client.post(
            api_url(project, "votes/"), {"item": held[0]["id"], "labels": [name]}, format="json"
        ).json()["items"]
    texts = [item["text"] for item in served]
    assert 13 <= sum(text.startswith("gold") for text in texts[:45]) <= 17
    assert 3 <= sum(text.startswith("gold") for text in texts[45:]) <= 8
    assert all(4 <= texts.count(f"gold {name}") <= 8 for name in NAMES)
    assert len({tuple(item) for item in served}) == 1


def test_those_already_labelling_are_not_locked_out(project, lead, annotator):
    make_items(project, 3, gold=NAMES)
    make_items(project, 3)
    client = api_client(annotator)
    client.post(api_url(project, "queue/"))
    qualification.configure(project=project, actor=lead, required=True, practice_items=1, test_items=2)
    assert client.post(api_url(project, "queue/")).status_code == 200


def sit(client, member, *, rightly):
    """Take it on the page. Returns the last page's text."""
    path, known = f"/p/{member.project.slug}/qualification/", labels.of(member.project)
    assert "Before you start" in client.get(path).text
    response = client.post(path, format="multipart")
    for number, question in enumerate(qualification.status(member).questions, 1):
        label = known.named(NAMES[NAMES.index(question.item.text.split()[0]) - (not rightly)])
        response = client.post(path, {"number": number, "label": label.pk}, format="multipart", follow=True)
    return response.text


def test_a_guest_who_passes_goes_on_to_label(exam, project):
    guest = enter(make_link(project))
    assert guest.call("queue/").status_code == 403
    page = sit(guest.client, guest.member, rightly=True)
    assert "You got 6 of 6 right" in page
    assert "Stop here" in page
    assert guest.label(3, lambda item: "mixed") == 3


def test_a_guest_who_failed_can_be_let_in_anyway(exam, project, lead, client):
    link = make_link(project)
    guest = enter(link)
    assert link.exits["screened_out"] in sit(guest.client, guest.member, rightly=False)
    client.force_login(lead.user)
    path = f"/p/{project.slug}/annotators/{guest.member.pk}/"
    assert "Let them in anyway" in client.get(path).text
    client.post(f"{path}change/", {"action": "waive"})
    page = guest.client.get(f"/p/{project.slug}/qualification/").text
    assert "Start labelling" in page
    assert "You passed" not in page
    assert guest.label(3, lambda item: "mixed") == 3


def test_nobody_is_tested_on_a_retired_label(exam, project, lead, annotator):
    early = make_member(project)
    qualification.start(member=early)
    label_status.retire(project=project, label_id=labels.of(project).named("mixed").pk, actor=lead)
    assert not any(
        "mixed" in question.item.text for question in qualification.start(member=annotator).questions
    )
    early.project.refresh_from_db()
    for number, question in enumerate(qualification.status(early).questions, 1):
        name = question.item.text.split()[0].replace("mixed", "positive")
        status = qualification.answer(member=early, number=number, answer=answer(project, name))
    assert (status.stage, status.right) == ("passed", 6)


def test_the_gold_page_saves_rules_and_explanations_and_removes_gold(project, lead, client):
    item, *_ = make_items(project, 3, gold=NAMES)
    client.force_login(lead.user)
    path = f"/p/{project.slug}/gold/"
    rules = {"required": "on", "practice_items": 1, "test_items": 5, "pass_mark": 75}
    assert "need 6 gold items, and there are 3" in client.post(path, rules).text
    assert client.post(path, rules | {"pass_mark": "NaN"}).status_code == 200
    assert 'value="75' in client.post(path, rules | {"test_items": 2}, follow=True).text
    project.refresh_from_db()
    assert (project.requires_qualification, qualification.exam(project).pass_mark) == (True, 0.75)

    note = {"text": "<b>Kind</b>", "page": "²"}
    assert "&lt;b&gt;Kind" in client.post(f"{path}{item.pk}/", note, follow=True).text
    assert client.post(f"{path}{item.pk}/", {"text": "\0"}).status_code == 400
    assert "2 gold items" in client.post(f"{path}{item.pk}/", {"remove": ""}, follow=True).text
    item.refresh_from_db()
    assert (item.gold_answer, item.answer, item.state, item.slots) == (None, None, "open", 1)
