import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.domain import erasing, imports, projects
from annotation.domain.importing import identity
from annotation.formats.records import Record
from annotation.models import Item
from tests.factories import answer, api_client, api_url, make_items, make_member, make_project
from tests.training.run_factories import trained_run
from tests.training.serving_factories import Application, deployed
from training.domain import run_files, serving, snapshots
from training.models.feedback import Feedback, FeedbackText

pytestmark = pytest.mark.django_db


class Inbox:
    def __init__(self, member):
        self.project, self.client = member.project, api_client(member)

    def read(self, **query):
        return self.client.get(api_url(self.project, "feedback/inbox/"), query).json()["texts"]

    def decide(self, action, *texts):
        """With the best supported labels, on the waiting texts that are named, or on all."""
        chosen = [each for each in self.read() if each["text"] in texts or not texts]
        body = [{"id": each["id"], "labels": each["proposals"][0]["labels"]} for each in chosen]
        return self.client.post(
            api_url(self.project, "feedback/inbox/"), {"action": action, "texts": body}
        ).json()

    def block(self, name):
        sender = Feedback.objects.filter(sender__name=name).first().sender
        self.client.patch(api_url(self.project, f"feedback/senders/{sender.pk}/"), {"blocked": True})


@pytest.fixture
def admin():
    return deployed()


@pytest.fixture
def shop(admin):
    return Application(admin)


@pytest.fixture
def inbox(admin):
    return Inbox(make_member(admin.project, "lead"))


def learned(project):
    data = snapshots.freeze(project=project)
    return {each.text: (data.label_names[each.labels[0]], each.test) for each in data.examples}


def test_feedback_waits_grouped_by_text_and_repeats_count_once(shop, inbox):
    before = learned(shop.project)
    for _ in range(3):
        assert shop.correct("Lovely, superb queue", "mixed").status_code == 202
    shop.correct("lovely superb queue!", "negative")
    shop.correct("LOVELY superb queue", "negative", user="bob")
    shop.correct("Lovely, superb queue", "positive", user="cy")

    (entry,) = inbox.read()
    assert [(each["labels"], each["count"]) for each in entry["proposals"]] == [
        (["negative"], 2),
        (["positive"], 1),
    ]
    assert entry["predicted"] == ["positive"]
    assert learned(shop.project) == before
    disagreeing = inbox.client.get(api_url(shop.project, "deployment/monitoring/")).json()[
        "feedback_disagreeing"
    ]
    assert (disagreeing["value"], disagreeing["n"]) == (pytest.approx(2 / 3), 3)


def test_limits_hold_per_user_per_key_and_per_address(admin, shop):
    projects.update(project=admin.project, actor=admin, feedback_per_user_hour=2, feedback_per_key_hour=4)

    def taken(application, user, address="10.0.0.1"):
        sent = [application.correct(f"text {n}", "mixed", user(n), address) for n in range(6)]
        assert all(each.status_code == 202 or int(each["Retry-After"]) > 0 for each in sent)
        return sum(each.status_code == 202 for each in sent)

    assert taken(shop, lambda n: "ann") == 2
    assert taken(shop, lambda n: f"invented {n}") == 2
    assert taken(shop, lambda n: f"elsewhere {n}", "10.0.0.2") == 0
    assert [taken(Application(admin), lambda n, key=key: f"{key} {n}") for key in range(3)] == [4, 4, 0]


def test_accepted_feedback_is_trained_on_and_never_tested_on(shop, inbox):
    texts = [f"new text {letter}" for letter in "abcdefghijkl"]
    for text in texts:
        shop.correct(text, "mixed", id=f"ticket {text[-1]}")
    assert inbox.decide("accept", texts[0]) == {"accepted": 1}
    assert inbox.decide("accept") == {"accepted": 11}
    assert {learned(shop.project)[text] for text in texts} == {("mixed", False)}
    assert Item.objects.get(text=texts[0]).ref == "ticket a"
    assert inbox.read() == []


