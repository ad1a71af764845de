"""Our side of the data benchmark: one project on a running site, used over HTTP as a lead and an annotator."""

import random
import statistics
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx
import psutil

from benchmarks.texts import LABELS
from tests.site import wait_for

PREPARE = """
from django.test import Client
from accounts.domain import keys, users
from annotation.domain import members, projects
project = projects.create(name={slug!r}, label_names={labels!r}, votes_per_minute=None, min_seconds=None)
for role in ("annotator", "lead"):
    user = users.create(username=f"{{project.slug}}-{{role}}")
    members.add(project=project, user=user, role=role, actor=None)
    print(keys.create(user=user, name="benchmark")[1])
browser = Client()
browser.force_login(user)
print(browser.cookies.output(attrs=[], header="").strip())
"""
SETTLE = """
import time
from annotation.domain import agreement, projects
from labelwright.models import Job
agreement.refresh(projects.find({slug!r}))
while Job.objects.filter(state__in=Job.UNFINISHED).exists():
    time.sleep(0.1)
"""


class Ours:
    def __init__(self, site, slug):
        self.site, self.slug = site, slug
        annotator, lead, cookie = site.python(PREPARE.format(slug=slug, labels=LABELS)).split()
        self.annotator = self._client(f"api/v1/projects/{slug}/", Authorization=f"Bearer {annotator}")
        self.lead = self._client(f"api/v1/projects/{slug}/", Authorization=f"Bearer {lead}")
        self.browser = self._client(f"p/{slug}/", Cookie=cookie)

    def _client(self, path, **headers):
        hooks = {"response": [httpx.Response.raise_for_status]}
        return httpx.Client(
            base_url=f"{self.site.url}/{path}",
            headers=headers,
            timeout=600,
            trust_env=False,
            event_hooks=hooks,
        )

    def import_file(self, path):
        """Upload it, and wait until the worker has published it."""
        with path.open("rb") as file:
            job = self.lead.post("imports/", files={"file": file}).json()["job"]

        def outcome():
            found = self.lead.get(f"jobs/{job}/").json()
            return found if found["state"] not in ("queued", "running") else None

        if error := wait_for(outcome, "the import", seconds=1800)["error"]:
            raise RuntimeError(error)

    def settle(self):
        """Until the consensus is fresh and the workers are idle."""
        self.site.python(SETTLE.format(slug=self.slug))

    def export(self, format, stall=0, **query):
        """The number of lines. A client that stalls shows whether the server piles up what it cannot send."""
        with self.lead.stream("GET", "export/", params={"format": format, **query}) as response:
            time.sleep(stall)
            return sum(chunk.count(b"\n") for chunk in response.iter_raw())

    def items(self, **query):
        return self.lead.get("items/", params=query).json()

    def count(self, **query):
        return self.lead.get("items/count/", params=query).json()["count"]

    def items_and_count(self, **query):
        """As the page does it: only a list that goes on needs counting."""
        found = self.items(**query)
        return self.count(**query) if found["next"] else len(found["items"])

    def page(self, **query):
        return self.browser.get("items/", params=query).text


@contextmanager
def in_background(work):
    """`work(stop)` runs until the event is set."""
    stop = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(work, stop)
        try:
            yield
        finally:
            stop.set()
        running.result()


@contextmanager
def labelling(ours, title):
    """Someone votes four times a second meanwhile. A refused vote ends the benchmark."""
    times = []

    def vote(stop):
        held = ours.annotator.post("queue/").json()["items"]
        while not (times and stop.wait(0.25)):
            start = time.perf_counter()
            body = {"item": held[0]["id"], "labels": [random.choice(LABELS)]}
            held = ours.annotator.post("votes/", json=body).json()["items"]
            times.append(time.perf_counter() - start)

    with in_background(vote):
        yield
    median, worst = statistics.median(times) * 1000, max(times) * 1000
    print(f"  {title}: {len(times)} votes, median {median:.0f} ms, slowest {worst:.0f} ms", flush=True)


@contextmanager
def peak_memory(site):
    """The most resident bytes seen in any one process of each role."""
    peaks = Counter()

    def watch(stop):
        server = psutil.Process(site.processes[0].pid)
        while not stop.is_set():
            with suppress(psutil.Error):
                processes = [(process, _role(process)) for process in server.children(recursive=True)]
                for _ in range(20):
                    for process, role in processes:
                        peaks[role] = max(peaks[role], process.memory_info().rss)
                    time.sleep(0.05)
            stop.wait(0.05)

    with in_background(watch):
        yield peaks


def _role(process):
    return "web" if "web" in process.cmdline() + process.parent().cmdline() else "worker"
