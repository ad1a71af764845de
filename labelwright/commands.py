"""The base of our management commands."""

import os
import sys
from typing import Any

import orjson
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import OperationalError, connection

from labelwright import database, jobs
from labelwright.errors import Refused
from labelwright.models import Job

DJANGO_OPTIONS = {"--version", "--verbosity", "--settings", "--pythonpath", "--no-color", "--force-color"}


class Command(BaseCommand):
    """Prepares the database, and turns a refusal into one line on stderr and a non-zero exit."""

    requires_system_checks: Any = []
    suppressed_base_arguments = DJANGO_OPTIONS | {"--traceback"}
    upgrades_any_database = False

    def create_parser(self, prog_name: str, subcommand: str, **options: Any) -> CommandParser:
        return super().create_parser(prog_name, subcommand, allow_abbrev=False, **options)

    def run_from_argv(self, argv: list[str]) -> None:
        try:
            super().run_from_argv(argv)
        except KeyboardInterrupt:
            sys.exit(130)
        except BrokenPipeError:
            # The reader, such as `head`, has had enough; Python would complain again at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(141)

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            self._prepare_database()
            return super().execute(*args, **options)
        except Refused as error:
            raise CommandError(str(error)) from error

    def _prepare_database(self) -> None:
        try:
            connection.ensure_connection()
        except OperationalError as error:
            raise Refused(f"Cannot open the database: {' '.join(str(error).split())}") from error
        if self.upgrades_any_database:
            database.upgrade()
        else:
            database.require_current()

    def note(self, message: str) -> None:
        """Tell the person something that is not part of the result."""
        self.stderr.write(message, style_func=str)

    def write_json(self, data: Any) -> None:
        self.stdout.write(
            orjson.dumps(data, option=orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY).decode()
        )

    def run_job(self, job: Job) -> Any:
        """Do a job made with `here=True`, showing its progress on stderr, and return its result."""
        from rich.console import Console
        from rich.progress import Progress

        console = Console(stderr=True)
        with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task(job.title, total=1)
            return jobs.run_here(
                job, lambda fraction, message: bar.update(task, completed=fraction, description=message)
            )