@pytest.mark.parametrize("action", ["accept", "send"])
def test_feedback_on_a_test_item_changes_nothing(shop, inbox, action):
    item, other = Item.objects.filter(is_test=True, answer=answer(shop.project, "positive"))[:2]
    Item.objects.filter(pk=item.pk).update(fingerprint=identity.fingerprint(item.text))
    Item.objects.filter(pk=other.pk).update(key=identity.key_of_id("17"))
    before = list(Item.objects.order_by("pk").values())
    shop.correct(f"{item.text.upper()}!", "negative")
    shop.correct("reworded", "negative", id=17)
    assert [each["is_test"] for each in inbox.read()] == [True, True]
    assert inbox.decide(action) == {"test": 2}
    assert list(Item.objects.order_by("pk").values()) == before


@pytest.mark.parametrize("action", ["accept", "send"])
@pytest.mark.parametrize(("stored", "sent"), [(" ", "\u2028"), ("\x85", " ")])
def test_a_rare_kind_of_space_does_not_lead_to_a_test_item(shop, inbox, action, stored, sent):
    records = [Record(1, text=f"cold{stored}soup", split="test")]
    imports.import_records(project=shop.project, name="Unlabelled", records=records, actor=None)
    before = list(Item.objects.order_by("pk").values())
    shop.correct(f"cold{sent}soup", "positive")
    assert inbox.decide(action) == {"test": 1}
    assert list(Item.objects.order_by("pk").values()) == before


def test_a_near_twin_in_feedback_does_not_push_a_test_item_out_of_the_score(shop, inbox):
    tested = Item.objects.filter(is_test=True)
    for item in tested[:5]:
        shop.correct(" ".join(reversed(item.text.split())), "mixed")
    shop.correct("something else entirely", "mixed")
    assert inbox.decide("accept") == {"accepted": 6}

    run = trained_run(shop.project)
    assert set(run_files.holdout(run).item_ids.tolist()) == {item.pk for item in tested}
    assert [each.text for each in run_files.snapshot(run).examples if each.train_only] == [
        "something else entirely"
    ]


def test_a_text_does_not_disguise_a_test_row():
    project = make_project(columns=["mass"])
    row = {"mass": "31"}
    make_items(project, [""], is_test=True, data=row, fingerprint=identity.fingerprint("", row))
    admin = make_member(project, "admin")
    assert Application(admin).correct("no row", "mixed").status_code == 400
    Application(admin).correct("disguise", "mixed", row=row)
    assert Inbox(admin).decide("accept") == {"test": 1}


def test_a_text_that_was_erased_is_not_reported_as_accepted(admin, shop, inbox):
    shop.correct("private", "mixed")
    inbox.decide("accept")
    erasing.erase(project=admin.project, item_ids=[Item.objects.get(text="private").pk], actor=admin, runs=[])
    for text in ("private", "fine"):
        shop.correct(text, "mixed")
    assert inbox.decide("accept") == {"accepted": 1, "dismissed": 1}


def test_blocking_takes_back_every_ruling_on_an_item_that_was_there(shop, inbox):
    make_items(shop.project, ["ours"], imported=["positive"], fingerprint=identity.fingerprint("ours"))
    for user, label in (("ann", "mixed"), ("troll", "positive"), ("troll", "negative")):
        shop.correct("ours", label, user)
        inbox.decide("accept")
    assert learned(shop.project)["ours"][0] == "negative"
    inbox.block("troll")
    assert learned(shop.project)["ours"][0] == "mixed"
    inbox.block("ann")
    assert learned(shop.project)["ours"][0] == "positive"


def test_a_borrowed_id_does_not_reach_another_item(shop, inbox):
    shop.correct("first", "positive", id="7")
    inbox.decide("accept")
    shop.correct("second", "negative", id="7")
    inbox.decide("accept")
    assert [learned(shop.project)[text][0] for text in ("first", "second")] == ["positive", "negative"]


