from argparse import ArgumentParser
from typing import Any

from accounts.domain import users
from labelwright import commands


class Command(commands.Command):
    help = "Erase a person's account for good. Their votes stay, under no name."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user")

    def handle(self, *, user: str, **options: Any) -> None:
        users.erase(user=users.named(user))
        self.note("The account is erased.")
