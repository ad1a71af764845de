import io
import json
import random

import pytest
from django.core.management import CommandError, call_command

from annotation.models import Item
from tests.factories import answer
from tests.training.run_factories import import_rows, labelled_project, reviews
from training.domain import deployments, plans, run_files, runs
from training.learn.metrics import NO_ITEMS

pytestmark = pytest.mark.django_db


def train(*arguments, out=None):
    out = out or io.StringIO()
    call_command("train", "reviews", *arguments, stdout=out, stderr=io.StringIO())
    return out.getvalue()


def test_json_has_the_public_names_and_deploy_deploys():
    project = labelled_project()
    printed = json.loads(train("--model", "keywords", "--deploy", "--json"))
    assert printed["run"] == deployments.current(project).run.number == 1
    assert printed["holdout"]["size"] == 30
    assert 0.9 < printed["holdout"]["accuracy"] <= 1
    assert 0.9 < printed["holdout"]["macro_f1"] <= 1
    assert len(printed["cv"]["macro_f1"]) == 5
    assert [(each["kind"], "90" in each["message"]) for each in printed["warnings"]] == [("amount", True)]
    assert runs.find(project, 1).curve_job.state == "queued"


def test_a_run_that_the_gate_refuses_is_still_printed(tmp_path):
    project, out = labelled_project(), io.StringIO()
    plans.update(
        project=project,
        actor=None,
        goal=0.99,
        masked=["lovely", "delicious", "superb", "awful", "bland", "rude", "stale", "friendly"],
    )
    with pytest.raises(CommandError, match="does not pass the gate"):
        train("--model", "keywords", "--deploy", "--json", "--report", str(tmp_path / "run.html"), out=out)
    assert "misses the goal" in (tmp_path / "run.html").read_text("utf-8")
    assert json.loads(out.getvalue())["verdict"]["status"] == "missed"
    assert deployments.current(project) is None


def test_it_prints_scores_compares_models_and_writes_the_report(tmp_path, settings):
    settings.EMBEDDING_MODEL = ""
    labelled_project()
    printed = train("--model", "svm", "--folds", "2", "--compare", "--report", str(tmp_path / "run.html"))
    assert all(part in printed for part in ("Run 1 (svm)", "30 unseen items", "negative", "Naive Bayes"))
    assert "Naive Bayes" in (tmp_path / "run.html").read_text("utf-8")
    assert "Run 2 (svm)" in train("--reproduce", "1")
    with pytest.raises(CommandError, match="takes no others"):
        train("--reproduce", "1", "--seed", "3")


def test_check_names_a_leaking_column_and_makes_no_run(tmp_path):
    rows = [(text, label, f"desk-{label[0]}") for text, label in reviews(150)]
    project = import_rows(tmp_path, ["text", "label", "desk"], rows)
    findings = json.loads(train("--check", "--feature", "desk", "--json"))["warnings"]
    assert [each["column"] for each in findings if each["kind"] == "leakage"] == ["desk"]
    assert not runs.of(project).exists()


def test_a_table_without_text_trains_on_its_columns(tmp_path):
    rng = random.Random(0)
    rows = [(f"{rng.gauss(40 + 3 * (n % 2), 1):.2f}", rng.choice("xy"), "ab"[n % 2]) for n in range(150)]
    project = import_rows(tmp_path, ["length", "island", "label"], rows)
    with pytest.raises(CommandError, match="Choose the columns"):
        train()
    assert (
        json.loads(train("--feature", "length", "--feature", "island", "--json"))["holdout"]["accuracy"]
        > 0.75
    )
    model = run_files.model(runs.latest(project))
    assert model.predict([""], [{"length": "45", "island": "x"}])[0]["labels"] == ["b"]


def test_a_time_column_also_scores_the_newest_period(tmp_path):
    rows = [(*pair, f"2024-{1 + n // 10:02}-{1 + n % 10:02}") for n, pair in enumerate(reviews(100))]
    import_rows(tmp_path, ["text", "label", "day"], rows, "--time", "day")
    newest = json.loads(train("--model", "keywords", "--json"))["report"]["newest"]
    assert (newest["trained_on"], newest["size"]) == (80, 20)


def test_a_score_that_cannot_be_computed_says_why():
    project = labelled_project()
    Item.objects.filter(is_test=True, answer=answer(project, "mixed")).update(removed=True)

    row = next(line for line in train("--model", "keywords").splitlines() if "  mixed" in line)

    assert "unknown" in row
    assert row.endswith(NO_ITEMS)