def test_the_lead_accepts_what_they_saw_even_if_the_sender_has_switched(shop, inbox):
    shop.correct("bait", "positive")
    body = {"action": "accept", "texts": [{"id": inbox.read()[0]["id"], "labels": ["positive"]}]}
    shop.correct("bait", "negative")
    inbox.client.post(api_url(shop.project, "feedback/inbox/"), body)
    assert learned(shop.project)["bait"][0] == "positive"


def test_a_text_sent_to_the_annotators_comes_without_the_senders_label(shop, inbox):
    shop.correct("what is this", "mixed")
    assert inbox.decide("send") == {"sent": 1}
    assert "what is this" not in learned(shop.project)

    annotator = api_client(make_member(shop.project))
    (item,) = annotator.post(api_url(shop.project, "queue/")).json()["items"]
    assert item.keys() == {"id", "text"}
    annotator.post(api_url(shop.project, "votes/"), {"item": item["id"], "labels": ["negative"]})
    assert learned(shop.project)["what is this"] == ("negative", False)


def test_a_good_record_outranks_any_number_of_new_names(shop, inbox):
    for text, user in (("good one", "ann"), ("bad one", "troll"), ("by troll", "troll"), ("by ann", "ann")):
        shop.correct(text, "mixed", user)
    for n in range(5):
        shop.correct("by the mob", "mixed", f"new {n}")
        shop.correct("by ann", "negative", f"new {n}")
    inbox.decide("accept", "good one")
    inbox.decide("dismiss", "bad one")
    assert [each["text"] for each in inbox.read()] == ["by ann", "by the mob", "by troll"]
    assert inbox.read()[0]["proposals"][0]["labels"] == ["mixed"]


def test_a_dismissed_text_comes_back_only_with_a_new_answer(shop, inbox):
    shop.correct("again", "mixed", "troll")
    inbox.decide("dismiss")
    shop.correct("again", "mixed", "troll's friend")
    assert inbox.read() == []
    shop.correct("again", "negative")
    assert [each["labels"] for each in inbox.read()[0]["proposals"]] == [["negative"]]


def test_blocking_drops_all_that_rests_on_the_sender_alone(shop, inbox):
    shop.correct("settled", "positive")
    inbox.decide("accept")
    for text in ("alone", "shared", "settled", "queued"):
        shop.correct(text, "negative", "troll")
    shop.correct("shared", "negative")
    assert [each["final"] for each in inbox.read() if each["text"] == "settled"] == [["positive"]]
    inbox.decide("send", "queued")
    inbox.decide("accept")
    shop.correct("waiting", "negative", "troll")
    assert learned(shop.project)["settled"][0] == "negative"

    inbox.block("troll")
    assert shop.correct("later", "negative", "troll").status_code == 202
    now = learned(shop.project)
    assert ("alone" in now, now["shared"][0], now["settled"][0]) == (False, "negative", "positive")
    assert not Item.objects.filter(slots__gt=0).exists()
    assert inbox.read() == []
    assert not Feedback.objects.filter(sender__name="troll").exists()

    shop.correct("alone", "mixed")
    inbox.decide("accept")
    assert learned(shop.project)["alone"][0] == "mixed"


def test_a_flood_through_one_key_is_dropped_in_one_step(admin, shop, inbox):
    leaked = Application(admin, "Leaked")
    for n in range(8):
        leaked.correct(f"spam {n % 4}", "mixed", f"invented {n}")
    shop.correct("spam 0", "negative")
    via = next(iter(inbox.client.get(api_url(shop.project, "feedback/inbox/")).json()["routes"]))
    assert inbox.client.post(api_url(shop.project, "feedback/drop/"), {"via": via}).json() == {"dropped": 8}
    assert [[each["labels"] for each in text["proposals"]] for text in inbox.read()] == [[["negative"]]]


def test_bad_feedback_is_refused_and_a_key_cannot_open_the_inbox(shop, inbox):
    good = {"text": "fine", "labels": ["mixed"], "user": "ann"}
    faults = [
        {"labels": ["new"]},
        {"labels": []},
        {"labels": ["mixed", "positive"]},
        {"text": " "},
        {"user": ""},
    ]
    for fault in [*faults, {"text": "nul \0"}, {"text": "x" * 20_001}, {"run": 10**30}, {"row": "x"}]:
        assert shop.client.post(api_url(shop.project, "feedback/"), good | fault).status_code == 400, fault
    assert not FeedbackText.objects.exists()
    assert shop.client.get(api_url(shop.project, "feedback/inbox/")).status_code == 403
    assert shop.client.post(api_url(shop.project, "feedback/inbox/")).status_code == 403


