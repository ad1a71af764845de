from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from labelwright import backups, commands


class Command(commands.Command):
    help = "Write the whole site, models included, to one file. People can go on working."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        backups.write(file.absolute())
        self.note(
            f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB). It holds everything, so keep it private."
        )
