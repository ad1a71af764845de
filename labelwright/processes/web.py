"""The web server."""

import os
import socket
from argparse import ArgumentParser
from collections.abc import Callable
from functools import partial
from typing import Any

from django.conf import settings
from django.db import connections

from labelwright.errors import Refused
from labelwright.processes.supervisor import die_with

THREADS = 8
ANY_ADDRESS = ("0.0.0.0", "::")


def add_address_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--host", default="127.0.0.1", help="address to listen on (default: this computer only)"
    )
    parser.add_argument("--port", type=int, default=8000, help="default: 8000")


def free_address(host: str, port: int) -> str:
    """The numeric form of `host`, once it is known that the port is free there."""
    if not 0 < port < 2**16:
        raise Refused("The port must be from 1 to 65535.")
    try:
        family, _, _, _, address = min(socket.getaddrinfo(host, None, type=socket.SOCK_STREAM))
        # The server itself would share a taken port with another Labelwright without a word.
        socket.create_server((address[0], port), family=family).close()
    except OSError as error:
        reason = os.strerror(code) if (code := error.errno or 0) > 0 else error.strerror
        raise Refused(
            f"Cannot listen on {host} port {port}: {reason}. Choose another with --port or --host."
        ) from error
    return str(address[0])


def is_listening(address: str, port: int) -> bool:
    try:
        socket.create_connection(("localhost" if address in ANY_ADDRESS else address, port), 1).close()
    except OSError:
        return False
    return True


def serve(address: str, port: int, *, processes: int) -> None:
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels

    if processes > 1 and not settings.REDIS_URL:
        raise Refused("Several web processes need REDIS_URL, so that they share the rate limits.")
    connections.close_all()  # The server forks, and a connection cannot be shared.
    Granian(
        "labelwright.wsgi:application",
        address=address,
        port=port,
        interface=Interfaces.WSGI,
        workers=processes,
        blocking_threads=THREADS,
        websockets=False,
        respawn_failed_workers=True,
        respawn_interval=0.5,
        workers_kill_timeout=2,
        log_level=LogLevels.error,
    ).serve(target_loader=partial(_load, os.getpid()), wrap_loader=False)


def _load(parent: int) -> Callable[..., Any]:
    from labelwright.wsgi import application

    die_with(parent)
    return application
