from typing import Any

from django.core.management.commands import migrate

from labelwright import commands


class Command(migrate.Command):
    help = "Create or upgrade the database."

    def run_from_argv(self, argv: list[str]) -> None:
        """On its own it is our guarded upgrade; with arguments it is Django's command."""
        if set(argv[2:]) <= {"--noinput", "--no-input"}:
            Upgrade().run_from_argv(argv[:2])
        else:
            super().run_from_argv(argv)


class Upgrade(commands.Command):
    upgrades_any_database = True

    def handle(self, **options: Any) -> None:
        self.note("The database is up to date.")
