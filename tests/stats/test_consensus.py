from dataclasses import replace

import numpy as np
import pytest

from annotation.stats.adaptive import SPOT_CHECKS, in_doubt
from annotation.stats.alpha import alpha
from annotation.stats.consensus import consensus, reliabilities, weigh
from annotation.stats.majority import majority
from annotation.stats.table import UNKNOWN, label_sets
from tests.stats.crowds import answers, from_matrix, from_ticks, thin

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize("labels", [2, 4, 500])
def test_it_beats_the_majority_of_a_mixed_crowd_and_knows_how_often(labels):
    rng = np.random.default_rng(0)
    truth = rng.integers(labels, size=1500)
    votes = from_matrix(thin(rng, answers(rng, truth, [0.95] * 4 + [0.55] * 6, labels), 3), labels)
    anchors = np.where(np.arange(1500) < 200, truth, UNKNOWN)
    result = consensus(votes, anchors)
    accuracy = np.mean((result.label == truth)[200:])
    assert accuracy > np.mean(majority(votes).label == truth) + 0.03
    assert result.confidence[200:].mean() == pytest.approx(accuracy, abs=0.04)


@pytest.mark.parametrize("method", [consensus, majority])
def test_a_tie_between_equals_is_left_undecided(method):
    result = method(from_matrix([[0, 0, 0, 0, 1, 0, -1], [0, 0, 0, 0, 1, 1, -1], [0, 0, 0, 0, 1, -1, -1]]))
    assert result.label.tolist() == [0, 0, 0, 0, 1, UNKNOWN, UNKNOWN]
    assert result.split.tolist() == [False] * 5 + [True, False]


def as_sets(matrix):
    """The same votes, as a multilabel table."""
    votes = from_matrix(matrix, 2)
    return replace(votes, sets=label_sets([[], [0, 1]], 2))


@pytest.mark.parametrize("table", [from_matrix, as_sets])
def test_a_tie_between_twins_stands_however_common_one_label_is(table):
    rng = np.random.default_rng(0)
    truth = (rng.random(300) < 0.1) * 1
    matrix = np.array([truth, truth, truth, rng.integers(2, size=300)])
    ties = np.array([[0, 1, -1, -1], [1, 0, -1, -1], [-1, -1, 1, 0]]).T
    assert consensus(table(np.hstack([matrix, ties]))).decided[300:].tolist() == [False, False, True]


@pytest.mark.parametrize("table", [from_matrix, as_sets])
def test_no_tie_is_broken_in_a_team_of_equals(table):
    rng = np.random.default_rng(0)
    result = consensus(table(thin(rng, answers(rng, rng.integers(2, size=1000), [0.85] * 4, 2), 2)))
    assert result.split.sum() > 200
    assert not result.decided[result.split].any()


def test_two_people_stay_tied_until_gold_tells_them_apart():
    rng = np.random.default_rng(0)
    truth = (rng.random(400) < 0.3) * 1
    matrix = answers(rng, truth, [0.97, 0.6], 2)
    votes, differ = from_matrix(matrix), matrix[0] != matrix[1]
    assert not consensus(votes).decided[differ].any()
    result = consensus(votes, np.where(np.arange(400) < 150, truth, UNKNOWN))
    assert np.mean((result.label == matrix[0])[differ]) > 0.9
    assert result.split[differ].all()


@pytest.mark.parametrize("seed", range(4))
def test_the_order_of_labels_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    matrix = thin(rng, answers(rng, rng.integers(3, size=80), [0.7] * 5, 3), 2)
    renamed = np.array([2, 0, 1, UNKNOWN])
    one, other = consensus(from_matrix(matrix, 3)), consensus(from_matrix(renamed[matrix], 3))
    assert (renamed[one.label] == other.label).all()
    assert one.confidence == pytest.approx(other.confidence)


def test_three_equals_on_a_few_dozen_items_get_their_majority():
    departures = 0
    for seed in range(15):
        rng = np.random.default_rng(seed)
        matrix = answers(rng, rng.integers(3, size=36), [0.85] * 3, 3)
        result = consensus(from_matrix(matrix, 3))
        unanimous = (matrix == matrix[0]).all(axis=0)
        assert (result.label == matrix[0])[unanimous].all()
        assert result.confidence[unanimous].min() > 0.85
        departures += result.overruled.sum()
    assert departures <= 2


def test_gold_lets_one_expert_overrule_two_who_collude():
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=200)
    shared = answers(rng, truth, [0.4], 3)[0]
    result = consensus(from_matrix([truth, shared, shared]), np.where(np.arange(200) < 120, truth, UNKNOWN))
    assert np.mean((result.label == truth)[120:]) > 0.9
    assert (result.overruled == (result.decided & (result.label != shared))).all()


