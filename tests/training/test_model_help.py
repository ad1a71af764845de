import random
from datetime import timedelta

import pytest
from django.db.models import F

from annotation.domain import finals, freshness, labels, projects
from annotation.models import Item, Suggestion, Vote
from labelwright.jobs.sweep import swept
from labelwright.models import Job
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
from tests.training.run_factories import CUES, FILLER, add_labelled, labelled_project, reviews, trained_run
from training.domain import assistance, deployments, guiding, plans, retraining, runs

pytestmark = pytest.mark.django_db


def helped(project, **settings):
    plans.update(project=project, actor=None, model="keywords")
    changed = api_client(make_member(project, "admin")).patch(api_url(project, "assist/"), settings)
    assert changed.status_code == 200, changed.json()
    work(project)


def work(project):
    finals.refresh(project)
    swept.send(None)
    assert {job.error for job in run_jobs()} <= {""}
    project.refresh_from_db()


def served(project, count, label=lambda text: "mixed"):
    """The next items that a new annotator gets and labels, as the queue shows them."""
    client, seen = api_client(make_member(project)), []
    held = client.post(api_url(project, "queue/")).json()["items"]
    while held and len(seen) < count:
        seen.append(held[0])
        vote = {"item": held[0]["id"], "labels": [label(held[0]["text"])]}
        held = client.post(api_url(project, "votes/"), vote).json()["items"]
    return seen


def texts(pairs):
    return [text for text, _ in pairs]


def test_nothing_happens_unasked():
    project = labelled_project()
    make_items(project, texts(reviews(10, seed=1)))
    work(project)
    assert not runs.of(project).exists()
    assert not Item.objects.filter(rank__lt=0).exists()
    assert "suggestion" not in served(project, 1)[0]


def test_before_there_is_a_model_the_queue_covers_rare_kinds_of_text():
    project = make_project()
    rare = ["parking meter broken", "wifi password missing", "birthday cake candles", "dog allowed terrace"]
    make_items(project, [f"the soup was cold {'.' * (n % 5)}" for n in range(600)] + rare)
    helped(project, active_learning=True)
    assert set(rare) <= {item["text"] for item in served(project, 33)}


def test_doubtful_items_come_first_and_test_items_keep_their_share_and_random_order():
    project, rng = labelled_project(), random.Random(1)
    unclear = [" ".join(rng.sample(FILLER, 8)) for _ in range(170)]
    make_items(project, unclear + texts(reviews(500, seed=2)))
    tested = make_items(project, [f"test {text}" for text in texts(reviews(100, seed=3))], is_test=True)
    helped(project, active_learning=True)

    order = [item["text"] for item in served(project, 45)]
    test_side = [text for text in order if text.startswith("test ")]
    assert test_side == [item.text for item in sorted(tested, key=lambda item: item.draw)[:15]]
    assert sum(text in unclear for text in order) >= 27

    helped(project, active_learning=False)
    assert not Item.objects.filter(slots__gt=0, rank__lt=0).exists()


def test_the_order_is_renewed_as_labels_come_in_and_begun_items_go_first():
    project = make_project(overlap=2)
    items = make_items(project, texts(reviews(200)))
    helped(project, active_learning=True)
    assert assistance.of(project).job.result["by_doubt"] is False

    ann = make_member(project)
    make_votes(project, [(ann, item, name) for item, (_, name) in zip(items, reviews(55), strict=False)])
    work(project)
    assert assistance.of(project).job.result["by_doubt"] is True
    assert {item["text"] for item in served(project, 10)} <= {item.text for item in items[:55]}


def test_suggestions_are_shown_and_recorded_but_never_on_test_items():
    project = labelled_project()
    truth = dict(reviews(30, seed=4))
    make_items(project, list(truth)[:20])
    make_items(project, list(truth)[20:], is_test=True)
    helped(project, suggestions=guiding.SOURCE)

    for item in served(project, 30, truth.get):
        right = labels.of(project).named(truth[item["text"]]).pk
        if item["text"] in list(truth)[20:]:
            assert "suggestion" not in item
        else:
            assert (item["suggestion"], item["likeliest"][0]) == ([right], right)
    assert Vote.objects.exclude(suggested=None).count() == 20
    assert assistance.followed(project)["value"] == 1


def test_a_suggestion_gives_away_neither_gold_nor_another_persons_vote():
    """On texts that tell nothing, only a model that had learned these very answers could repeat them."""
    project, rng = labelled_project(overlap=2), random.Random(2)
    blank = [" ".join(rng.sample(FILLER, 8)) for _ in range(120)]
    names = [rng.choice(list(CUES)) for _ in blank]
    gold, voted = make_items(project, blank[:60], gold=names), make_items(project, blank[60:])
    ann = make_member(project)
    make_votes(project, [(ann, item, name) for item, name in zip(voted, names[60:], strict=True)])
    helped(project, suggestions=guiding.SOURCE)

    guessed = dict(Suggestion.objects.values_list("item", "answer"))
    right = [
        guessed[item.pk] == answer(project, name) for item, name in zip(gold + voted, names, strict=True)
    ]
    assert max(sum(right[:60]), sum(right[60:])) < 35


