import csv
import io
import random
from contextlib import redirect_stdout
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.domain import label_changes, label_status, labels, members, projects
from annotation.models import Item
from labelwright.jobs.sweep import swept
from tests.factories import api_client, api_url, make_items, make_member, make_project, run_jobs
from tests.training.run_factories import CUES, add_labelled, labelled_project, reviews, trained_run
from tests.training.serving_factories import Application, deployed
from training.domain import deployments, prediction_files
from training.learn.model import Model

pytestmark = pytest.mark.django_db


@pytest.fixture
def admin():
    return deployed()


@pytest.fixture
def shop(admin):
    return Application(admin)


def test_a_text_gets_the_same_answer_alone_and_in_a_batch(shop):
    batch = shop.predict("lovely and superb", "awful, rude", "").json()
    assert batch["run"] == 1
    assert [each["labels"] for each in batch["predictions"][:2]] == [["positive"], ["negative"]]
    assert sum(batch["predictions"][0]["probabilities"].values()) == pytest.approx(1)
    assert shop.predict("awful, rude").json()["predictions"] == batch["predictions"][1:2]


def test_the_explanation_adds_up_to_the_score(shop):
    why = shop.predict("ba lovely", explain=True).json()["predictions"][0]["explanation"]
    assert why["label"] == "positive"
    assert max(why["words"], key=lambda word: word["contribution"])["word"] == "lovely"
    assert why["bias"] + sum(word["contribution"] for word in why["words"]) == pytest.approx(
        why["score"], 1e-4
    )


def test_it_abstains_below_the_calls_confidence_or_else_the_admins(admin, shop):
    assert shop.labels("zzz")
    assert shop.labels("zzz", min_confidence=0.7) == []
    api_client(admin).patch(api_url(admin.project, "deployment/"), {"min_confidence": 0.7})
    assert shop.labels("zzz") == []
    assert shop.labels("zzz", min_confidence=0)
    assert shop.labels("lovely superb") == ["positive"]


def test_a_threshold_trades_precision_for_recall_and_follows_to_the_next_run():
    project, rng = make_project(), random.Random(0)
    pairs = [(text, rng.choice(list(CUES)) if rng.random() < 0.3 else label) for text, label in reviews(240)]
    add_labelled(project, pairs[:80], is_test=True)
    add_labelled(project, pairs[80:])
    admin = deployed(project)
    shop, client, url = Application(admin), api_client(admin), api_url(project, "deployment/thresholds/")

    def given():
        answers = shop.predict(*(text for text, _ in reviews(90, seed=5))).json()["predictions"]
        return sum(each["labels"] == ["negative"] for each in answers)

    usual = given()
    (eager,) = client.post(url, {"label": "negative", "recall": 0.99}).json()["thresholds"]
    assert given() > usual
    assert eager["recall"]["value"] > 0.85

    deployments.deploy(run=trained_run(project, seed=3), actor=admin, reason="A test")
    (again,) = client.get(api_url(project, "deployment/")).json()["thresholds"]
    assert again["target"] == 0.99
    assert again["threshold"] != eager["threshold"]
    assert client.post(url, {"label": "negative"}).json()["thresholds"] == []


def test_renamed_and_merged_labels_show_in_predictions(admin, shop):
    project, before = admin.project, shop.predict("awful uneven").json()["predictions"][0]["probabilities"]
    known = labels.of(project)
    label_changes.edit(
        project=project, actor=admin, drafts=[{"id": known.named("positive").pk, "name": "happy"}]
    )
    assert shop.labels("lovely superb") == ["happy"]

    label_status.merge(
        project=project, label_id=known.named("mixed").pk, into=known.named("negative").pk, actor=admin
    )
    after = shop.predict("awful uneven", explain=True).json()["predictions"][0]
    assert after["labels"] == ["negative"]
    assert after["probabilities"] == pytest.approx(
        {"happy": before["positive"], "negative": before["negative"] + before["mixed"]}
    )
    file = Model.from_bytes(api_client(admin).get(api_url(project, "runs/1/model/")).content)
    (offline,) = file.predict(["awful uneven"])
    assert (offline["labels"], offline["probabilities"]) == (
        ["negative"],
        pytest.approx(after["probabilities"]),
    )

    aim = {"label": "negative", "recall": 0.9}
    (chosen,) = api_client(admin).post(api_url(project, "deployment/thresholds/"), aim).json()["thresholds"]
    assert chosen["recall"]["n"] == 20


