"""A real Labelwright in processes of its own, for tests and benchmarks."""

import os
import signal
import socket
import subprocess
import sys
import time
import uuid
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psycopg2

ROOT = Path(__file__).resolve().parent.parent


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what}")
        time.sleep(0.05)
    return result


def answers(url):
    try:
        return httpx.get(url, trust_env=False, verify=False).status_code == 200
    except httpx.TransportError:
        return False


class ScratchDatabase:
    """An empty database on the PostgreSQL server of `server_url`."""

    def __init__(self, server_url):
        self._server_url = server_url
        self._name = f"labelwright_{uuid.uuid4().hex}"
        self.url = urlsplit(server_url)._replace(path=f"/{self._name}").geturl()
        self._execute(f"CREATE DATABASE {self._name}")

    def drop(self):
        self._execute(f"DROP DATABASE {self._name} WITH (FORCE)")

    def _execute(self, sql):
        with closing(psycopg2.connect(self._server_url)) as connection:
            connection.autocommit = True
            connection.cursor().execute(sql)


class Site:
    """`with Site(folder) as site:` is embedded; with `postgres` and `redis` URLs it is a team server."""

    def __init__(self, home, *, postgres=None, redis=None, **environment):
        self.home = Path(home)
        self.home.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.database = ScratchDatabase(postgres) if postgres else None
        self.processes = []
        self.environment = {
            **os.environ,
            "PYTHONPATH": str(ROOT),
            "DJANGO_SETTINGS_MODULE": "labelwright.settings",
            "LABELWRIGHT_HOME": str(self.home),
            "DATABASE_URL": self.database.url if self.database else "",
            "REDIS_URL": redis or "",
            "DJANGO_ALLOW_ASYNC_UNSAFE": "",
            **environment,
        }
        self.command = [sys.executable, "-m", "labelwright"]
        if self.database:
            self.run("migrate")

    def run(self, *arguments, check=True, **options):
        """Run a command to its end; the result has `stdout`, `stderr` and `returncode`."""
        result = subprocess.run(
            [*self.command, *map(str, arguments)],
            env=self.environment,
            capture_output=True,
            text=True,
            **options,
        )
        if check and result.returncode:
            raise RuntimeError(f"labelwright {arguments[0]} failed:\n{result.stderr}")
        return result

    def python(self, code):
        """Run code with Django set up on this site, and return what it prints."""
        return self.run("shell", "--no-imports", "--command", code).stdout

    def start(self, *arguments):
        with (self.home / "output.log").open("a") as log:
            process = subprocess.Popen(
                [*self.command, *map(str, arguments)], env=self.environment, stdout=log, stderr=log
            )
        self.processes.append(process)
        return process

    def serve(self, *arguments):
        """Start web and workers, and return the link that is printed."""
        already = len(self.log)
        process = self.start("serve", "--port", self.port, *arguments)
        wait_for(lambda: "Ctrl-C" in self.log[already:] or process.poll() is not None, "the server to start")
        assert process.poll() is None, self.log
        wait_for(lambda: answers(f"{self.url}/healthz"), "the server to answer")
        return next(line for line in self.log[already:].splitlines() if line.startswith("http"))

    @property
    def log(self):
        path = self.home / "output.log"
        return path.read_text() if path.exists() else ""

    def client(self, project, user, role="annotator"):
        """An HTTP client for the project's API, as a new member."""
        key = self.run("member", project, user, "--role", role, "--key").stdout.strip()
        return httpx.Client(
            base_url=f"{self.url}/api/v1/projects/{project}/",
            headers={"Authorization": f"Bearer {key}"},
            timeout=120,
            trust_env=False,
            verify=False,
        )

    def stop(self):
        for process in self.processes:
            process.send_signal(signal.SIGTERM)
        while self.processes:
            self.processes.pop().wait(60)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()
        if self.database:
            self.database.drop()
