from argparse import ArgumentParser
from typing import Any

from allauth.mfa.models import Authenticator

from accounts.domain import invitations, users
from labelwright import commands, links
from labelwright.errors import Refused


class Command(commands.Command):
    help = "Print a one-time link that sets a user's password, or creates a site admin."

    def add_arguments(self, parser: ArgumentParser) -> None:
        who = parser.add_mutually_exclusive_group(required=True)
        who.add_argument("user", nargs="?", help="who has no password, or has forgotten it")
        who.add_argument("--site-admin", action="store_true", help="whoever follows the link becomes one")
        parser.add_argument(
            "--reset-two-factor", action="store_true", help="the user has lost their device too"
        )

    def handle(self, *, user: str | None, reset_two_factor: bool, **options: Any) -> None:
        if user is None and reset_two_factor:
            raise Refused("--reset-two-factor needs the name of a user.")
        if user is None:
            path = invitations.create(title="Become a site admin", site_admin=True)
        else:
            found = users.named(user)
            path = invitations.for_password(user=found)
            if reset_two_factor:
                Authenticator.objects.filter(user=found).delete()
        self.stdout.write(links.absolute(path))
