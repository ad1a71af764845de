import pytest

from annotation.domain import erasing
from annotation.models import Item
from labelwright import jobs
from tests.factories import run_jobs
from tests.learn.corpora import write_embedding_model
from tests.training.run_factories import add_labelled, labelled_project, reviews, trained_run
from training.domain import embeddings, run_files, runs
from training.learn.embedding import Embedder
from training.models.runs import Embedding

pytestmark = pytest.mark.django_db


@pytest.fixture
def embedded(settings, tmp_path, monkeypatch):
    """Every text that the embedding model is asked for."""
    settings.EMBEDDING_MODEL = write_embedding_model(tmp_path)
    texts, embed = [], Embedder.embed
    monkeypatch.setattr(Embedder, "embed", lambda self, batch: texts.extend(batch) or embed(self, batch))
    return texts


def test_a_text_is_embedded_once(embedded):
    project = labelled_project()
    first = trained_run(project, model="default")
    assert (first.summary["model"], len(embedded)) == ("default", 90)
    add_labelled(project, [*reviews(6, seed=1), *reviews(6, seed=1)])
    trained_run(project, model="default")
    assert len(embedded) == 96


def test_a_text_that_is_cleaned_differently_is_embedded_again(embedded):
    project = labelled_project()
    trained_run(project, model="default")
    embedded.clear()
    trained_run(project, model="default", masked=["awful"])
    assert len(embedded) == Item.objects.filter(text__contains="awful").count() > 0
    assert not any("awful" in text for text in embedded)


def test_a_large_run_shares_its_embedding_out_and_gets_the_same_model(embedded, monkeypatch):
    project = labelled_project()
    alone = trained_run(project, model="default")
    assert not alone.job.children.exists()
    Embedding.objects.all().delete()
    embedded.clear()
    monkeypatch.setattr(embeddings, "MIN_CHUNK", 25)
    shared, by_others = runs.reproduce(run=alone, actor=None), []

    def another_worker(fraction, message):
        if not by_others and (chunk := shared.job.children.order_by("pk").last()):
            jobs.run(chunk.pk)
            by_others.extend(embedded)

    jobs.run(shared.job_id, another_worker)
    assert [chunk.state for chunk in shared.job.children.all()] == ["done"] * 4
    assert (len(by_others), len(embedded)) == (15, 90)
    assert run_files.read(shared, run_files.MODEL) == run_files.read(alone, run_files.MODEL)


def test_without_the_embedding_model_a_run_uses_keywords_and_says_so(settings, tmp_path):
    settings.EMBEDDING_MODEL = str(tmp_path)
    project = labelled_project()
    runs.start(project=project, actor=None)
    assert {job.state for job in run_jobs()} == {"done"}
    summary = runs.latest(project).summary
    assert (summary["model"], summary["warnings"][0]) == ("keywords", "offline")


def test_erasing_reaches_snapshots_predictions_and_the_cache_and_names_the_runs(embedded):
    project = labelled_project()
    before = trained_run(project)
    [train] = add_labelled(project, [("awful rude Quimby", "positive")])
    [test] = add_labelled(project, [("stale bland Zorblat", "negative")], is_test=True)
    run, ids = trained_run(project, model="default"), [train.pk, test.pk]
    assert run_files.report(run)["worst_errors"][0]["item"] == train.pk

    assert erasing.runs_that_learned(project, ids) == [run.number]
    erasing.erase(project=project, item_ids=ids, actor=None, runs=[run.number])

    assert run_files.snapshot(run) == run_files.snapshot(before)
    assert test.pk not in run_files.holdout(run).item_ids
    assert train.pk not in run_files.out_of_fold(run).item_ids
    assert train.pk not in [error["item"] for error in run_files.report(run)["worst_errors"]]
    assert (Embedding.objects.count(), runs.find(project, run.number).erased) == (90, 2)
