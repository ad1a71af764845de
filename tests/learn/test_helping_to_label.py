import numpy as np
import pytest

from tests.learn.corpora import KEYWORDS, edited, reviews
from training.learn.active import select, text_vectors
from training.learn.run import train
from training.learn.suspects import suspects


def topics(sizes):
    topic = np.repeat(np.arange(len(sizes)), sizes)
    return topic, np.eye(16)[topic] + np.random.default_rng(0).normal(0, 0.03, (len(topic), 16))


def test_a_cold_start_reaches_small_topics_too():
    topic, vectors = topics([900, 25, 25, 25, 25])
    assert set(topic[select(vectors, 10)]) == {0, 1, 2, 3, 4}


def test_it_picks_doubtful_items_of_different_kinds():
    topic, vectors = topics([25, 5, 500])
    first = np.array([0.5, 0.55, 0.99])[topic]
    assert set(topic[select(vectors, 2, np.column_stack([first, 1 - first]))]) == {0, 1}


@pytest.mark.parametrize("texts", [[], [""], ["same"] * 9, ["one", "two", ""]])
def test_it_picks_as_many_distinct_items_as_there_are(texts):
    chosen = select(text_vectors(texts), 5)
    assert len(set(chosen)) == len(chosen) == min(5, len(texts))


@pytest.mark.parametrize("multilabel", [False, True])
def test_wrong_labels_are_the_first_suspects(multilabel):
    data = reviews(450, multilabel=multilabel)
    wrong = {each.id for each in data.examples[::13] if not each.test and len(each.labels) == 1}
    data = edited(data, lambda each: {"labels": (30 - each.labels[0],)} if each.id in wrong else {})
    found = suspects(train(data, KEYWORDS).out_of_fold, limit=len(wrong))
    assert len(wrong & {each["item"] for each in found}) >= 0.9 * len(wrong)
    assert all(each["given"] != each["suggested"] for each in found)
