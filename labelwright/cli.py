import os
import sys
from importlib.metadata import version

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands, load_command_class

OWN_APPS = ("labelwright", "accounts", "annotation", "training")


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "labelwright.settings"
    os.umask(0o077)  # Texts, sessions and exports are for this user alone, wherever they are written.
    arguments = sys.argv[1:]
    if arguments == ["--version"]:
        print(version("labelwright"))
        return
    try:
        import django

        django.setup()
    except (ImproperlyConfigured, OSError) as error:
        sys.exit(f"Labelwright cannot start: {error}")
    if arguments in ([], ["help"], ["-h"], ["--help"]):
        print(_overview())
    else:
        execute_from_command_line(["labelwright", *arguments])


def _overview() -> str:
    """Our own commands only; Django's remain available."""
    commands = sorted((name, app) for name, app in get_commands().items() if app in OWN_APPS)
    lines = [f"  {name:<12}{load_command_class(app, name).help}" for name, app in commands]
    return "\n".join(["usage: labelwright COMMAND [--help]", "", *lines])
