import json
import random
from dataclasses import replace

import numpy as np
import pytest

from tests.learn.corpora import KEYWORDS, edited, extended, kinds, reviews, sentence, table
from training.learn.compare import score_candidate
from training.learn.dataset import Example, NotEnoughData
from training.learn.fitting import Problem, cross_validate
from training.learn.run import train
from training.learn.suspects import suspects

DISGUISES = [
    str,
    str.upper,
    lambda text: f"  {text}!!",
    lambda text: f"{text} ok",
    lambda text: text[:-1] + "s.",
]


def scores_in(value):
    if isinstance(value, dict) and "value" in value:
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from scores_in(each)


@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_test_item_with_a_near_twin_in_training_is_left_out_of_the_score(disguise):
    data = reviews()
    original = data.examples[1]._replace(id=1, text=sentence(random.Random(5), (10,), length=20))
    twin = original._replace(id=2, text=disguise(original.text), test=True)
    result = train(extended(data, [original, twin]), KEYWORDS)
    assert result.report["left_out"] == [2]
    assert 2 not in result.holdout.item_ids
    assert [each["items"] for each in result.report["warnings"] if each["kind"] == "duplicates"] == [[2]]


def test_shared_boilerplate_makes_no_twins():
    footer = " Sent from our support portal, please do not reply to this automatic message." * 2
    assert (
        train(edited(reviews(), lambda each: {"text": each.text + footer}), KEYWORDS).report["left_out"] == []
    )


def test_a_test_item_whose_group_reaches_training_is_left_out():
    data = edited(reviews(), lambda each: {"group": "ann" if each.id in (1000, 1001) else ""})
    assert train(data, KEYWORDS).report["left_out"] == [1000]


def test_a_copied_table_row_is_a_twin_but_a_common_combination_is_not():
    data = table()
    data = extended(data, [data.examples[1]._replace(id=999, test=True)])
    assert train(data, replace(KEYWORDS, features=("length", "noise"))).report["left_out"] == [999]
    assert train(data, replace(KEYWORDS, features=("colour",))).report["left_out"] == []


def test_a_hold_out_of_nothing_but_twins_is_refused():
    data = edited(reviews(30), lambda each: {"test": False})
    with pytest.raises(NotEnoughData, match="30 of the 30 test items have a near twin"):
        train(extended(data, [each._replace(id=-each.id, test=True) for each in data.examples]), KEYWORDS)


def test_groups_and_twins_stay_in_one_fold():
    data = edited(reviews(), lambda each: {"group": f"author {each.id // 6}", "test": False})
    problem = Problem(extended(data, [data.examples[0]._replace(id=1, group="")]), KEYWORDS)
    folds = cross_validate(problem, "baseline", np.arange(181)).folds
    assert len({(each.group, fold) for each, fold in zip(data.examples, folds, strict=False)}) == 31
    assert folds[180] == folds[0]
    assert np.bincount(folds).min() >= 48


@pytest.mark.parametrize("multilabel", [False, True])
def test_nothing_is_learnt_or_chosen_from_test_items(multilabel):
    generator = random.Random(1)
    data = reviews(noise=0.3, multilabel=multilabel)
    data = edited(data, lambda each: {"columns": {"size": generator.random()}})
    settings = replace(KEYWORDS, search=True, features=("size",))

    def scrambled(each):
        changed = {"text": sentence(generator, (10, 20)), "labels": (10,), "columns": {"size": 1e6}}
        return changed if each.test and each.id > 1000 else {}

    one, other = train(data, settings), train(edited(data, scrambled), settings)
    np.testing.assert_allclose(one.out_of_fold.probabilities, other.out_of_fold.probabilities, atol=1e-3)
    np.testing.assert_allclose(one.holdout.probabilities[0], other.holdout.probabilities[0], atol=1e-3)
    assert one.report["search"] == other.report["search"]
    for mine, theirs in zip(one.report["automation"], other.report["automation"], strict=True):
        assert mine["threshold"] == pytest.approx(theirs["threshold"], abs=1e-3)
    if multilabel:
        np.testing.assert_allclose(one.model.thresholds, other.model.thresholds, atol=1e-3)


def test_a_fold_is_not_calibrated_on_its_own_labels():
    data = reviews(noise=0.3)
    validation = cross_validate(Problem(data, KEYWORDS), "keywords", np.arange(len(data)))
    held = validation.folds == 0
    flipped = edited(data, lambda each: {"labels": (30 - each.labels[0],)} if held[each.id - 1000] else {})
    other = replace(validation, problem=Problem(flipped, KEYWORDS))
    np.testing.assert_array_equal(
        validation.predictions.probabilities[held], other.predictions.probabilities[held]
    )


def test_candidates_are_compared_without_the_test_items():
    data = reviews(noise=0.3)
    flipped = edited(data, lambda each: {"labels": (30 - each.labels[0],)} if each.test else {})
    assert (
        score_candidate("svm", data, KEYWORDS)["folds"] == score_candidate("svm", flipped, KEYWORDS)["folds"]
    )


def test_shuffled_labels_score_at_chance_though_each_text_is_there_three_times():
    generator = random.Random(0)
    data = reviews(600, noise=1.0)
    copies = [each for each in data.examples for _ in range(3)]
    copies = [each._replace(id=id, test=generator.random() < 0.55) for id, each in enumerate(copies)]
    report = train(replace(data, examples=copies), KEYWORDS).report
    for side in ("holdout", "cv"):
        assert report[side]["accuracy"]["low"] < 0.5 < report[side]["accuracy"]["high"]
    assert max(report["cv"]["macro_f1"]) < 0.6


def test_training_only_items_are_learnt_from_but_never_scored():
    data = edited(reviews(), lambda each: {"train_only": each.id < 1030})
    result = train(data, KEYWORDS)
    assert result.holdout.item_ids.min() >= 1030
    assert result.report["sizes"]["train"] == 130
    assert result.report["cv"]["size"] == 100


def test_no_model_second_guesses_a_test_label(noisy_reviews, trained):
    doubted = {each["item"] for each in (*suspects(trained.out_of_fold), *trained.report["worst_errors"])}
    assert doubted
    assert doubted.isdisjoint(noisy_reviews.ids[noisy_reviews.test])


def test_the_served_model_learns_from_test_items_but_the_scored_one_does_not():
    generator = random.Random(2)
    only_tested = [Example(id, f"{sentence(generator, ())} zucchini", (40,), test=True) for id in range(20)]
    result = train(extended(reviews(), only_tested, {40: "vegetable"}), KEYWORDS)
    assert result.report["holdout"]["labels"][-1]["recall"]["value"] == 0
    assert result.model.predict(["zucchini"])[0]["labels"] == ["vegetable"]


def test_every_score_has_its_size_and_interval_or_says_why_not():
    data = extended(reviews(), [Example(1, "A lone example", (40,))], {40: "lone"})
    report = json.loads(json.dumps(train(data, KEYWORDS).report, allow_nan=False))
    for score in scores_in(report):
        if score["value"] is None:
            assert score["why"]
        else:
            assert score["n"] > 0
            assert 0 <= score["low"] <= score["value"] <= score["high"] <= 1
            assert score["low"] < score["high"]
    lone = report["holdout"]["labels"][-1]
    assert [lone[name]["value"] for name in ("precision", "recall", "f1")] == [None] * 3
    assert report["holdout"]["macro"]["f1"]["value"] > 0.95
    assert "rare_labels" in kinds(report["warnings"])
