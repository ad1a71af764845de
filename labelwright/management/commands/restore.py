import shutil
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from labelwright import backups, commands


class Command(commands.Command):
    help = "Load a backup into an empty site, on either database."
    upgrades_any_database = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="- for standard input")

    def handle(self, *, file: Path, **options: Any) -> None:
        if file != Path("-"):
            backups.restore(file)
        else:
            with tempfile.TemporaryFile() as copy:  # A zip is read from its end, which a pipe does not allow.
                shutil.copyfileobj(sys.stdin.buffer, copy)
                backups.restore(copy)
        self.note("The site is restored.")
