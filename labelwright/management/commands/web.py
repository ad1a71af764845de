from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from labelwright import commands
from labelwright.processes import supervisor, web


class Command(commands.Command):
    help = "Run the web server alone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        web.add_address_arguments(parser)
        parser.add_argument(
            "--processes",
            type=int,
            default=2 if settings.REDIS_URL and not settings.EMBEDDED else 1,
            help="default: 2 on PostgreSQL with Redis, else 1",
        )

    def handle(self, *, host: str, port: int, processes: int, **options: Any) -> None:
        supervisor.die_with_supervisor()
        web.serve(web.free_address(host, port), port, processes=processes)
