"""Serving, and helping to label, with a tiny embedding model. Only it knows that "dreadful" is negative."""

import pytest

from annotation.models import Suggestion
from tests.factories import answer, api_client, api_url, make_items, make_member, run_jobs
from tests.learn.corpora import write_embedding_model
from tests.training.run_factories import labelled_project, trained_run
from tests.training.serving_factories import Application, deployed
from training.domain import assistance, deployments, guiding, predictors, retraining
from training.learn import embedding
from training.models.feedback import Feedback

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def folder(settings, tmp_path):
    (folder := tmp_path / "embedder").mkdir()
    settings.EMBEDDING_MODEL = write_embedding_model(folder)
    return folder


def lose(folder):
    """As a process finds it that starts after the model's file has gone."""
    (folder / "model.onnx").unlink()
    embedding._loaded.pop(str(folder), None)


def test_the_embedding_has_its_say_in_served_predictions():
    shop = Application(deployed(model="default"))
    (found,) = shop.predict("dreadful", explain=True).json()["predictions"]
    assert found["labels"] == ["negative"]
    assert found["explanation"]["embedding"] > 0
    assert (
        shop.predict("superb", "dreadful").json()["predictions"][1]["probabilities"] == found["probabilities"]
    )


def test_a_lost_embedding_model_is_reported_and_serving_resumes_when_it_is_back(folder, client, monkeypatch):
    admin = deployed(model="default")
    project, shop = admin.project, Application(admin)
    link = api_client(admin).patch(api_url(project, "deployment/"), {"public": True}).json()["public_url"]
    lose(folder)

    refused = shop.predict("dreadful")
    assert (refused.status_code, "embedding model" in refused.json()["detail"]) == (503, True)
    public = client.post(link, {"text": "x"})
    assert (public.status_code, str(folder) in public.text) == (503, False)
    assert shop.correct("dreadful", "mixed").status_code == 202
    assert Feedback.objects.get().predicted is None
    client.force_login(admin.user)
    assert "Run 1 cannot answer" in client.get(f"/p/{project.slug}/deployment/").text

    write_embedding_model(folder)
    monkeypatch.setattr(predictors, "RETRY_SECONDS", 10**6)
    assert shop.predict("dreadful").status_code == 503
    monkeypatch.setattr(predictors, "RETRY_SECONDS", 0)
    assert shop.labels("dreadful") == ["negative"]


def test_a_run_that_cannot_answer_does_not_replace_one_that_can(folder):
    admin = deployed()
    trained_run(admin.project, model="default")
    lose(folder)
    refused = api_client(admin).post(api_url(admin.project, "deployment/"), {"run": 2, "reason": "A test"})
    assert (refused.status_code, deployments.current(admin.project).run.number) == (503, 1)


@pytest.mark.parametrize(("lost", "text"), [(False, "dreadful"), (True, "awful rude")])
def test_help_reads_embeddings_and_does_without_them(folder, lost, text):
    project = labelled_project()
    (item,) = make_items(project, [text])
    if lost:
        lose(folder)
    lead = make_member(project, "lead")
    assistance.update(project=project, actor=lead, suggestions=guiding.SOURCE, active_learning=True)
    assert {job.error for job in run_jobs()} == {""}
    assert Suggestion.objects.get(item=item).answer == answer(project, "negative")
    assert assistance.of(project).job.result["ordered"] == 1


def test_retraining_moves_to_the_sites_new_embedding_model(settings):
    project = labelled_project()
    trained_run(project, seed=7)
    settings.EMBEDDING_MODEL = "another"
    recipe = retraining.recipe(project)
    assert (recipe["seed"], recipe["embedding_model"]) == (7, "another")
