import pytest

from annotation.domain import imports
from annotation.domain.importing import loader


@pytest.fixture
def bring(project, tmp_path):
    """Imports some text or bytes as a file, and returns the import."""

    def bring(content, name="data.csv", into=None, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        origin = imports.import_file(
            project=into or project, path=str(path), **imports.settings_from(options)
        )
        origin.project.refresh_from_db()
        return origin

    return bring


@pytest.fixture(params=[2, 1000], ids=["many batches", "one batch"])
def any_batches(request, monkeypatch):
    monkeypatch.setattr(loader, "_FIRST_BATCH", request.param)
