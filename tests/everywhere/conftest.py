import pytest

from tests.everywhere.world import World

MARKUP = """<img src=x onerror=alert(1)>"'"""


@pytest.fixture
def world(db):
    return World("world", MARKUP)
