"""Store a used site in today's format, for every later release to open.

python -m tests.releases.record NUMBER
"""

import json
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.site import Site

HERE = Path(__file__).parent
FILL = """
from accounts.domain import keys
from tests.everywhere.world import World
world = World("world", "wörd")
import json
print(json.dumps({"ids": world.ids, "key": keys.create(user=world.admin.user, name="test")[1]}))
"""


def outputs(site, folder):
    """What a user would get out of the site."""
    (texts := Path(folder) / "texts.csv").write_text("text\nlovely and superb\nrude although friendly\n")
    return {
        "labels": [
            json.loads(line) for line in site.run("export", "world", "--format", "jsonl").stdout.splitlines()
        ],
        "votes": [
            json.loads(line)
            for line in site.run("export", "world", "--votes", "--format", "jsonl").stdout.splitlines()
        ],
        "predictions": site.run("predict", "world", texts).stdout.splitlines(),
    }


def record(target):
    target.mkdir()
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder) / "home") as site:
        site.run("migrate")
        expected = json.loads(site.python(FILL)) | outputs(site, folder)
        (target / "expected.json").write_text(json.dumps(expected, ensure_ascii=False))
        site.run("backup", target / "backup.zip")
        with closing(sqlite3.connect(site.home / "labelwright.sqlite3")) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        shutil.make_archive(target / "home", "zip", site.home)


if __name__ == "__main__":
    record(HERE / sys.argv[1])
