import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from labelwright import backups, commands
from labelwright.errors import Refused


class Command(commands.Command):
    help = "Write the whole site, models included, to one file. People can go on working."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="- for standard output")

    def handle(self, *, file: Path, **options: Any) -> None:
        if file != Path("-"):
            backups.write(file.absolute())
        elif sys.stdout.isatty():
            raise Refused("A backup is not text. Name a file, or redirect the output.")
        else:
            backups.stream(sys.stdout.buffer)
            sys.stdout.buffer.flush()
        written = f"{file} ({file.stat().st_size / 1e6:,.1f} MB)" if file.is_file() else "the backup"
        self.note(f"Wrote {written}. It holds everything, so keep it private.")
