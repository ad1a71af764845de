import os
import socket
from argparse import ArgumentParser
from typing import Any

import psutil
from django.urls import reverse

from accounts.domain import invitations
from labelwright import commands, links
from labelwright.management.commands.worker import ONE_PER_QUEUE
from labelwright.processes import supervisor, web


class Command(commands.Command):
    help = "Migrate, then run the web server and the workers until Ctrl-C."
    upgrades_any_database = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--demo", action="store_true", help="add a demo project, if it is not there yet")
        web.add_address_arguments(parser)

    def handle(self, *, demo: bool, host: str, port: int, **options: Any) -> None:
        address = web.free_address(host, port)
        names = _own_names() if address in web.ANY_ADDRESS else [f"[{host}]" if ":" in host else host]
        os.environ["LABELWRIGHT_HOSTS"] = ",".join([*names, os.environ.get("LABELWRIGHT_HOSTS", "")])
        links.remember_address(f"http://{names[0]}:{port}")
        start = self._demo() if demo else reverse("projects")
        first_admin = invitations.for_first_admin(destination=start)

        def greet() -> bool:
            if not web.is_listening(address, port):
                return False
            if first_admin:
                self.note("Labelwright is running. Open this link to create the first admin; it works once:")
            else:
                self.note("Labelwright is running at:")
            self.stdout.write(links.absolute(first_admin or start))
            self.stdout.flush()
            self.note("Ctrl-C stops it.")
            return True

        supervisor.supervise(
            [["web", "--host", address, "--port", str(port)], *ONE_PER_QUEUE], until_started=greet
        )

    def _demo(self) -> str:
        from training.demo import build

        return build.ensure(note=self.note).get_absolute_url()


def _own_names() -> list[str]:
    """What colleagues may call this computer, its network addresses first."""
    addresses = [
        entry.address
        for entries in psutil.net_if_addrs().values()
        for entry in entries
        if entry.family == socket.AF_INET
    ]
    host = socket.gethostname()
    return [*sorted(addresses, key=lambda address: address.startswith("127.")), host, f"{host}.local"]
