import pytest
from django.test import Client

from tests.factories import api_client, api_url, make_member, run_jobs
from tests.training.run_factories import labelled_project, trained_run

pytestmark = pytest.mark.django_db


@pytest.fixture
def project():
    return labelled_project()


@pytest.fixture
def call(admin):
    client = api_client(admin)
    return lambda method, path, body=None: getattr(client, method)(api_url(admin.project, path), body)


def test_a_run_is_started_followed_read_and_compared(call):
    started = call("post", "runs/", {"model": "keywords", "folds": 3})
    assert (started.status_code, started.json()["state"]) == (202, "queued")
    assert call("get", "runs/1/items/").status_code == 409
    run_jobs()
    run = call("get", "runs/1/").json()
    assert (run["state"], run["holdout"]["size"], len(run["cv"]["macro_f1"])) == ("done", 30, 3)
    assert run["learning_curve"]["points"]
    label = run["report"]["labels"][0]
    assert [row["truth"] for row in call("get", f"runs/1/items/?true={label}").json()["items"]] == [
        [label]
    ] * 10

    assert call("post", "runs/1/reproduce/").json()["run"] == 2
    run_jobs()
    assert call("get", "runs/2/against/1/").json()["outcome"] == "same"
    assert call("delete", "runs/1/").status_code == 204
    assert [each["run"] for each in call("get", "runs/").json()["runs"]] == [2]


def test_a_waiting_run_is_cancelled_at_once(call):
    call("post", "runs/", {})
    assert call("post", "runs/1/cancel/").json()["state"] == "cancelled"


def test_settings_are_saved_and_checks_run_as_a_job(call):
    assert call("patch", "training/", {"goal": 0.9, "masked": [" Acme  Ltd"]}).status_code == 200
    saved = call("get", "training/").json()
    assert (saved["goal"], saved["label_floor"], saved["masked"]) == (0.9, 0.5, ["acme ltd"])
    assert call("post", "training/check/", {}).status_code == 202
    run_jobs()
    assert [each["kind"] for each in call("get", "training/check/").json()["warnings"]] == ["amount"]


@pytest.mark.parametrize(
    "body",
    [
        {"fold": 3},
        {"embedding_model": "other"},
        {"seed": 10**15},
        {"masked": "word"},
        {"test_share": "nan"},
        [1],
    ],
)
def test_bad_settings_start_nothing(call, body):
    assert call("post", "runs/", body).status_code == 400
    assert call("get", "runs/").json()["count"] == 0


def test_an_explanation_adds_up(project, call):
    trained_run(project)
    why = call("post", "runs/1/explain/", {"text": "rude staff, lovely soup"}).json()
    words = sum(word["contribution"] for word in why["words"])
    assert words + why["bias"] + why["embedding"] == pytest.approx(why["score"], abs=1e-4)
    assert call("post", "runs/1/explain/", {"text": "x", "label_id": 0}).status_code == 400


def test_a_public_link_is_made_and_revoked(project, call):
    trained_run(project)
    url = call("post", "runs/1/link/").json()["url"]
    assert Client().get(url).status_code == 200
    call("delete", "runs/1/link/")
    assert Client().get(url).status_code == 404
    assert call("post", "runs/1/link/").json()["url"] != url


def test_leads_read_and_only_admins_train(project):
    trained_run(project)
    lead, annotator = (api_client(make_member(project, role)) for role in ("lead", "annotator"))
    for path in ("training/", "runs/", "runs/1/", "runs/1/items/", "runs/1/report/", "runs/1/against/1/"):
        assert [each.get(api_url(project, path)).status_code for each in (lead, annotator)] == [200, 403]
    for action in ("cancel", "reproduce", "curve", "candidates", "link"):
        assert lead.post(api_url(project, f"runs/1/{action}/")).status_code == 403
    assert lead.post(api_url(project, "runs/")).status_code == 403
    assert lead.patch(api_url(project, "training/"), {"goal": 0}).status_code == 403
    assert lead.delete(api_url(project, "runs/1/")).status_code == 403
