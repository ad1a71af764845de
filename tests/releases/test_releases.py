"""Whatever a released Labelwright stored still opens whole. The numbered folders must never change."""

import json
import shutil
import zipfile

import pytest

from tests.releases.record import HERE, outputs
from tests.site import Site

FORMATS = sorted(path.parent for path in HERE.glob("*/expected.json"))
each_format = pytest.mark.parametrize("stored", FORMATS, ids=lambda path: path.name)

OPEN_EVERY_PAGE = """
from django.test import Client
from tests.everywhere.routes import routes
from tests.factories import PASSWORD
expected = {expected!r}
client = Client(SERVER_NAME="localhost")
assert client.post("/accounts/login/", {{"login": "world-admin", "password": PASSWORD}}).status_code == 302
key = {{"Authorization": "Bearer " + expected["key"]}}
statuses = [
    client.get(route.url(expected["ids"]), headers=key if route.is_api else {{}}).status_code
    for route in routes()
    if "slug" in route.parameters and "GET" in route.methods and set(route.parameters) <= set(expected["ids"])
]
print(statuses.count(200))
"""


def check(site, stored, folder):
    expected = json.loads((stored / "expected.json").read_text())
    found = outputs(site, folder)

    for name in ("labels", "votes"):
        fields = ("id", "text", "annotator", "labels")
        old, new = (
            [[row.get(field) for field in fields] for row in rows[name]] for rows in (expected, found)
        )
        assert new == old
    assert found["predictions"] == expected["predictions"]
    access = {name: expected[name] for name in ("ids", "key")}
    assert int(site.python(OPEN_EVERY_PAGE.format(expected=access))) > 90


@each_format
def test_a_stored_home_opens(stored, tmp_path):
    shutil.unpack_archive(stored / "home.zip", tmp_path / "home")

    check(Site(tmp_path / "home"), stored, tmp_path)


@each_format
def test_a_stored_backup_restores(stored, site, tmp_path):
    site.run("restore", stored / "backup.zip")

    check(site, stored, tmp_path)


def test_a_backup_from_before_a_migration_is_migrated_after_loading(site, tmp_path):
    with (
        zipfile.ZipFile(FORMATS[-1] / "backup.zip") as stored,
        zipfile.ZipFile(tmp_path / "older.zip", "w") as older,
    ):
        manifest = json.loads(stored.read("manifest.json"))
        manifest["migrations"] = [name for name in manifest["migrations"] if name[0] != "sessions"]
        older.writestr("manifest.json", json.dumps(manifest))
        for name in set(stored.namelist()) - {"manifest.json", "tables/sessions.session.jsonl"}:
            older.writestr(name, stored.read(name))

    site.run("restore", tmp_path / "older.zip")

    check(site, FORMATS[-1], tmp_path)
