"""doccano 1.8.4 on loopback, as the peer to measure against.

It lives in a virtualenv of its own, whose interpreter the benchmarks take as --doccano:

    pip install doccano==1.8.4 'marshmallow<4' 'numpy<2' 'setuptools<81' psycopg2-binary
"""

import os
import signal
import subprocess
from contextlib import ExitStack
from pathlib import Path

import httpx

from tests.site import ScratchDatabase, answers, free_port, wait_for

PASSWORD = "benchmark"


class Doccano:
    """`with Doccano(python, folder) as peer:` gives gunicorn with two workers, and its task queue."""

    def __init__(self, python, home, *, postgres=None):
        self.bin = Path(python).absolute().parent
        self.backend = next(self.bin.parent.glob("lib/python*/site-packages/backend"))
        self.home = Path(home)
        self.home.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.database = ScratchDatabase(postgres) if postgres else None
        self.processes = []
        self.environment = {
            **{name: value for name, value in os.environ.items() if name != "PYTHONPATH"},
            "DOCCANO_HOME": str(self.home),
            "MEDIA_ROOT": str(self.home / "media"),
            "STANDALONE": "True",
            "DEBUG": "False",
            "DJANGO_SETTINGS_MODULE": "config.settings.production",
            "DATABASE_URL": f"{self.database.url}?sslmode=disable"
            if postgres
            else f"sqlite:///{self.home}/db.sqlite3",
        }

    def __enter__(self):
        with ExitStack() as on_failure:
            on_failure.push(self)
            self._launch()
            on_failure.pop_all()
        return self

    def _launch(self):
        self._start("doccano", "init").wait()
        self._start("doccano", "createuser", "--username", "admin", "--password", PASSWORD).wait()
        self._start("doccano", "task")
        # Started together, the two race to create the queue's tables.
        wait_for(lambda: " ready." in (self.home / "output.log").read_text(), "doccano's task queue")
        self._start(
            "gunicorn", "config.wsgi", "--workers=2", "--timeout=600", f"--bind=127.0.0.1:{self.port}"
        )
        wait_for(lambda: answers(f"{self.url}/v1/health/"), "doccano's web server")
        self.admin = self.client("admin")

    def __exit__(self, *error):
        for process in self.processes:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        if self.database:
            self.database.drop()

    def _start(self, program, *arguments):
        with (self.home / "output.log").open("a") as log:
            process = subprocess.Popen(
                [self.bin / program, *arguments],
                env=self.environment,
                cwd=self.backend,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.processes.append(process)
        return process

    def python(self, code):
        """Run code with doccano's Django set up, and return what it prints."""
        command = [self.bin / "python", "-c", f"import django; django.setup()\n{code}"]
        return subprocess.check_output(command, env=self.environment, cwd=self.backend, text=True)

    def client(self, username):
        credentials = {"username": username, "password": PASSWORD}
        token = httpx.post(
            f"{self.url}/v1/auth/login/", json=credentials, trust_env=False, timeout=60
        ).json()["key"]
        return httpx.Client(
            base_url=f"{self.url}/v1/",
            headers={"Authorization": f"Token {token}"},
            timeout=600,
            trust_env=False,
            event_hooks={"response": [httpx.Response.raise_for_status]},
        )

    def create_project(self, labels, *, collaborative=False):
        """The project's id, and its labels' ids."""
        settings = {
            "name": "Benchmark",
            "description": "Benchmark",
            "project_type": "DocumentClassification",
            "resourcetype": "TextClassificationProject",
            "single_class_classification": True,
            "collaborative_annotation": collaborative,
        }
        project = self.admin.post("projects", json=settings).json()["id"]
        made = [self.admin.post(f"projects/{project}/category-types", json={"text": name}) for name in labels]
        return project, [response.json()["id"] for response in made]

    def add_annotators(self, project, count):
        """Their clients."""
        names = [f"annotator{project}-{number}" for number in range(count)]
        self.python(
            "from django.contrib.auth.models import User\n"
            "from projects.models import Member\n"
            "from roles.models import Role\n"
            f"for name in {names!r}:\n"
            f"    user = User.objects.create_user(name, password={PASSWORD!r})\n"
            f"    Member.objects.create(project_id={project}, user=user, role=Role.objects.get(name='annotator'))"
        )
        return [self.client(name) for name in names]

    def import_csv(self, project, path):
        """Upload a file with a `text` and perhaps a `label` column, and wait until it is in."""
        with Path(path).open("rb") as file:
            upload = self.admin.post("fp/process/", files={"filepond": file}).text
        request = {
            "uploadIds": [upload],
            "format": "CSV",
            "task": "DocumentClassification",
            "column_data": "text",
            "column_label": "label",
            "delimiter": ",",
            "encoding": "utf_8",
        }
        self._finish(self.admin.post(f"projects/{project}/upload", json=request).json()["task_id"])

    def export(self, project, file_format="CSV"):
        """The zip file's bytes."""
        task = self.admin.post(f"projects/{project}/download", json={"format": file_format}).json()["task_id"]
        self._finish(task)
        return self.admin.get(f"projects/{project}/download", params={"taskId": task}).content

    def _finish(self, task):
        def status():
            answer = self.admin.get(f"tasks/status/{task}").json()
            return answer if answer["ready"] else None

        if error := wait_for(status, "doccano's task", seconds=1800)["error"]:
            raise RuntimeError(error)
