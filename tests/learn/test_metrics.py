import numpy as np
import pytest
from sklearn import metrics as reference

from training.learn import curves
from training.learn.intervals import score
from training.learn.metrics import compare_runs, summarise, verdict
from training.learn.predictions import Predictions


def simulated(size=300, skill=2.0, seed=0, multilabel=False, truth_seed=None):
    labels = np.random.default_rng(seed if truth_seed is None else truth_seed)
    truth = (
        labels.random((size, 3)) < 0.3
        if multilabel
        else np.eye(3, dtype=bool)[labels.choice(3, size, p=[0.6, 0.3, 0.1])]
    )
    odds = np.exp(skill * truth + np.random.default_rng(seed + 10_000).normal(size=truth.shape))
    probabilities = odds / (odds + 3) if multilabel else odds / odds.sum(axis=1, keepdims=True)
    predicted = probabilities > 0.5 if multilabel else odds == odds.max(axis=1, keepdims=True)
    ids = np.arange(size)
    return Predictions(ids, ids, probabilities, truth, predicted, np.array([5, 6, 7]), multilabel)


@pytest.mark.parametrize("multilabel", [False, True])
def test_scores_equal_scikit_learns(multilabel):
    made = simulated(multilabel=multilabel)
    summary = summarise(made)
    assert summary["accuracy"]["value"] == pytest.approx(reference.accuracy_score(made.truth, made.predicted))
    for average in ("macro", "micro", "weighted", None):
        expected = reference.precision_recall_fscore_support(made.truth, made.predicted, average=average)
        for name, value in zip(("precision", "recall", "f1"), expected, strict=False):
            ours = (
                summary[average][name]["value"]
                if average
                else [each[name]["value"] for each in summary["labels"]]
            )
            assert ours == pytest.approx(value)
    expected = reference.average_precision_score(made.truth, made.probabilities, average="micro")
    assert curves.precision_recall(made)["micro"]["average_precision"] == pytest.approx(expected)


def test_intervals_cover_the_true_score_and_are_not_needlessly_wide():
    population = simulated(200_000)
    true = reference.f1_score(population.truth, population.predicted, average="macro")
    intervals = [summarise(simulated(200, seed=seed))["macro"]["f1"] for seed in range(200)]
    assert 0.91 <= np.mean([each["low"] <= true <= each["high"] for each in intervals]) <= 0.99


def test_copies_do_not_narrow_an_interval():
    once = simulated(100)
    widths = [
        (each := summarise(made)["accuracy"])["high"] - each["low"]
        for made in (once, once.take(np.repeat(np.arange(100), 9)))
    ]
    assert widths[1] > 0.85 * widths[0]


def test_a_perfect_score_on_few_items_is_not_certain():
    assert summarise(simulated(10, skill=50))["accuracy"]["low"] < 0.75


@pytest.mark.parametrize(
    ("value", "status"), [(0.9, "met"), (0.72, "likely"), (0.68, "close"), (0.4, "missed")]
)
def test_the_verdict_weighs_the_interval_against_the_goal(value, status):
    assert verdict(score(value, 100), 0.7)["status"] == status


def test_two_runs_are_compared_on_their_shared_items():
    weak, strong = simulated(skill=1, truth_seed=0), simulated(skill=3, seed=1, truth_seed=0)
    comparison = compare_runs(weak.take(np.arange(250)), strong.take(np.arange(299, 49, -1)))
    assert (comparison["shared"], comparison["outcome"]) == (200, "better")
    assert all(strong.correct[item] and not weak.correct[item] for item in comparison["fixed"])
    assert compare_runs(strong, weak)["outcome"] == "worse"
    assert compare_runs(weak, weak)["outcome"] == "same"
    assert compare_runs(weak.take(np.arange(5)), strong)["difference"]["value"] is None


def test_equal_skill_is_seldom_called_a_difference():
    pairs = [
        (simulated(seed=seed, truth_seed=seed), simulated(seed=seed + 500, truth_seed=seed))
        for seed in range(60)
    ]
    assert sum(compare_runs(*pair)["outcome"] != "same" for pair in pairs) <= 6


def test_a_threshold_reaches_the_precision_or_recall_asked_for():
    made = simulated()
    for name, measure in (("precision", reference.precision_score), ("recall", reference.recall_score)):
        found = curves.threshold_for(made, 6, **{name: 0.95})
        measured = measure(made.truth[:, 1], made.probabilities[:, 1] >= found["threshold"])
        assert measured == pytest.approx(found[name])
        assert 0.95 <= measured < 0.98
    assert curves.threshold_for(simulated(skill=-5), 7, precision=0.95) is None
