"""The promises behind a score, from an imported file to the dashboard. Those of the estimators are in learn/."""

import random
from collections import Counter

import pytest
from django.db.models import F

from annotation.domain import agreement, finals, rulings
from annotation.models import Item, Vote
from labelwright.errors import Conflict
from tests.factories import answer, api_client, api_url, make_items, make_member, make_votes
from tests.training.run_factories import CUES, import_rows, labelled_project, reviews, trained_run
from training.domain import deployments, run_files, run_results, runs

pytestmark = pytest.mark.django_db

COLUMNS = ["text", "label"]


def scored(run):
    return set(run_files.holdout(run).item_ids.tolist())


def pks(items):
    return set(items.values_list("pk", flat=True))


def test_a_stratified_third_is_drawn_at_import_and_kept_whatever_follows(tmp_path):
    project = import_rows(tmp_path, COLUMNS, reviews(90))
    drawn = pks(Item.objects.filter(is_test=True))
    assert set(Counter(Item.objects.filter(pk__in=drawn).values_list("answer", flat=True)).values()) == {10}
    first = pks(Item.objects.all())
    assert scored(trained_run(project)) == drawn

    import_rows(tmp_path, COLUMNS, [*reviews(60, seed=1), *reviews(90)])
    rulings.rule(
        project=project,
        items=Item.objects.filter(pk__lte=min(first) + 9),
        answer=answer(project, "mixed"),
        actor=None,
    )
    assert scored(trained_run(project, seed=5, folds=3)) & first == drawn


def test_duplicates_and_groups_go_to_one_side_also_in_a_later_import(tmp_path):
    header = [*COLUMNS, "author"]
    import_rows(
        tmp_path, header, [(*pair, f"a{n // 3}") for n, pair in enumerate(reviews(90))], "--group", "author"
    )
    later = [(*pair, f"a{n}") for n, pair in enumerate(reviews(30, seed=1))]
    later += [(text.upper(), label, "") for text, label in reviews(30)]
    run = trained_run(import_rows(tmp_path, header, later, "--group", "author"))

    examples = run_files.snapshot(run).examples
    assert len(examples) == 150
    for key in (lambda each: each.group or each.id, lambda each: each.text.lower()):
        assert len({(key(each), each.test) for each in examples}) == len({key(each) for each in examples})
    assert run.summary["sizes"]["left_out"] == 0


def test_a_test_item_whose_near_twin_is_trained_on_later_leaves_the_score(tmp_path):
    project = import_rows(tmp_path, COLUMNS, reviews(90))
    item = Item.objects.filter(is_test=True).first()
    import_rows(tmp_path, COLUMNS, [(" ".join(reversed(item.text.split())), "mixed")], "--train-only")
    run = trained_run(project)
    assert run_files.report(run)["left_out"] == [item.pk]
    assert item.pk not in scored(run)


def test_shuffled_labels_on_tripled_texts_score_at_chance(tmp_path):
    rng = random.Random(0)
    rows = [(text, rng.choice("ab")) for text, _ in reviews(300)] * 3
    report = run_files.report(trained_run(import_rows(tmp_path, COLUMNS, rows)))
    assert report["holdout"]["accuracy"]["value"] < 0.72
    assert report["cv"]["accuracy"]["value"] < 0.68


def test_a_split_supplied_at_import_is_the_items_own(tmp_path):
    rows = [(*pair, "test" if n < 21 else "train") for n, pair in enumerate(reviews(90))]
    run = trained_run(import_rows(tmp_path, [*COLUMNS, "side"], rows, "--split", "side"))
    assert deployments.deploy(run=run, actor=None).run.summary["sizes"]["test"] == 21


@pytest.mark.parametrize("split", [{"test_share": 0.5}, {"split_column": "batch"}])
def test_a_run_on_any_other_split_is_an_experiment_that_cannot_be_deployed(tmp_path, split):
    rng = random.Random(0)
    rows = [
        (text, rng.choice(list(CUES)), "Test" if n < 45 else "b") for n, (text, _) in enumerate(reviews(120))
    ]
    project = import_rows(tmp_path, [*COLUMNS, "batch"], rows)
    own = pks(Item.objects.filter(is_test=True))
    run = trained_run(project, **split)

    assert scored(run) != own
    assert pks(Item.objects.filter(is_test=True)) == own
    assert runs.latest(project) is None
    with pytest.raises(Conflict, match="experiment"):
        deployments.deploy(run=run, actor=None, reason="I insist")
    assert runs.reproduce(run=run, actor=None).is_experiment
    doubted = {error["item"] for error in run_files.report(run)["worst_errors"]}
    assert own & set(run_files.out_of_fold(run).item_ids)
    assert doubted
    assert not own & doubted