def test_test_labels_have_no_say_in_the_help():
    project = labelled_project()
    add_labelled(project, [(f"secret word {n}", "negative") for n in range(40)], is_test=True)
    make_items(project, texts(reviews(5, seed=9)))
    plans.update(project=project, actor=None, model="keywords")
    projects.update(project=project, actor=None, suggestion_source=guiding.SOURCE)
    work(project)
    assert assistance.of(project).job.result["learned_from"] == 60


def test_imported_suggestions_can_be_chosen_and_unknown_ones_cannot(project, lead):
    (item,) = make_items(project, 1)
    Suggestion.objects.create(
        project=project, item=item, source="old system", answer=answer(project, "mixed")
    )
    client, url = api_client(lead), api_url(project, "assist/")
    assert client.get(url).json()["sources"] == [guiding.SOURCE, "old system"]
    assert client.patch(url, {"suggestions": "nobody"}).status_code == 400
    assert client.patch(url, {"suggestions": "old system"}).json()["suggestions"] == "old system"


def test_a_lead_cannot_switch_retraining_or_its_deployment_on_or_off(project, lead, client):
    api, url, page = api_client(lead), api_url(project, "assist/"), f"/p/{project.slug}/assist/"
    client.force_login(lead.user)

    def state():
        found = assistance.of(project)
        return found.retrain_every, found.auto_deploy, found.find_errors

    for body in ({"retrain_every": 5}, {"auto_deploy": True, "find_errors": False}):
        assert api.patch(url, body).status_code == 403
    client.post(page, {"retrain_every": 5, "auto_deploy": "on", "find_errors": "on"})
    assert state() == (None, False, True)

    assistance.update(project=project, actor=None, retrain_every=5, auto_deploy=True)
    assert api.patch(url, {"retrain_every": None}).status_code == 403
    assert api.patch(url, {"suggestions": ""}, format="multipart").status_code == 200
    assert state() == (5, True, True)
    client.post(page)
    assert state() == (5, True, False)


def test_retraining_follows_every_n_labels_and_deploys_only_if_chosen_and_through_the_gate():
    project = labelled_project()
    trained_run(project)
    helped(project, retrain_every=10)

    def after(count, seed):
        add_labelled(project, reviews(count, seed))
        work(project)
        current = deployments.current(project)
        return runs.of(project).count(), current and current.run.number

    assert after(9, seed=1) == (1, None)
    assert after(1, seed=2) == (2, None)
    helped(project, auto_deploy=True)
    assert after(10, seed=3) == (3, 3)
    add_labelled(project, [(text, "mixed") for text in texts(reviews(60, seed=4))], is_test=True)
    assert after(1, seed=5) == (4, 3)
    assert "does not pass the gate" in assistance.of(project).retraining_note


def test_too_little_data_is_noted_once(project):
    add_labelled(project, reviews(4))
    helped(project, retrain_every=2)
    assert "Too little data" in assistance.of(project).retraining_note
    assert not retraining.is_due(assistance.of(project))


def test_likely_label_errors_go_to_review_except_among_test_items():
    project = labelled_project(300)
    (wrong,) = add_labelled(project, [("lovely superb delicious bad", "negative")])
    add_labelled(project, [("awful rude stale zen", "positive")], is_test=True)
    trained_run(project)

    def suspects():
        return [row[0] for row in freshness.stored(project, "suspects").suspects]

    assert suspects() == [wrong.pk]
    helped(project, find_errors=False)
    assert suspects() == []


def test_new_gold_gets_its_suggestions_without_waiting_for_more_labels(monkeypatch):
    project = labelled_project()
    make_items(project, texts(reviews(5, seed=6)))
    helped(project, suggestions=guiding.SOURCE)
    (gold,) = make_items(project, ["awful rude gold"], gold=["negative"])
    Job.objects.update(started_at=F("finished_at"))
    monkeypatch.setattr(assistance, "REST", timedelta(0))
    work(project)
    assert gold.suggestions.exists()


def test_columns_and_several_labels_are_helped_too():
    project, rng = make_project(["big", "old"], kind="multilabel", columns=["size", "age"]), random.Random(0)
    rows = [{"size": rng.random(), "age": rng.random()} for _ in range(200)]
    names = [
        [name for name, cell in zip(("big", "old"), row.values(), strict=True) if cell > 0.5] for row in rows
    ]
    rows[-1] = {"size": "unknown", "age": 0.95}
    items = make_items(project, [""] * 200, imported=names[:120] + [None] * 80)
    for item, row in zip(items, rows, strict=True):
        item.data = {name: str(cell) for name, cell in row.items()}
    Item.objects.bulk_update(items, ["data"])
    plans.update(project=project, actor=None, features=["size", "age"])
    helped(project, suggestions=guiding.SOURCE, active_learning=True)

    guessed = dict(Suggestion.objects.values_list("item", "answer"))
    assert sum(guessed[items[n].pk] == answer(project, names[n]) for n in range(120, 200)) > 65
    assert Item.objects.filter(rank__lt=0).exists()
