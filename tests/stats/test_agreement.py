from itertools import permutations

import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats import inter_rater

from annotation.stats.alpha import alpha, alpha_per_label, verdict
from annotation.stats.cohen import pairwise_kappa
from annotation.stats.confusion import confused_pairs
from annotation.stats.kappa import fleiss_kappa, gwet_ac1, raw_agreement
from tests.stats.crowds import answers, from_matrix, from_ticks, thin

KRIPPENDORFF = (
    np.array(
        [
            [1, 2, 3, 3, 2, 1, 4, 1, 2, 0, 0, 0],
            [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, 0, 3],
            [0, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, 0],
            [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, 0],
        ]
    )
    - 1
)
STATISTICS = [alpha, fleiss_kappa, gwet_ac1, raw_agreement]


def two_people(table):
    return from_matrix(np.repeat([[0, 0, 1, 1], [0, 1, 0, 1]], np.ravel(table), axis=1))


def random_matrix(seed, missing):
    rng = np.random.default_rng(seed)
    labels = rng.integers(2, 6)
    matrix = answers(rng, rng.integers(labels, size=40), rng.uniform(0.3, 0.9, rng.integers(3, 7)), labels)
    return np.where(rng.random(matrix.shape) < missing, -1, matrix)


def test_published_values():
    votes = from_matrix(KRIPPENDORFF)
    assert alpha(votes).value == pytest.approx(0.743421, abs=1e-6)
    assert alpha(votes, ordered=True).value == pytest.approx(0.815388, abs=1e-6)
    assert gwet_ac1(votes).value == pytest.approx(0.77544, abs=1e-5)
    assert alpha(votes).n == 11
    assert pairwise_kappa(two_people([[20, 5], [10, 15]]))[3] == pytest.approx([0.4, 0.4])
    skewed = two_people([[118, 5], [2, 0]])
    assert pairwise_kappa(skewed)[3][0] == pytest.approx(-0.023392, abs=1e-6)
    assert gwet_ac1(skewed).value == pytest.approx(0.940776, abs=1e-6)
    assert raw_agreement(skewed).value == pytest.approx(118 / 125)


@pytest.mark.parametrize("seed", range(12))
def test_alpha_equals_the_krippendorff_package(seed):
    matrix = random_matrix(seed, missing=0.4)
    votes, data = from_matrix(matrix), np.where(matrix < 0, np.nan, matrix)
    for level in ("nominal", "ordinal"):
        expected = krippendorff.alpha(data, level_of_measurement=level)
        assert alpha(votes, ordered=level == "ordinal").value == pytest.approx(expected)
    for label, estimate in enumerate(alpha_per_label(votes)):
        yes_no = np.where(matrix < 0, -1, matrix == label)
        expected = krippendorff.alpha(np.where(matrix < 0, np.nan, yes_no), level_of_measurement="nominal")
        assert estimate.value == pytest.approx(expected)
        assert estimate.low == pytest.approx(alpha(from_matrix(yes_no)).low)


@pytest.mark.parametrize("seed", range(12))
def test_kappas_equal_statsmodels_and_scikit_learn(seed):
    full = random_matrix(seed, missing=0)
    expected = inter_rater.fleiss_kappa(inter_rater.aggregate_raters(full.T)[0])
    assert fleiss_kappa(from_matrix(full)).value == pytest.approx(expected)
    matrix = random_matrix(seed, missing=0.3)
    pairs = list(zip(*pairwise_kappa(from_matrix(matrix)), strict=True))
    assert [pair[:2] for pair in pairs] == list(permutations(range(len(matrix)), 2))
    for first, second, shared, kappa in pairs:
        both = (matrix[first] >= 0) & (matrix[second] >= 0)
        assert shared == both.sum()
        assert kappa == pytest.approx(cohen_kappa_score(matrix[first, both], matrix[second, both]))


def test_label_sets_use_masi():
    ticks = np.random.default_rng(0).random((3, 15, 4)) < 0.35
    units = [[frozenset(np.flatnonzero(vote)) for vote in item] for item in ticks.transpose(1, 0, 2)]

    def distance(a, b):
        return 0 if a == b else 1 - len(a & b) / len(a | b) * (2 / 3 if a < b or b < a else 1 / 3)

    observed = np.mean([distance(*pair) for unit in units for pair in permutations(unit, 2)])
    expected = np.mean([distance(*pair) for pair in permutations([v for unit in units for v in unit], 2)])
    votes = from_ticks(ticks)
    assert alpha(votes).value == pytest.approx(1 - observed / expected)
    assert alpha_per_label(votes)[2].value == pytest.approx(alpha(from_matrix(ticks[:, :, 2] * 1)).value)


@pytest.mark.parametrize("statistic", STATISTICS)
def test_intervals_cover_the_true_value_95_times_in_100(statistic):
    rng = np.random.default_rng(1)

    def sample(items):
        truth = rng.choice(3, items, p=[0.7, 0.2, 0.1])
        return statistic(from_matrix(thin(rng, answers(rng, truth, [0.88] * 5, 3), 3), 3))

    true = sample(60_000).value
    assert 0.91 <= np.mean([e.low <= true <= e.high for e in (sample(60) for _ in range(300))]) <= 0.99


def test_a_few_perfect_items_prove_little():
    estimate = alpha(from_matrix([[0, 1, 0, 1]] * 2))
    assert estimate.value == 1
    assert estimate.low < 0.5
    assert "Too few" in verdict(estimate)[1]


@pytest.mark.parametrize("statistic", [*STATISTICS, lambda votes: alpha_per_label(votes)[0]])
@pytest.mark.parametrize(
    ("matrix", "words"),
    [([[-1, -1]], "no votes"), ([[0, 1, 0]], "one annotator"), ([[0, -1], [-1, 1]], "overlap")],
)
def test_what_cannot_be_computed_says_why(statistic, matrix, words):
    estimate = statistic(from_matrix(matrix, 2))
    assert estimate.value is None
    assert words in estimate.reason


@pytest.mark.parametrize("labels", [1, 3])
def test_one_label_says_why(labels):
    votes = from_matrix([[0, 0], [0, 0]], labels)
    for estimate in (alpha(votes), alpha(votes, ordered=True), fleiss_kappa(votes)):
        assert "same answer" in estimate.reason
    assert raw_agreement(votes).value == 1


def test_confused_pairs_come_commonest_first_with_their_items():
    votes = from_matrix([[0, 0, 1, 2], [1, 0, 2, 2], [0, 1, 1, 2], [0, 1, 1, 2]])
    assert [(p.first, p.second, p.items.tolist()) for p in confused_pairs(votes, 5)] == [
        (0, 1, [1, 0]),
        (1, 2, [2]),
    ]


def test_an_added_label_is_no_mix_up_but_a_swapped_one_is():
    votes = from_ticks(np.array([[[1, 0, 0], [1, 1, 0]], [[1, 1, 0], [1, 0, 1]]]))
    assert [(p.first, p.second, p.items.tolist()) for p in confused_pairs(votes, 5)] == [(1, 2, [1])]
