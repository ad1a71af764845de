from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from labelwright import backups, commands


class Command(commands.Command):
    help = "Load a backup into an empty site, on either database."
    upgrades_any_database = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        backups.restore(file)
        self.note(f"Restored {file}.")
