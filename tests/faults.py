"""Label, import and train while the site's processes are killed, then check that nothing was lost.

python -m tests.faults embedded|team [--kills 50] [--seed 0]
"""

import argparse
import json
import random
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import count, cycle, islice
from pathlib import Path

import httpx
import psutil

from tests.servers import Postgres, Redis
from tests.site import Site, answers, wait_for

LABELS = ["red", "green", "blue"]
ANNOTATORS, IMPORT_ROWS = 3, 400
PATIENCE = 400

STATE = """
import json
from django.db.models import Count, Q
from annotation.domain import labels, public_ids
from annotation.models import Import, Item, Project, Vote
from labelwright.models import Job
project = Project.objects.get()
items = Item.objects.visible(project).annotate(live=Count("votes", filter=Q(votes__ended=None)))
print(json.dumps({
    "votes": [[vote.key, public_ids.conceal(project, vote.item_id), *labels.of(project).names(vote.answer), vote.ended]
              for vote in Vote.objects.all()],
    "wrong_counters": sum((i.vote_count, i.slots) != (i.live, max(i.wanted - i.live, 0)) for i in items),
    "files": [item.text.split()[0] for item in items],
    "jobs": list(Job.objects.values("title", "state", "error")),
}))
"""
UNFINISHED = "from labelwright.models import Job; print(Job.objects.filter(state__in=Job.UNFINISHED).count())"


class Load:
    def __init__(self, seed):
        self.seed = seed
        self.over = threading.Event()
        self.acknowledged = []

    def insist(self, client, path, **request):
        """Send until the site answers, as the outbox does."""

        def attempt():
            with suppress(httpx.TransportError):
                response = client.post(path, **request)
                return [response] if response.status_code < 500 else None

        return wait_for(attempt, f"an answer to {path}", PATIENCE)[0]

    def label(self, client, name):
        generator, held = random.Random(f"{self.seed} {name}"), []
        for number in count():
            if self.over.wait(0.05):
                return
            held = held or self.insist(client, "queue/").raise_for_status().json()["items"]
            if held:
                vote = {
                    "key": f"{name}-{number}",
                    "item": held[0]["id"],
                    "labels": [generator.choice(LABELS)],
                }
                held = self.insist(client, "votes/", json=vote).raise_for_status().json()["items"]
                self.acknowledged.append([vote["key"], vote["item"], *vote["labels"], None])

    def import_files(self, client):
        for number in count(1):
            self.insist(client, "imports/", files={"file": ("rows.csv", rows(number))}).raise_for_status()
            if self.over.wait(3):
                return

    def train(self, client):
        while not self.over.is_set():
            self.insist(client, "runs/", json={"model": "keywords"})
            self.over.wait(8)


def rows(number):
    """Every fourth has a label. The first word names the file."""
    labelled = ((row, label if row % 4 == 0 else "") for row, label in zip(range(IMPORT_ROWS), cycle(LABELS)))
    return "text,label\n" + "".join(
        f"file{number} row {row * 7919 + number} {label},{label}\n" for row, label in labelled
    )


def kill(site, victim, generator):
    if victim in ("postgres", "redis"):
        server = getattr(site, victim)
        server.kill()
        time.sleep(generator.uniform(0, 1))
        server.start()
        return

    def candidates():
        found = []
        for process in psutil.Process(site.processes[0].pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                found += [process] * (victim in process.cmdline())
        return found

    with suppress(psutil.NoSuchProcess):
        generator.choice(wait_for(candidates, f"a {victim} process")).kill()


def run(site, *, kills, seed=0):
    """Raises AssertionError if anything was lost, and otherwise returns what happened."""
    generator, load = random.Random(seed), Load(seed)
    (first := site.home / "first.csv").write_text(rows(0))
    site.run("import", "faults", first)
    admin = site.client("faults", "admin", "admin")
    annotators = {f"ann{n}": site.client("faults", f"ann{n}") for n in range(ANNOTATORS)}
    site.serve()
    admin.patch("", json={"overlap": 2, "votes_per_minute": None, "min_seconds": None}).raise_for_status()
    kinds = ["web", "quick", "long", *(["redis", "postgres"] if site.database else [])]
    victims = generator.sample(list(islice(cycle(kinds), kills)), kills)

    with ThreadPoolExecutor(ANNOTATORS + 2) as pool:
        work = [pool.submit(load.label, client, name) for name, client in annotators.items()]
        work += [pool.submit(load.import_files, admin), pool.submit(load.train, admin)]
        try:
            for victim in victims:
                wait_for(lambda: answers(f"{site.url}/healthz"), "the site to come back")
                time.sleep(generator.uniform(1, 3))
                kill(site, victim, generator)
            before = len(load.acknowledged)
            wait_for(
                lambda: len(load.acknowledged) > before + 10 or any(w.done() for w in work),
                "more votes",
                PATIENCE,
            )
        finally:
            load.over.set()
        for finished in work:
            finished.result()

    wait_for(lambda: time.sleep(3) or site.python(UNFINISHED).strip() == "0", "every job to end", PATIENCE)
    state = json.loads(site.python(STATE))
    assert sorted(state["votes"]) == sorted(load.acknowledged)
    assert state["wrong_counters"] == 0
    assert set(Counter(state["files"]).values()) == {IMPORT_ROWS}, "an import is partly visible, or doubled"
    assert all(job["error"] for job in state["jobs"] if job["state"] == "failed")
    return {
        "kills": dict(Counter(victims)),
        "votes": len(load.acknowledged),
        "files": len(set(state["files"])),
        "jobs": dict(Counter(f"{job['title']}: {job['error'] or job['state']}" for job in state["jobs"])),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["embedded", "team"])
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if options.mode == "team":
            postgres, redis = stack.enter_context(Postgres()), stack.enter_context(Redis())
            site = stack.enter_context(Site(home, postgres=postgres.url, redis=redis.url))
            site.postgres, site.redis = postgres, redis
        else:
            site = stack.enter_context(Site(home))
        print(json.dumps(run(site, kills=options.kills, seed=options.seed), indent=2))


if __name__ == "__main__":
    main()
