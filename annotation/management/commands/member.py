from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from accounts.domain import keys, users
from annotation.domain import members, projects
from annotation.models import Role
from labelwright import commands


class Command(commands.Command):
    help = "Give a user a role in a project, creating the user if need be."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("user")
        parser.add_argument(
            "--role", choices=Role.values, help="default: the role that they have, else annotator"
        )
        parser.add_argument("--key", action="store_true", help="print a new API key for the user")

    @transaction.atomic
    def handle(self, *, role: str | None, key: bool, **options: Any) -> None:
        project = projects.find(options["project"])
        user = users.find(options["user"]) or users.create(username=options["user"])
        members.claim_votes(project=project, user=user)
        existing = members.current(project).filter(user=user).first()
        role = role or (existing.role if existing else Role.ANNOTATOR)
        members.add(project=project, user=user, role=role, actor=None)
        self.note(f"{user.username} is {members.with_article(role)} in {project.slug}.")
        if key:
            self.stdout.write(keys.create(user=user, name="Made on the command line")[1])
        elif not user.has_usable_password():
            self.note(f"To let them choose a password: labelwright link {user.username}")
