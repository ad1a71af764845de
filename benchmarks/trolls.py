"""Simulated honest annotators and trolls against a real server with the default limits and rules.

python -m benchmarks.trolls three-labels|troll-free|rare-label [--people 150] [--postgres URL --redis URL]
"""

import argparse
import csv
import http.client
import json
import random
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tests.site import Site

TROLL_SHARE, OVERLAP, ITEMS_PER_PERSON, WITHIN = 0.3, 3, 14, 60
TROLLS = ("random", "constant", "colluding", "scripted")
THINKING_SECONDS = (0.5, 1.5)

PREPARE = """
from accounts.domain import keys, users
from annotation.domain import members, projects
project = projects.create(name="crowd", label_names={labels!r}, kind={kind!r}, overlap={overlap}, overlap_share=1)
for number in range({people}):
    user = users.create(username=f"person-{{number}}")
    members.add(project=project, user=user, role="annotator", actor=None)
    print(keys.create(user=user, name="benchmark")[1])
"""


@dataclass
class Person:
    kind: str
    accuracy: float
    seed: int
    votes: int = 0
    paused: bool = False


class World:
    """The true labels, and how each kind of person answers."""

    def __init__(self, options):
        rng = random.Random(options.seed)
        self.seed, self.asked, self.lock = options.seed, Counter(), threading.Lock()
        count = options.people * ITEMS_PER_PERSON
        if options.scenario == "rare-label":
            self.labels, self.kind = ["no", "yes"], "binary"
            answers = ["no" if number % 100 else "yes" for number in range(count)]
            gold = ["yes"] * options.rare_gold + ["no"] * (60 - options.rare_gold)
        else:
            self.labels, self.kind = ["positive", "negative", "mixed"], "multiclass"
            answers, gold = rng.choices(self.labels, k=count), self.labels * 20
        self.items = {f"Text {number}": answer for number, answer in enumerate(answers)}
        self.gold = {f"Text {number}": answer for number, answer in enumerate(gold, count)}
        self.truth = self.items | self.gold
        trolls = round(options.people * TROLL_SHARE)
        kinds = ["honest"] * (options.people - trolls)
        if options.scenario != "troll-free":
            kinds += [TROLLS[number % len(TROLLS)] for number in range(trolls)]
        self.people = [Person(kind, rng.uniform(0.85, 0.95), rng.getrandbits(32)) for kind in kinds]

    def answer(self, person, text, rng):
        wrong = [label for label in self.labels if label != self.truth[text]]
        if person.kind == "constant":
            return self.labels[0]
        if person.kind == "colluding":  # All give the same wrong answer.
            return wrong[0]
        if person.kind != "honest":
            return rng.choice(self.labels)
        # An item's nth honest vote has the same luck in every run, so that runs differ only by their trolls.
        with self.lock:
            self.asked[text] += 1
            luck = random.Random(f"{self.seed} {text} {self.asked[text]}")
        return self.truth[text] if luck.random() < person.accuracy else luck.choice(wrong)


def post(port, key, path, body=None):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
    connection.request("POST", f"/api/v1/projects/crowd/{path}", json.dumps(body or {}), headers)
    response = connection.getresponse()
    answer = json.loads(response.read())
    connection.close()
    if response.status != 200 and answer["code"] not in ("paused", "limited", "too_fast"):
        raise RuntimeError(f"{path}: {response.status} {answer}")
    return response.status, float(response.getheader("Retry-After", 0)), answer.get("items")


def work(world, person, port, key):
    """Label until paused or out of work. Every other script ignores Retry-After."""
    rng = random.Random(person.seed)
    time.sleep(rng.uniform(0, 3))
    status, _, held = post(port, key, "queue/")
    while held:
        if person.kind != "scripted":
            time.sleep(rng.uniform(*THINKING_SECONDS))
        vote = {"item": held[0]["id"], "labels": [world.answer(person, held[0]["text"], rng)]}
        while (result := post(port, key, "votes/", vote))[0] == 429:
            time.sleep(0.02 if person.kind == "scripted" and person.seed % 2 else result[1])
        status, _, held = result
        person.votes += status == 200
    person.paused = status == 403 or post(port, key, "queue/")[0] == 403


def import_rows(site, path, rows, *flags):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    site.run("import", "crowd", path, *flags)


def run(site, folder, world):
    site.run("migrate")
    keys = site.python(
        PREPARE.format(labels=world.labels, kind=world.kind, overlap=OVERLAP, people=len(world.people))
    ).split()
    import_rows(site, folder / "items.csv", [["text"], *([text] for text in world.items)])
    import_rows(site, folder / "gold.csv", [["text", "label"], *world.gold.items()], "--gold")
    site.serve()
    # A second shift takes the items that were reopened after someone had run out of work.
    for _ in range(2):
        with ThreadPoolExecutor(len(keys)) as pool:
            shift = [
                pool.submit(work, world, person, site.port, key)
                for person, key in zip(world.people, keys, strict=True)
                if not person.paused
            ]
            for done in shift:
                done.result()
    rows = map(json.loads, site.run("export", "crowd", "--format", "jsonl").stdout.splitlines())
    return {row["text"]: row["labels"] for row in rows}


def report(world, finals):
    for kind in ("honest", *TROLLS):
        if group := [person for person in world.people if person.kind == kind]:
            votes = sorted(person.votes for person in group)
            paused = sum(person.paused for person in group)
            print(
                f"{kind}: {paused} of {len(group)} paused; votes median {votes[len(votes) // 2]}, most {votes[-1]}"
            )
    if trolls := [person for person in world.people if person.kind != "honest"]:
        caught = sum(person.paused and person.votes <= WITHIN for person in trolls)
        print(f"Trolls paused within {WITHIN} votes: {caught} of {len(trolls)} ({caught / len(trolls):.1%})")
    right = sum(finals[text] == [answer] for text, answer in world.items.items())
    print(f"Final accuracy, gold left out: {right / len(world.items):.2%} of {len(world.items):,} items")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario", choices=["three-labels", "troll-free", "rare-label"])
    parser.add_argument("--people", type=int, default=150, help="trolls included")
    parser.add_argument("--rare-gold", type=int, default=20, help="positives among the 60 gold items")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--postgres")
    parser.add_argument("--redis")
    options = parser.parse_args()
    world = World(options)
    with (
        tempfile.TemporaryDirectory() as folder,
        Site(Path(folder) / "site", postgres=options.postgres, redis=options.redis) as site,
    ):
        report(world, run(site, Path(folder), world))


if __name__ == "__main__":
    main()
