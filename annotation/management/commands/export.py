import os
import sys
from argparse import ArgumentParser
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from annotation.domain import exports, projects
from annotation.formats.writers import FORMATS
from labelwright import commands
from labelwright.errors import Refused

ALIASES = {"excel": "xlsx", "json": "jsonl"}


def _format(name: str) -> str:
    return ALIASES.get(name.lower(), name.lower())


class Command(commands.Command):
    help = "Write a project's final labels, its votes, or the split of a run."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--votes", action="store_true", help="one row per live vote instead of per item")
        parser.add_argument(
            "--details", action="store_true", help="votes with their times and notes, and the skips too"
        )
        parser.add_argument("--run", type=int, help="the labels and split that this run was trained on")
        parser.add_argument("--labelled", action="store_true", help="only items that have a final label")
        parser.add_argument("--side", choices=["train", "test"], help="only the items of one side")
        parser.add_argument(
            "--format", type=_format, choices=FORMATS, help="default: by the output's extension, else csv"
        )
        parser.add_argument("--output", "-o", metavar="FILE", default="-", help="default: standard output")

    def handle(self, *, project: str, format: str | None, output: str, **options: Any) -> None:
        format = format or exports.format_for(output)
        if output == "-" and format in ("xlsx", "parquet") and sys.stdout.isatty():
            raise Refused(f"{FORMATS[format].title} is not text. Name a file with --output.")
        chosen = {name: options[name] for name in ("votes", "details", "run", "labelled", "side")}
        chunks = exports.write(projects.find(project), format=format, **chosen)
        if output == "-":
            sys.stdout.buffer.writelines(chunks)
            sys.stdout.buffer.flush()
            return
        try:
            _save(chunks, Path(output).expanduser())
        except OSError as error:
            raise Refused(f"Cannot write {output}: {error.strerror}.") from error
        self.note(f"Wrote {output}.")


def _save(chunks: Iterable[bytes], path: Path) -> None:
    """An export that is cut short leaves an earlier file as it was."""
    if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
        with path.open("wb") as stream:
            stream.writelines(chunks)
        return
    path = path.resolve()
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with partial.open("wb") as file:
            if path.exists():
                partial.chmod(path.stat().st_mode)
            file.writelines(chunks)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