def test_lone_votes_stand_without_being_certain():
    votes = from_matrix([[0] * 99 + [1]])
    result = consensus(votes)
    assert result.label.tolist() == [0] * 99 + [1]
    assert result.confidence[-1] < result.confidence[0] < 1


def test_label_sets_follow_the_reliable():
    rng = np.random.default_rng(0)
    truth = rng.random((600, 8)) < 0.15
    errors = np.array([0.01, 0.01, 0.25, 0.25, 0.25])[:, None, None]
    votes = from_ticks(truth ^ (rng.random((5, 600, 8)) < errors))
    ours, plain = (
        (r.labels.toarray() == truth).all(axis=1).mean() for r in (consensus(votes), majority(votes))
    )
    assert ours > plain + 0.05


def test_labels_that_people_tend_to_overlook_are_recovered():
    rng = np.random.default_rng(0)
    truth = rng.random((1500, 20)) < 0.1
    votes = from_ticks(rng.random((3, 1500, 20)) < np.where(truth, 0.65, 0.002))
    ours, plain = (
        (r.labels.toarray() == truth).all(axis=1).mean() for r in (consensus(votes), majority(votes))
    )
    assert ours > plain + 0.1


@pytest.mark.parametrize("method", [consensus, majority])
def test_no_labels_is_an_answer_and_a_tied_label_is_not(method):
    result = method(from_ticks(np.array([[[0, 0], [1, 0], [1, 1]], [[0, 0], [1, 1], [1, 1]]])))
    assert result.decided.tolist() == [True, False, True]
    assert result.labels.toarray().tolist() == [[0, 0], [0, 0], [1, 1]]


@pytest.mark.parametrize("matrix", [[[-1, -1]], [[0, 0]], [[0], [0]]])
@pytest.mark.parametrize("labels", [1, 2, 40])
def test_degenerate_tables_give_finite_answers(matrix, labels):
    votes = from_matrix(matrix, labels)
    assert np.isfinite(consensus(votes).confidence).all()
    assert np.isfinite(reliabilities(votes, votes.no_anchors())[1]).all()


def test_doubt_depends_on_the_voter_and_on_how_rare_the_label_is():
    skewed, even = {"no": 0.99, "yes": 0.01}, {"no": 0.5, "yes": 0.5}
    assert not in_doubt([("no", 0.9)], skewed, 2)
    assert in_doubt([("yes", 0.9999)], skewed, 2)
    assert not in_doubt([("yes", 0.97), ("yes", 0.97)], skewed, 2)
    assert not in_doubt([("yes", 0.95)], even, 2)
    assert in_doubt([("yes", 0.7)], even, 2)
    assert in_doubt([("yes", 0.95), ("no", 0.95)], even, 2)


def test_planned_votes_measure_agreement_fairly_where_all_votes_would_not():
    rng = np.random.default_rng(0)
    matrix = answers(rng, (rng.random(8000) < 0.15) * 1, [0.9] * 7, 2)
    asked, planned = np.full_like(matrix, -1), np.full_like(matrix, -1)
    for item, column in enumerate(matrix.T.tolist()):
        n = 2 if rng.random() < SPOT_CHECKS else 1
        planned[:n, item] = column[:n]
        while n < 7 and in_doubt([(answer, 0.9) for answer in column[:n]], {0: 0.85, 1: 0.15}, 2):
            n += 1
        asked[:n, item] = column[:n]
    true, fair, skewed = (alpha(from_matrix(m)) for m in (matrix, planned, asked))
    assert fair.low < true.value < fair.high
    assert not skewed.low < true.value < skewed.high


@pytest.mark.parametrize(("hard_share", "independent"), [(0, True), (0.2, False)])
def test_a_large_crowd_is_taken_at_its_word_only_if_it_errs_independently(hard_share, independent):
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=20_000)
    matrix = answers(rng, truth, [0.9, 0.8, 0.8, 0.7, 0.6], 3)
    votes = from_matrix(np.where(rng.random(20_000) < hard_share, rng.integers(3, size=matrix.shape), matrix))
    assert weigh(votes, votes.no_anchors())[1] == independent


@pytest.mark.parametrize(("accuracy", "rare"), [(0.8, 0.5), (0.9, 0.1), (0.9, 0.01)])
def test_a_busy_team_of_equals_does_no_worse_than_its_majority(accuracy, rare):
    rng = np.random.default_rng(0)
    truth = (rng.random(3000) < rare) * 1
    votes = from_matrix(thin(rng, answers(rng, truth, [accuracy] * 10, 2), 3), 2)
    result = consensus(votes)
    assert np.mean(result.label == truth) > np.mean(majority(votes).label == truth) - 0.003
    assert result.label[truth == 1].mean() > 0.65
