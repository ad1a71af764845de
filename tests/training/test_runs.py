import time

import pytest
from django.core.files.storage import default_storage

from annotation.domain import erasing, rulings
from annotation.models import Item, Label, Project
from labelwright import jobs
from labelwright.errors import Conflict, Refused
from labelwright.jobs.sweep import SILENCE, recover
from labelwright.models import Job
from tests.factories import answer, make_items, make_member, make_project, make_votes, run_jobs
from tests.training.run_factories import add_labelled, finish, labelled_project, reviews, trained_run
from training.domain import deployments, plans, run_files, run_removal, runs, snapshots, studies

pytestmark = pytest.mark.django_db


def queued(project, **options):
    return runs.start(project=project, actor=None, model="keywords", **options)


def change_label(project, name, **fields):
    Label.objects.filter(project=project, name=name).update(**fields)
    Project.objects.filter(pk=project.pk).update(labels_stamp=name)
    project.refresh_from_db()


def test_a_worker_trains_the_run_and_then_draws_its_learning_curve():
    project, heard = labelled_project(), []

    def listener(run, **_):
        heard.append(run.summary["sizes"])

    runs.finished.connect(listener)
    assert queued(project).state == "queued"
    run_jobs()
    runs.finished.disconnect(listener)
    run = runs.latest(project)
    assert heard == [{"items": 90, "train": 60, "test": 30, "left_out": 0, "train_only": 0}]
    assert run.summary["macro_f1"]["value"] > 0.9
    assert run_files.model(run).predict(["lovely and superb"])[0]["labels"] == ["positive"]
    assert [point["size"] for point in run.curve_job.result["points"]] == [15, 30, 60]


def test_too_little_data_is_refused_before_anything_is_queued(project):
    add_labelled(project, reviews(6))
    with pytest.raises(Refused, match=r"4 more labelled training items .* 5 more labelled test items"):
        queued(project)
    assert not runs.of(project).exists()


def test_what_only_the_worker_can_find_missing_fails_the_run_and_leaves_no_files(project):
    pairs = list(reviews(30))
    add_labelled(project, pairs)
    add_labelled(project, pairs[:9], is_test=True)
    run = queued(project)
    run_jobs()
    run = runs.find(project, run.number)
    assert run.state == "failed"
    assert "9 of the 9 test items have a near twin" in run.job.error
    assert not run_files.exists(run, run_files.SNAPSHOT)


def test_a_snapshot_holds_up_to_date_final_labels_and_nothing_else(project):
    ann, bob = make_member(project), make_member(project)
    voted, tied, _unlabelled = make_items(project, 3)
    ruled, _retired = make_items(project, 2, imported=["positive", "mixed"])
    make_items(project, 1, imported=["positive"], removed=True)
    unpublished = make_items(project, 1, imported=["positive"])[0].origin
    unpublished.published = False
    unpublished.save()
    Project.objects.update(consensus="majority")
    make_votes(project, [(ann, voted, "positive"), (ann, tied, "positive"), (bob, tied, "negative")])
    negative = answer(project, "negative")
    rulings.rule(project=project, items=Item.objects.filter(pk=ruled.pk), answer=negative, actor=None)
    change_label(project, "mixed", status=Label.Status.RETIRED)

    frozen = snapshots.freeze(project=project)
    named = {each.id: frozen.label_names[each.labels[0]] for each in frozen.examples}
    assert named == {voted.pk: "positive", ruled.pk: "negative"}


def test_none_of_these_is_an_example_in_a_multilabel_project():
    project = make_project(kind="multilabel")
    make_items(project, 2, imported=[[], ["positive", "mixed"]])
    assert [len(each.labels) for each in snapshots.freeze(project=project).examples] == [0, 2]


def test_a_reproduction_ignores_what_was_labelled_since():
    project = labelled_project()
    first = trained_run(project, seed=7, folds=3)
    add_labelled(project, reviews(30, seed=1))
    again = finish(runs.reproduce(run=first, actor=None, here=True))
    assert runs.reproduced_exactly(again)
    assert run_files.report(again) == run_files.report(first)
    assert run_files.read(again, run_files.MODEL) == run_files.read(first, run_files.MODEL)
    assert runs.latest(project) == first


def test_the_seed_and_the_number_of_folds_decide_the_folds():
    project = labelled_project()
    one, other = (trained_run(project, seed=seed, folds=3) for seed in (1, 2))
    assert len(run_files.report(one)["cv"]["folds"]) == 3
    assert (run_files.out_of_fold(one).probabilities != run_files.out_of_fold(other).probabilities).any()


def test_a_run_whose_worker_died_goes_on_from_the_same_snapshot():
    project = labelled_project()
    run = queued(project)

    def die(fraction, message):
        if fraction > 0.3:
            raise SystemExit

    with pytest.raises(SystemExit):
        jobs.run(run.job_id, die)
    add_labelled(project, reviews(30, seed=1))
    Job.objects.update(heartbeat=run.created_at - SILENCE)
    recover()
    jobs.run(run.job_id)
    assert runs.latest(project).summary["sizes"]["items"] == 90


