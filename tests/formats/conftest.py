import pytest

from tests.formats.reading import read_path


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv", options=None, **chosen):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_path(path, options, **chosen)

    return read
