"""Keeps child processes running, and takes them along when it goes."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

import psutil

from labelwright.errors import Refused

logger = logging.getLogger(__name__)

SUPERVISOR_PID = "LABELWRIGHT_SUPERVISOR_PID"


def supervise(commands: Sequence[Sequence[str]], *, until_started: Callable[[], bool] = lambda: True) -> None:
    """Run each `labelwright` command, and again whenever it dies, until Ctrl-C or SIGTERM."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    children: list[subprocess.Popen[bytes]] = []
    try:
        children.extend(map(_start, commands))
        while not until_started():
            if any(child.poll() is not None for child in children):
                raise Refused("Labelwright could not start; the cause is above.")
            time.sleep(0.05)
        while True:
            time.sleep(0.5)
            for index, child in enumerate(children):
                if child.poll() is not None:
                    logger.warning(
                        "`%s` ended (%s); restarting it", " ".join(commands[index]), child.returncode
                    )
                    children[index] = _start(commands[index])
    except KeyboardInterrupt:
        pass
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        _stop(psutil.Process().children(recursive=True))


def die_with_supervisor() -> None:
    """A supervisor that is killed outright cannot stop its children, so they watch for it."""
    if pid := os.environ.get(SUPERVISOR_PID):
        die_with(int(pid))


def die_with(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _start(command: Sequence[str]) -> subprocess.Popen[bytes]:
    # -P: a checkout in the working directory must not shadow the package that is running.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "labelwright", *command],
        env={**os.environ, SUPERVISOR_PID: str(os.getpid())},
        stdin=subprocess.DEVNULL,
        start_new_session=True,
    )


def _stop(processes: list[psutil.Process]) -> None:
    """A job that is cut short here is taken up again after the next start."""
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
    deadline = time.monotonic() + 3
    while any(map(is_alive, processes)) and time.monotonic() < deadline:
        time.sleep(0.05)
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