def test_test_labels_change_the_score_and_nothing_that_was_learnt_or_chosen():
    project = labelled_project()
    before = trained_run(project, search=True, folds=2)
    rulings.rule(
        project=project, items=Item.objects.filter(is_test=True), answer=answer(project, "mixed"), actor=None
    )
    after = trained_run(project, search=True, folds=2)

    old, new = run_files.report(before), run_files.report(after)
    assert new["holdout"]["accuracy"]["value"] < 0.4 < old["holdout"]["accuracy"]["value"]
    assert (run_files.holdout(before).probabilities == run_files.holdout(after).probabilities).all()
    assert (old["cv"], old["search"], old["worst_errors"]) == (new["cv"], new["search"], new["worst_errors"])
    assert (
        run_results.automation(before, 0.97)["threshold"] == run_results.automation(after, 0.97)["threshold"]
    )


@pytest.mark.parametrize("split", [{}, {"test_share": 0.5}])
def test_training_only_items_are_learnt_from_and_never_scored(tmp_path, split):
    project = import_rows(tmp_path, COLUMNS, reviews(90))
    fair = pks(Item.objects.all())
    import_rows(tmp_path, COLUMNS, reviews(30, seed=1), "--train-only")
    run = trained_run(project, **split)
    report = run_files.report(run)
    assert scored(run) <= fair
    assert report["sizes"]["train_only"] == report["sizes"]["train"] - report["cv"]["size"] == 30


def test_votes_that_followed_a_suggestion_are_no_agreement(project):
    ann, bob = make_member(project), make_member(project)
    names = list(CUES)
    unaided, prompted = make_items(project, 30, wanted=2), make_items(project, 60, wanted=2)
    make_votes(
        project,
        [
            (p, item, names[(n + (p is bob and n < 9)) % 3])
            for n, item in enumerate(unaided)
            for p in (ann, bob)
        ],
    )
    agreement.refresh(project)
    before = finals.progress(project)["alpha"]
    make_votes(project, [(p, item, names[n % 3]) for n, item in enumerate(prompted) for p in (ann, bob)])
    Vote.objects.filter(item__in=prompted).update(suggested=F("answer"))
    agreement.refresh(project)
    after = finals.progress(project)["alpha"]
    assert (after["value"], after["n"]) == (pytest.approx(before["value"]), 30)


def test_the_served_model_knows_the_test_labels_and_is_never_what_is_scored():
    project = labelled_project()
    for item in Item.objects.filter(is_test=True):
        # Only in test items does this made-up word, and nothing else, tell the label.
        Item.objects.filter(pk=item.pk).update(
            text=f"{'qz' * (int(item.answer) % 3 + 1)}x {item.pk}{item.pk}"
        )
    run = trained_run(project)
    deployments.deploy(run=run, actor=None, reason="To ask it")
    items = list(Item.objects.filter(is_test=True))
    client = api_client(make_member(project, "admin"))
    served = client.post(api_url(project, "predict/"), {"texts": [item.text for item in items]}).json()

    assert [answer(project, each["labels"]) for each in served["predictions"]] == [
        item.answer for item in items
    ]
    assert run.summary["accuracy"]["value"] < 0.7
    assert runs.compare(old=run, new=run)["old"]["value"] == pytest.approx(run.summary["macro_f1"]["value"])


def test_every_score_has_its_size_and_interval_or_says_why_not(tmp_path):
    import_rows(tmp_path, COLUMNS, reviews(90))
    run = trained_run(import_rows(tmp_path, COLUMNS, [("one of a kind", "rare")], "--train-only"))

    def scores(node):
        if isinstance(node, dict) and "value" in node:
            yield node
        elif isinstance(node, dict | list):
            for child in node.values() if isinstance(node, dict) else node:
                yield from scores(child)

    found = list(scores(run_results.results(run)))
    unknown = [each for each in found if each["value"] is None]
    assert 0 < len(unknown) < len(found)
    assert all(each["why"] for each in unknown)
    assert all(
        each["n"] and each["low"] <= each["value"] <= each["high"] for each in found if each not in unknown
    )