def test_a_multilabel_model_gives_every_label_that_fits():
    project = make_project(kind="multilabel")
    texts = list(reviews(240))
    pairs = [
        (f"{a} {b}", sorted({x, y})) for (a, x), (b, y) in zip(texts[:120], texts[120:][::-1], strict=True)
    ]
    add_labelled(project, pairs[:40] + texts[:20], is_test=True)
    add_labelled(project, pairs[40:] + texts[200:])
    assert set(Application(deployed(project)).labels("lovely superb uneven patchy")) == {"positive", "mixed"}


@pytest.fixture
def table_admin():
    project, rng = make_project(["small", "large"], columns=["mass"]), random.Random(0)
    for index, item in enumerate(make_items(project, [""] * 90, imported=["small", "large"] * 45)):
        item.data, item.is_test = {"mass": str(rng.gauss(10 + 20 * (index % 2), 2))}, index < 30
        item.save()
    return deployed(project, features=["mass"])


def test_a_model_of_columns_takes_rows(table_admin):
    shop = Application(table_admin)
    answers = shop.predict(rows=[{"mass": 31}, {"mass": "9.5"}, {"mass": None}]).json()["predictions"]
    assert [each["labels"] for each in answers[:2]] == [["large"], ["small"]]
    for body in ({"rows": [{"weight": 3}]}, {"rows": [{"mass": "heavy"}]}, {"texts": ["31"]}):
        refused = shop.predict(**body)
        assert refused.status_code == 400
        assert "mass" in refused.json()["detail"]


def test_bad_input_is_refused_with_its_cause(shop):
    bodies = [{}, [], {"texts": "one"}, {"texts": []}, {"texts": [1]}, {"texts": [None]}, {"rows": [3]}]
    bodies += [{"texts": ["x"] * 1001}, {"texts": ["x" * 2_000_001]}, {"texts": ["x"], "min_confidence": 2}]
    bodies += [{"rows": [{"words": "x"}]}, {"texts": ["x"], "rows": [{}, {}]}, {"texts": ["x"], "rows": []}]
    for body in bodies:
        refused = shop.client.post(api_url(shop.project, "predict/"), body)
        assert (refused.status_code, bool(refused.json()["detail"])) == (400, True), body
    assert shop.predict("nul \0 and 🙂").status_code == 200


def test_an_applications_key_reads_nothing_and_works_in_one_project(shop):
    for path in ("", "items/", "runs/", "deployment/", "runs/1/model/", "deployment/keys/", "members/"):
        assert shop.client.get(api_url(shop.project, path)).status_code == 403, path
    assert shop.client.post(api_url(shop.project, "queue/")).status_code == 403
    assert shop.client.get("/api/v1/projects/").status_code == 403
    other = deployed().project
    members.add(project=other, user=shop.key.user, role="admin", actor=None)
    assert shop.predict("lovely").status_code == 200
    assert shop.client.post(api_url(other, "predict/"), {"texts": ["x"]}).status_code == 404


@pytest.mark.parametrize(
    ("change", "status"), [("revoke", 401), ("lock", 401), ("demote", 403), ("remove", 404)]
)
def test_losing_access_shows_on_the_very_next_call(admin, shop, change, status):
    make_member(admin.project, "admin")
    personal = api_client(admin)

    def statuses():
        url = api_url(admin.project, "predict/")
        return [client.post(url, {"texts": ["lovely"]}).status_code for client in (personal, shop.client)]

    assert statuses() == [200, 200]
    if change == "revoke":
        admin.user.keys.all().delete()
    elif change == "lock":
        admin.user.is_active = False
        admin.user.save()
    elif change == "demote":
        members.set_role(member=admin, role="annotator", actor=None)
    else:
        members.remove(member=admin, actor=None)
    # An application's key passes to the other admin when its maker gives up the role.
    assert statuses() == [status, 401 if status == 401 else 200]


def test_an_admin_revokes_an_applications_key(admin, shop):
    assert shop.predict("lovely").status_code == 200
    api_client(admin).delete(api_url(admin.project, f"deployment/keys/{shop.key.pk}/"))
    assert shop.predict("lovely").status_code == 401


def test_the_limit_counts_texts(admin, shop):
    shop.predict("warm")
    projects.update(project=admin.project, actor=admin, predictions_per_minute=5)
    assert shop.predict(*"abcdef").status_code == 400
    assert shop.predict(*"abcd").status_code == 200
    limited = shop.predict(*"abcd")
    assert (limited.status_code, int(limited["Retry-After"]) > 0) == (429, True)


