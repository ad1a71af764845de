"""Votes per second beside doccano, and the cost of a vote as a project grows.

python -m benchmarks.voting rate --doccano PYTHON [--postgres URL --redis URL]
python -m benchmarks.voting growth [--postgres URL --redis URL]
"""

import argparse
import http.client
import json
import random
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.doccano import Doccano
from benchmarks.texts import LABELS, write_csv
from tests.site import Site

ANNOTATORS = 8
HIGH_LIMITS = {"votes_per_minute": 1_000_000, "skips_per_minute": 1_000_000, "min_seconds": 0.0001}

PREPARE = """
from accounts.domain import keys, users
from annotation.domain import members, projects
project = projects.create(name={slug!r}, label_names={labels!r}, overlap=3, overlap_share=1, **{limits!r})
for number in range({annotators}):
    user = users.create(username=f"{{project.slug}}-{{number}}")
    members.add(project=project, user=user, role="annotator", actor=None)
    print(keys.create(user=user, name="benchmark")[1])
"""
GET_AHEAD = """
from annotation.domain import labels, projects, slots
from annotation.models import Item, Vote
project = projects.find({slug!r})
member, answer = project.members.latest("pk"), str(labels.of(project).active[0].pk)
first = Item.objects.filter(project=project, slots__gt=0).order_by("rank").values_list("pk", flat=True)[:{count}]
Vote.objects.bulk_create(
    Vote(project=project, item_id=pk, member=member, answer=answer, round=1, convention_version=1) for pk in first
)
slots.recount(project, Item.objects.filter(pk__in=member.votes.values("item")))
"""


class Client:
    """The lightest HTTP client to hand, since it shares the cores with the server."""

    def __init__(self, port, base, authorization):
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
        self.base = base
        self.headers = {"Authorization": authorization, "Content-Type": "application/json"}

    def call(self, method, path, body=None):
        self.connection.request(method, self.base + path, body and json.dumps(body).encode(), self.headers)
        response = self.connection.getresponse()
        content = response.read()
        if response.status >= 300:
            raise RuntimeError(f"{method} {path}: {response.status} {content[:200]}")
        return json.loads(content)


def our_votes(client):
    client.connection.close()
    held = client.call("POST", "queue/")["items"]
    while held:
        held = client.call("POST", "votes/", {"item": held[0]["id"], "labels": [random.choice(LABELS)]})[
            "items"
        ]
        yield


def doccano_votes(client, label_ids):
    while True:
        example = client.call("GET", "examples?limit=1&confirmed=false")["results"][0]["id"]
        client.call("POST", f"examples/{example}/categories", {"label": random.choice(label_ids)})
        client.call("POST", f"examples/{example}/states")
        yield


def votes_per_second(annotators, seconds):
    def work(votes):
        count = 0
        while time.monotonic() < start + seconds:
            next(votes)
            count += 1
        return count

    start = time.monotonic()
    with ThreadPoolExecutor(len(annotators)) as pool:
        return sum(pool.map(work, annotators)) / (time.monotonic() - start)


def fill(site, slug, file):
    keys = site.python(PREPARE.format(slug=slug, labels=LABELS, limits=HIGH_LIMITS, annotators=ANNOTATORS))
    site.run("import", slug, file)
    return [Client(site.port, f"/api/v1/projects/{slug}/", f"Bearer {key}") for key in keys.split()]


def rate(site, folder, options):
    """The two take turns, so that both meet the same noise."""
    file = write_csv(folder / "items.csv", options.items)
    ours = fill(site, "rate", file)
    with Doccano(options.doccano, folder / "doccano", postgres=options.postgres) as peer:
        project, label_ids = peer.create_project(LABELS)
        peer.import_csv(project, file)
        theirs = [
            Client(peer.port, f"/v1/projects/{project}/", client.headers["Authorization"])
            for client in peer.add_annotators(project, ANNOTATORS)
        ]
        site.serve()
        rounds = [
            (
                votes_per_second([our_votes(client) for client in ours], options.seconds),
                votes_per_second([doccano_votes(client, label_ids) for client in theirs], options.seconds),
            )
            for _ in range(4)
        ][1:]  # The first round warms both up.
    for own, other in rounds:
        print(f"Labelwright {own:.0f} votes/s, doccano {other:.1f}: {own / other:.1f} times")


def growth(site, folder, options):
    """Mean time of a vote, refills included, with the cases taking turns."""
    small = fill(site, "small", write_csv(folder / "small.csv", 10_000))
    large = fill(site, "large", write_csv(folder / "large.csv", options.large, seed=1))
    site.python(GET_AHEAD.format(slug="large", count=options.large // 20))
    site.serve()
    cases = {
        "10,000 items": our_votes(small[0]),
        f"{options.large:,} items": our_votes(large[0]),
        f"the same, {options.large // 20:,} ahead": our_votes(large[-1]),
    }
    times = {name: [] for name in cases}
    for _ in range(2100):
        for name, votes in cases.items():
            start = time.perf_counter()
            next(votes)
            times[name].append(time.perf_counter() - start)
    base = statistics.mean(times["10,000 items"][100:])
    for name, taken in times.items():
        mean = statistics.mean(taken[100:])
        print(
            f"{name}: {mean * 1000:.2f} ms a vote, {mean / base:.2f} times; the first took {taken[0] * 1000:.0f} ms"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["rate", "growth"])
    parser.add_argument("--doccano", help="the interpreter of doccano's virtualenv")
    parser.add_argument("--postgres", help="a server's URL; without it both sides use SQLite")
    parser.add_argument("--redis")
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--large", type=int, default=1_000_000)
    parser.add_argument("--seconds", type=float, default=6)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        Site(Path(folder) / "site", postgres=options.postgres, redis=options.redis) as site,
    ):
        site.run("migrate")
        {"rate": rate, "growth": growth}[options.measure](site, Path(folder), options)


if __name__ == "__main__":
    main()