def test_progress_rises_to_the_end():
    run, seen = queued(labelled_project()), []
    jobs.run(run.job_id, lambda fraction, message: seen.append((fraction, message)))
    fractions = [fraction for fraction, _ in seen]
    assert fractions == sorted(fractions)
    assert len(set(fractions)) > 5
    assert seen[-1] == (0.98, "Publishing the dashboard")


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("moment", ["Checking the data", "Publishing the dashboard"])
def test_erasing_an_item_cancels_a_run_that_holds_it_however_late(moment):
    project = labelled_project()
    run, ids = queued(project), [Item.objects.first().pk]

    def erase(fraction, message):
        if message == moment:
            erasing.erase(project=project, item_ids=ids, actor=None, runs=[])

    jobs.run(run.job_id, erase)
    assert runs.find(project, 1).state == "cancelled"
    assert not any(run_files.exists(run, name) for name in (run_files.SNAPSHOT, run_files.MODEL))


def test_erasing_cancels_a_waiting_reproduction_but_not_a_run_that_has_yet_to_freeze():
    project = labelled_project()
    runs.reproduce(run=trained_run(project, automatic=True), actor=None)
    queued(project, automatic=True)
    erasing.erase(project=project, item_ids=[Item.objects.first().pk], actor=None, runs=[1])
    run_jobs()
    assert [run.state for run in runs.of(project)] == ["done", "cancelled", "done"]
    assert runs.latest(project).summary["sizes"]["items"] == 89


def test_a_running_run_stops_when_cancelled_and_leaves_no_files():
    project = labelled_project()
    run = queued(project, here=True)

    def cancel_half_way(fraction, message):
        if fraction > 0.3:
            runs.cancel(run=run)
            time.sleep(0.3)  # The job hears of it with its next heartbeat.

    jobs.run(run.job_id, cancel_half_way)
    assert runs.find(project, 1).state == "cancelled"
    assert default_storage.listdir(f"projects/{project.pk}/runs") == ([], [])


def test_an_older_runs_waiting_curve_makes_way_for_a_new_run():
    project = labelled_project()
    trained_run(project)
    queued(project)
    assert runs.find(project, 1).curve_job.state == "cancelled"


def test_a_masked_word_is_unseen_in_training_and_in_predicting():
    project = labelled_project()
    plans.mask(project=project, actor=None, words=["Lovely"])
    run = trained_run(project)
    assert "lovely" not in str(run_files.report(run)["keywords"])
    with_it, without = run_files.model(run).probabilities(["LOVELY rude", "rude"])
    assert with_it.tolist() == without.tolist()


def test_options_hold_for_one_run_and_saved_settings_for_all(project):
    plans.update(project=project, actor=None, folds=4, strip_urls=True)
    assert plans.settings_for(project, folds=3).folds == 3
    assert (plans.settings_for(project).folds, plans.settings_for(project).strip_urls) == (4, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "magic"}, "no model “magic”"),
        ({"folds": 1}, "between 2 and 20"),
        ({"features": ["age"]}, "no column “age”"),
        ({"use_text": False}, "at least one feature column"),
        ({"masked": ["x" * 201]}, "up to 200 characters"),
        ({"test_share": float("nan")}, "between 5% and 90%"),
        ({"split_column": "side"}, "no column “side”"),
    ],
)
def test_bad_settings_are_refused_by_name(project, options, message):
    with pytest.raises(Refused, match=message):
        runs.start(project=project, actor=None, **options)


def test_each_candidate_is_a_child_job_on_the_runs_own_folds(settings):
    settings.EMBEDDING_MODEL = ""
    run = trained_run(labelled_project(), folds=3, automatic=True)
    job = studies.start_candidates(run=run)
    with pytest.raises(Conflict, match="already under way"):
        studies.start_candidates(run=run)
    scored = {each["name"]: each for each in jobs.run_here(job)}
    assert {child.arguments["name"] for child in job.children.all()} == set(scored)
    assert set(scored) == {"baseline", "naive_bayes", "logistic", "svm", "tree", "keywords", "default"}
    assert list(scored)[-1] == "baseline"
    assert scored["keywords"]["folds"] == run_files.report(run)["cv"]["macro_f1"]


def test_merging_labels_does_not_make_the_older_run_look_worse():
    project = labelled_project()
    old = trained_run(project)
    target = Label.objects.get(name="negative")
    change_label(project, "mixed", status=Label.Status.MERGED, merged_into=target)
    comparison = runs.compare(old=old, new=trained_run(project))
    assert (comparison["outcome"], comparison["old"]["value"]) == ("same", 1)


def test_a_deleted_run_leaves_no_files_and_its_number_is_not_used_again():
    project = labelled_project()
    deployed, spare = trained_run(project), trained_run(project)
    deployments.deploy(run=deployed, actor=None)
    with pytest.raises(Conflict, match="is deployed"):
        run_removal.delete(run=deployed, actor=None)
    run_removal.delete(run=spare, actor=None)
    assert not run_files.exists(spare, run_files.MODEL)
    assert queued(project).number == 3
