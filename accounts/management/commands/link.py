from argparse import ArgumentParser
from typing import Any

from accounts.domain import invitations, users
from labelwright import commands, links
from labelwright.errors import NotFound


class Command(commands.Command):
    help = "Print a one-time link that sets a user's password, or creates a site admin."

    def add_arguments(self, parser: ArgumentParser) -> None:
        who = parser.add_mutually_exclusive_group(required=True)
        who.add_argument("user", nargs="?", help="who has no password, or has forgotten it")
        who.add_argument("--site-admin", action="store_true", help="whoever follows the link becomes one")

    def handle(self, *, user: str | None, **options: Any) -> None:
        if user is None:
            path = invitations.create(title="Become a site admin", site_admin=True)
        elif found := users.find(user):
            path = invitations.for_password(user=found)
        else:
            raise NotFound(f"There is no user “{user}”.")
        self.stdout.write(links.absolute(path))
