import pytest

from tests.learn.corpora import KEYWORDS, reviews, write_embedding_model
from training.learn.run import train


@pytest.fixture(scope="session")
def stand_in(tmp_path_factory):
    return write_embedding_model(tmp_path_factory.mktemp("embedding"))


@pytest.fixture(scope="session")
def noisy_reviews():
    return reviews(360, (10, 20, 30), noise=0.25)


@pytest.fixture(scope="session")
def trained(noisy_reviews):
    return train(noisy_reviews, KEYWORDS)
