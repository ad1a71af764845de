import numpy as np
import pytest

from annotation.stats.gold import fails_gold
from annotation.stats.scorecards import scorecards
from annotation.stats.table import UNKNOWN
from annotation.stats.trolls import find_trolls
from tests.stats.crowds import answers, from_matrix, from_ticks, thin

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def cards(votes, gold=None):
    gold = votes.no_anchors() if gold is None else gold
    return scorecards(
        votes, anchors=gold, gold=gold, final=gold, counted=np.ones(votes.n_annotators, dtype=bool)
    )


@pytest.mark.parametrize("labels", [2, 3, 60])
def test_each_kind_of_troll_is_named_with_evidence(labels):
    rng = np.random.default_rng(0)
    truth = rng.integers(labels, size=150)
    trolls = [rng.integers(labels, size=150), np.zeros(150, dtype=int), (truth + 1) % labels]
    found = cards(from_matrix([*answers(rng, truth, [0.85] * 5, labels), *trolls], labels))
    assert [card.flag for card in found[:7]] == [""] * 5 + ["random", "constant"]
    assert found[7].flag == "contrary" or (labels == 60 and found[7].flag)
    assert "150 checked votes" in found[5].evidence


def test_a_long_record_clears_someone_who_is_poor_but_tries():
    rng = np.random.default_rng(0)
    votes = from_matrix(answers(rng, rng.integers(2, size=600), [0.9] * 4 + [0.67, 0.5], 2))
    assert find_trolls(votes, votes.no_anchors()).flagged.tolist() == [False] * 5 + [True]


def test_a_colluding_majority_does_not_frame_the_honest():
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=200)
    votes = from_matrix([*answers(rng, truth, [0.9] * 3, 3), *[rng.integers(3, size=200)] * 5])
    flagged = find_trolls(votes, np.where(np.arange(200) < 20, truth, UNKNOWN)).flagged
    assert flagged.tolist() == [False] * 3 + [True] * 5


@pytest.mark.parametrize(("hit", "alarm"), [(0.95, 0.05), (0.9, 0.1), (0.85, 0.15), (0.7, 0.005)])
@pytest.mark.parametrize("items", [200, 1500, 6000])
def test_honest_people_are_spared_when_a_label_is_one_percent(hit, alarm, items):
    rng = np.random.default_rng(items)
    truth = rng.random(items) < 0.01
    votes = from_matrix(thin(rng, (rng.random((12, items)) < np.where(truth, hit, alarm)) * 1, 3), 2)
    assert not find_trolls(votes, votes.no_anchors()).flagged.any()


def test_trolls_are_still_caught_when_a_label_is_one_percent():
    rng = np.random.default_rng(0)
    truth = (rng.random(2000) < 0.01) * 1
    trolls = [np.zeros(2000, dtype=int), np.ones(2000, dtype=int), rng.integers(2, size=2000)]
    found = cards(from_matrix([*answers(rng, truth, [0.95] * 4, 2), *trolls]))
    assert [card.flag for card in found] == [""] * 4 + ["constant", "constant", "random"]


def test_a_random_ticker_is_flagged_among_label_sets():
    rng = np.random.default_rng(0)
    truth = rng.random((200, 6)) < 0.2
    votes = from_ticks(truth ^ (rng.random((5, 200, 6)) < np.array([0.08] * 4 + [0.5])[:, None, None]))
    assert [bool(card.flag) for card in cards(votes)] == [False] * 4 + [True]


def test_a_scorecard_counts_mix_gold_agreement_and_confusions():
    votes = from_matrix([[0, 1, 1, 2], [0, 1, 0, -1], [-1, -1, -1, -1]])
    first, second, idle = cards(votes, np.array([0, UNKNOWN, 0, UNKNOWN]))
    assert (first.votes, first.mix, first.confusions) == (4, {0: 1, 1: 2, 2: 1}, [(0, 1, 1)])
    assert (first.gold.value, first.gold.n, second.gold.value) == (0.5, 2, 1)
    assert (first.agreement.value, first.agreement.n) == (pytest.approx(2 / 3), 3)
    assert idle.gold.reason
    assert not cards(from_matrix([[-1]], 2))[0].flag


def ever_fails(rng, accuracy, gold, labels):
    right = np.cumsum(rng.random(gold) < accuracy)
    return any(fails_gold(r, n + 1 - r, answers=labels) for n, r in enumerate(right.tolist()))


@pytest.mark.parametrize(("labels", "caught"), [(2, 0.72), (3, 0.9)])
def test_gold_fails_guessers_soon_and_the_honest_hardly_ever(labels, caught):
    rng = np.random.default_rng(0)
    assert np.mean([ever_fails(rng, 1 / labels, 16, labels) for _ in range(1000)]) > caught
    assert np.mean([ever_fails(rng, rng.uniform(0.85, 0.95), 80, labels) for _ in range(2000)]) < 0.01


def test_always_no_fails_balanced_gold_but_a_hard_task_fails_nobody():
    assert fails_gold(7, 7, answers=2)
    assert fails_gold(65, 35, answers=2)
    assert not fails_gold(65, 35, answers=2, crowd_accuracy=0.66)