def test_another_projects_lead_cannot_decide(shop, inbox):
    shop.correct("ours", "mixed")
    other = Inbox(deployed())
    body = {"action": "dismiss", "texts": [{"id": inbox.read()[0]["id"]}]}
    other.client.post(api_url(other.project, "feedback/inbox/"), body)
    assert len(inbox.read()) == 1


def test_erasing_an_item_erases_its_feedback(admin, shop, inbox):
    shop.correct("private", "mixed")
    inbox.decide("accept")
    erasing.erase(project=admin.project, item_ids=[Item.objects.get(text="private").pk], actor=admin, runs=[])
    assert not FeedbackText.objects.exists()


def test_the_public_page_is_opt_in_limited_and_revocable(admin, inbox, client):
    project = admin.project
    assert serving.of(project).public_token is None
    url = api_client(admin).patch(api_url(project, "deployment/"), {"public": True}).json()["public_url"]
    projects.update(project=project, actor=admin, feedback_per_user_hour=2)

    assert "What is the right answer?" in client.post(url, {"text": "<b>lovely superb"}).text
    assert not FeedbackText.objects.exists()
    correction = {"right": answer(project, "mixed"), "correct": ""}
    sent = [client.post(url, {"text": f"<b>{word}", **correction}) for word in ("one", "two", "three")]
    assert [each.status_code for each in sent] == [200, 200, 429]
    assert "&lt;b&gt;three" in sent[2].text
    assert [each["text"] for each in inbox.read()] == ["<b>one", "<b>two"]

    serving.set_public(project=project, actor=admin, public=False)
    serving.set_public(project=project, actor=admin, public=True)
    assert client.get(url).status_code == 404


def test_the_inbox_page_takes_no_more_queries_as_it_fills(admin, shop, client):
    client.force_login(admin.user)

    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert client.get(f"/p/{admin.project.slug}/feedback/").status_code == 200
        return len(captured)

    shop.correct("first", "mixed")
    few = queries()
    for n in range(30):
        shop.correct(f"text {n % 10}", ["mixed", "negative"][n % 3 % 2], f"user {n}")
    assert queries() == few
    for garbage in ("state=x", "sender=1" + "0" * 30, "page=NaN", "via=%00"):
        assert client.get(f"/p/{admin.project.slug}/feedback/?{garbage}").status_code < 500


def test_the_inbox_pages_buttons(admin, shop, inbox, client):
    client.force_login(admin.user)
    url = f"/p/{admin.project.slug}/feedback/"
    for text in ("one", "two", "three", "four"):
        shop.correct(text, "mixed", user=text)
    ids = {each["text"]: each["id"] for each in inbox.read()}
    for garbage in ({}, {"accept": "x"}, {"accept": f"{ids['one']}:"}, {"accept": f"{ids['one']}:999999"}):
        assert client.post(url, garbage).status_code == 400

    client.post(url, {"accept": f"{ids['one']}:{answer(admin.project, 'mixed')}", "ticked": f"{ids['two']}:"})
    client.post(url, {"send": f"{ids['two']}:"})
    client.post(url, {"dismiss": "", "ticked": [f"{ids['three']}:", f"{ids['one']}:"]})
    sender = f"{url}senders/{Feedback.objects.get(sender__name='four').sender_id}/"
    client.post(sender)
    states = dict(FeedbackText.objects.values_list("text", "state"))
    assert states == {"one": "accepted", "two": "sent", "three": "dismissed"}
    assert "Open the item" in client.get(url, {"state": "accepted"}).text

    client.post(sender, {"unblock": ""})
    shop.correct("four", "mixed", user="four")
    assert len(inbox.read()) == 1
