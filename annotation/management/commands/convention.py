from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import orjson
from rest_framework.exceptions import ValidationError

from annotation.api.conventions import ConventionInput, ConventionOutput
from annotation.domain import conventions, label_changes, projects
from labelwright import commands
from labelwright.api import validated
from labelwright.errors import Refused


class Command(commands.Command):
    help = "Print a project's convention as JSON, after publishing the changes in FILE if one is given."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("file", nargs="?", type=Path, help="JSON in the shape that is printed")

    def handle(self, *, file: Path | None, **options: Any) -> None:
        project = projects.find(options["project"])
        if file:
            try:
                changes = validated(ConventionInput, orjson.loads(file.read_text("utf-8-sig")))
            except (OSError, ValueError) as error:
                raise Refused(f"Cannot read {file} as JSON: {error}") from error
            except ValidationError as error:
                raise Refused(
                    f"{file} is not a convention: {orjson.dumps(error.detail, option=orjson.OPT_NON_STR_KEYS).decode()}"
                ) from error
            label_changes.edit(project=project, actor=None, **changes)
        self.write_json(ConventionOutput(conventions.get(project, project.convention_version)).data)
