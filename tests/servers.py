"""Throw-away PostgreSQL and Redis servers on loopback.

`python -m tests.servers COMMAND...` runs a command with TEST_DATABASE_URL and TEST_REDIS_URL pointing at them.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import psycopg2
import redis

from labelwright.processes.supervisor import is_alive
from tests.site import free_port, wait_for


class Server:
    program = ""
    stop_signal = signal.SIGTERM
    identity = {}

    @classmethod
    def path(cls):
        """Where the program is, or None. Debian keeps PostgreSQL's off PATH."""
        folders = [
            *sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True),
            os.environ["PATH"],
        ]
        return shutil.which(cls.program, path=os.pathsep.join(folders))

    def __enter__(self):
        self.port = free_port()
        self.folder = tempfile.mkdtemp(prefix=f"labelwright-{self.program}-")
        self.prepare()
        self.start()
        return self

    def __exit__(self, *error):
        self.process.send_signal(self.stop_signal)
        self.process.wait(60)
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def start(self):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(
            [self.path(), *self.arguments()], cwd=self.folder, **quiet, **self.identity
        )
        wait_for(self.answers, self.program)

    def kill(self):
        """As a power cut would."""
        server = psutil.Process(self.process.pid)
        server.suspend()
        children = server.children(recursive=True)
        for process in [*children, server]:
            process.kill()
        self.process.wait()
        wait_for(lambda: not any(map(is_alive, children)), f"{self.program} to die")


class Postgres(Server):
    program = "postgres"
    stop_signal = signal.SIGINT
    # It refuses to run as root.
    identity = {"user": "nobody"} if os.geteuid() == 0 else {}

    @property
    def url(self):
        return f"postgres://labelwright@127.0.0.1:{self.port}/postgres"

    def prepare(self):
        if self.identity:
            shutil.chown(self.folder, **self.identity)
        initdb = Path(self.path()).with_name("initdb")
        options = [
            "--auth=trust",
            "--username=labelwright",
            "--encoding=UTF8",
            "--locale=C.UTF-8",
            "--no-sync",
        ]
        subprocess.run(
            [initdb, *options, "data"], cwd=self.folder, check=True, capture_output=True, **self.identity
        )

    def arguments(self):
        return ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", self.folder]

    def answers(self):
        try:
            psycopg2.connect(self.url).close()
        except psycopg2.OperationalError:
            return False
        return True


class Redis(Server):
    program = "redis-server"

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def arguments(self):
        return ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def answers(self):
        try:
            return redis.Redis.from_url(self.url).ping()
        except redis.ConnectionError:
            return False


if __name__ == "__main__":
    with Postgres() as database, Redis() as broker:
        environment = {**os.environ, "TEST_DATABASE_URL": database.url, "TEST_REDIS_URL": broker.url}
        sys.exit(subprocess.call(sys.argv[1:], env=environment))
