import io
import json
import os
import sqlite3
import subprocess
import threading
import zipfile
from contextlib import closing

import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from labelwright import backups, database
from labelwright.errors import Conflict, Refused
from tests.site import Site

# Every row of every table that a backup holds, and every file.
CONTENTS = """
import hashlib, json, orjson, pathlib
from django.apps import apps
from django.conf import settings
from labelwright import backups
rows = {model._meta.label: list(model._base_manager.order_by("pk").values_list()) for model in backups._tables(apps)}
files = {str(path.relative_to(settings.HOME)): hashlib.md5(path.read_bytes()).hexdigest()
         for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()}
print(orjson.dumps([rows, files, settings.SECRET_KEY], default=lambda value: bytes(value).hex()).decode())
"""
FILL = """
from training.demo import build
from training.domain import deployments, runs
project = build.ensure(note=str)
deployments.deploy(run=runs.latest(project), actor=None, reason="A test")
"""


@pytest.fixture
def embedded(tmp_path):
    with Site(tmp_path / "embedded") as site:
        site.run("migrate")
        yield site


def test_a_restored_site_has_every_row_and_file_and_carries_on(embedded, site, tmp_path):
    """With PostgreSQL at hand, this is also the move from SQLite to it, and back."""
    embedded.python(FILL)
    texts = tmp_path / "texts.csv"
    texts.write_text("text\nDelicious food and friendly staff\n")

    embedded.run("backup", tmp_path / "first.zip")
    site.run("restore", tmp_path / "first.zip")
    site.run("backup", tmp_path / "second.zip")
    with Site(tmp_path / "again") as again:
        again.run("restore", tmp_path / "second.zip")
        assert json.loads(again.python(CONTENTS)) == json.loads(embedded.python(CONTENTS))

    assert ",positive," in site.run("predict", "restaurant-reviews", texts).stdout
    assert "1 added" in site.run("import", "restaurant-reviews", texts).stdout
    assert "already holds data" in site.run("restore", tmp_path / "first.zip", check=False).stderr
    assert (tmp_path / "first.zip").stat().st_mode & 0o077 == 0


def test_a_backup_taken_while_people_label_is_consistent(site, tmp_path):
    (tmp_path / "items.csv").write_text(
        "text,label\nA,yes\nB,no\n" + "".join(f"Text {n},\n" for n in range(20_000))
    )
    site.run("import", "busy", tmp_path / "items.csv")
    site.python(
        "from annotation.models import Project; Project.objects.update(votes_per_minute=None, min_seconds=None)"
    )
    client = site.client("busy", "ann")
    site.serve()
    done, statuses = threading.Event(), []

    def label():
        held = client.post("queue/").json()["items"]
        while held and not done.wait(0.01):
            response = client.post("votes/", json={"item": held[0]["id"], "labels": ["yes"]})
            statuses.append(response.status_code)
            held = response.json()["items"]

    labeller = threading.Thread(target=label)
    labeller.start()
    site.run("backup", tmp_path / "backup.zip")
    done.set()
    labeller.join()

    with zipfile.ZipFile(tmp_path / "backup.zip") as archive:
        column = json.loads(archive.read("manifest.json"))["tables"]["annotation.item"].index("vote_count")
        counted = sum(json.loads(line)[column] for line in archive.open("tables/annotation.item.jsonl"))
        assert 0 < counted == len(archive.read("tables/annotation.vote.jsonl").splitlines()) < len(statuses)
    assert set(statuses) == {200}


def test_a_file_that_is_no_backup_is_refused(embedded, tmp_path):
    (tmp_path / "notes.zip").write_text("notes")
    with zipfile.ZipFile(tmp_path / "future.zip", "w") as archive:
        archive.writestr(
            "manifest.json", json.dumps({"format": 1, "migrations": [["annotation", "9999_next"]]})
        )

    assert "is empty" in embedded.run("backup", tmp_path / "notes.zip", check=False).stderr
    assert "not a Labelwright backup" in embedded.run("restore", tmp_path / "notes.zip", check=False).stderr
    assert "newer Labelwright" in embedded.run("restore", tmp_path / "future.zip", check=False).stderr


def test_an_upgrade_copies_an_embedded_database_first(embedded):
    embedded.python("from accounts.domain import users; users.create(username='ada')")
    embedded.run("migrate", "sessions", "zero")

    embedded.run("link", "ada")

    [copy] = (embedded.home / "backups").iterdir()
    with closing(sqlite3.connect(copy)) as before:
        assert before.execute("SELECT username FROM accounts_user").fetchall() == [("ada",)]
        assert not before.execute("SELECT 1 FROM sqlite_master WHERE name = 'django_session'").fetchall()


def test_a_backup_can_be_piped_and_never_replaces_a_pipe_or_a_link(embedded, tmp_path):
    embedded.python("from accounts.domain import users; users.create(username='ada')")
    pipe, link, real = tmp_path / "pipe", tmp_path / "latest.zip", tmp_path / "real.zip"
    os.mkfifo(pipe)
    link.symlink_to(real)

    embedded.run("backup", link)
    writer = embedded.start("backup", pipe)
    with Site(tmp_path / "again") as again, pipe.open("rb") as stream:
        again.run("restore", "-", stdin=stream)
        printed = subprocess.run([*again.command, "backup", "-"], env=again.environment, capture_output=True)

    assert writer.wait() == 0
    assert (pipe.is_fifo(), link.is_symlink(), zipfile.is_zipfile(real)) == (True, True, True)
    assert b'"ada"' in zipfile.ZipFile(io.BytesIO(printed.stdout)).read("tables/accounts.user.jsonl")


def test_a_restore_leaves_another_sites_files_alone(db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    (tmp_path / "model.npz").touch()

    with pytest.raises(Conflict, match="already holds a site's files"):
        backups.restore(tmp_path / "site.zip")


def test_a_database_that_a_newer_release_upgraded_is_refused(db):
    MigrationRecorder(connection).record_applied("annotation", "9999_next")

    with pytest.raises(Refused, match="newer Labelwright"):
        database.require_current()