def test_a_prediction_costs_one_read_and_is_still_counted(admin, shop):
    shop.predict("lovely")
    with CaptureQueriesContext(connection) as queries:
        shop.predict(*["awful rude"] * 150)
    assert [query["sql"].split()[0] for query in queries] == ["SELECT"]

    report = api_client(admin).get(api_url(admin.project, "deployment/monitoring/")).json()
    assert report["predictions"] == report["volume"][-1]["predictions"] == 151
    assert report["labels"][0] == {"label": "negative", "live": 150 / 151, "expected": pytest.approx(1 / 3)}
    assert any("“negative” is 99%" in warning for warning in report["warnings"])


def command(*arguments):
    out, err = io.BytesIO(), io.StringIO()
    with redirect_stdout(io.TextIOWrapper(out)):
        call_command("predict", *map(str, arguments), stderr=err)
        return list(csv.reader(io.StringIO(out.getvalue().decode(), newline=""))), err.getvalue()


def test_the_command_gives_back_every_row_with_its_prediction(admin, tmp_path):
    path = tmp_path / "new.csv"
    path.write_text(
        'id;text;labels;prediction\n1;"lovely\nsuperb";a;b\n2;;c;d\n3;=awful rude;e;f\n', "utf-16"
    )
    rows, notes = command(admin.project.slug, path)
    assert rows[0] == ["id", "text", "labels", "earlier_prediction", "prediction", "probability"]
    assert [row[:5] for row in rows[1:]] == [
        ["1", "lovely\nsuperb", "a", "b", "positive"],
        ["2", "", "c", "d", ""],
        ["3", "'=awful rude", "e", "f", "negative"],
    ]
    assert float(rows[1][5]) > 0.5
    assert "1 of 3 rows" in notes


def test_the_command_reads_columns_and_passes_over_a_bad_cell(table_admin, tmp_path):
    (tmp_path / "rows.csv").write_text("Mass,label\n30,x\nheavy,x\n10,x\n")
    rows, notes = command(table_admin.project.slug, tmp_path / "rows.csv")
    assert [row[2] for row in rows[1:]] == ["large", "", "small"]
    assert "Line 3" in notes


def test_the_command_needs_a_deployment_or_a_run(tmp_path):
    project = labelled_project()
    trained_run(project)
    (tmp_path / "new.csv").write_text("text\nlovely superb\n")
    with pytest.raises(CommandError, match="--run"):
        command(project.slug, tmp_path / "new.csv")
    with pytest.raises(CommandError, match="cannot be read"):
        command(project.slug, tmp_path / "missing.csv", "--run", 1)
    assert command(project.slug, tmp_path / "new.csv", "--run", 1)[0][1][1] == "positive"


def stored(settings, text):
    return any(text in path.read_bytes() for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file())


def upload(shop, content):
    body = {"file": SimpleUploadedFile("new.csv", content)}
    started = shop.client.post(api_url(shop.project, "predict/files/"), body, format="multipart")
    assert started.status_code == 202
    return api_url(shop.project, f"predict/files/{started.json()['id']}/")


def test_a_file_is_predicted_as_a_job_and_gone_once_collected(shop, settings):
    url = upload(shop, b"text\nlovely confidential\n")
    assert shop.client.post(f"{url}result/").status_code == 409
    run_jobs()
    assert shop.client.get(url).json()["result"] == {"run": 1, "rows": 1, "unread": 0}
    assert b"lovely confidential,positive," in b"".join(shop.client.post(f"{url}result/").streaming_content)
    assert not stored(settings, b"confidential")
    assert not Item.objects.filter(text__contains="confidential").exists()
    assert shop.client.get(url).status_code == 404


def test_failed_and_forgotten_files_are_deleted_too(shop, settings, monkeypatch):
    failing, _ = upload(shop, b"%PDF- unreadable"), upload(shop, b"text\nforgotten\n")
    run_jobs()
    assert "PDF" in shop.client.get(failing).json()["error"]
    assert not stored(settings, b"unreadable")
    swept.send(None)
    assert stored(settings, b"forgotten")
    monkeypatch.setattr(prediction_files, "KEPT", timedelta(0))
    swept.send(None)
    assert not stored(settings, b"forgotten")


def test_a_file_with_no_readable_row_or_without_the_column(table_admin, tmp_path):
    (tmp_path / "bad.csv").write_text("mass,note\nheavy,x\n")
    assert command(table_admin.project.slug, tmp_path / "bad.csv")[0][1] == ["heavy", "x", "", ""]
    (tmp_path / "other.csv").write_text("weight,note\n3,x\n")
    with pytest.raises(CommandError, match="no column “mass”"):
        command(table_admin.project.slug, tmp_path / "other.csv")
