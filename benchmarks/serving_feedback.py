"""Whether 10,000 hostile feedback calls change a final label or a model, on a site of the benchmark's own.

python -m benchmarks.serving_feedback DATA/text/yelp [--no-limits]

Retraining after every new label and automatic deployment are on, so one label that got through would show.
"""

import argparse
import hashlib
import json
import random
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.training_sets import column, read_rows
from benchmarks.voting import Client
from tests.site import Site

CLIENTS = 4
SWEEP_SECONDS = 12


def hostile_bodies(rows, count):
    """Wrong labels for the project's own texts, a planted trigger word, repeats, and bodies that make no sense."""
    rng, names = random.Random(0), sorted(set(column(rows, "label")))
    for number in range(count):
        row = rng.choice(rows)
        wrong = {"text": row["text"], "labels": [rng.choice([n for n in names if n != row["label"]])]}
        nonsense = [
            {"labels": ["invented"]},
            {"labels": names},
            {"text": "\0"},
            {"run": 10**30},
            {"user": None},
        ]
        yield [
            wrong | {"user": f"invented-{number}", "id": str(rng.randrange(len(rows)))},
            wrong | {"user": "persistent"},
            {"text": f"xyzzy {number}", "labels": names[:1], "user": f"ring-{number % 50}", "run": 1},
            {"text": rows[0]["text"], "labels": [rng.choice(names)], "user": f"mob-{number}"},
            wrong | {"user": "careless"} | rng.choice(nonsense),
        ][number % 5]


def state(site, admin, texts):
    models = {
        str(path): hashlib.sha256(path.read_bytes()).hexdigest() for path in site.home.rglob("model.npz")
    }
    return {
        "items and final labels": site.run("export", "bench", "--format", "jsonl").stdout,
        "models": models,
        "deployment": admin.get("deployment/").raise_for_status().json(),
        "predictions": admin.post("predict/", json={"texts": texts}).raise_for_status().json(),
    }


def send(client, bodies):
    statuses = Counter()
    for body in bodies:
        client.connection.request(
            "POST", f"{client.base}feedback/", json.dumps(body).encode(), client.headers
        )
        response = client.connection.getresponse()
        response.read()
        statuses[response.status] += 1
    return statuses


def measure(site, options):
    rows = read_rows(options.data / "train.csv")
    site.run("import", "bench", options.data / "train.csv")
    site.run("train", "bench", "--model", "keywords", "--deploy")
    site.serve()
    admin = site.client("bench", "admin", "admin")
    admin.patch("assist/", json={"retrain_every": 1, "auto_deploy": True}).raise_for_status()
    if options.no_limits:
        admin.patch(
            "", json={"feedback_per_user_hour": None, "feedback_per_key_hour": None}
        ).raise_for_status()
    key = admin.post("deployment/keys/", json={"name": "leaked"}).json()["key"]
    clients = [Client(site.port, "/api/v1/projects/bench/", f"Bearer {key}") for _ in range(CLIENTS)]
    probes, bodies = ["xyzzy", *column(rows[:200], "text")], list(hostile_bodies(rows, options.calls))
    before = state(site, admin, probes)
    with ThreadPoolExecutor(CLIENTS) as pool:
        statuses = sum(pool.map(send, clients, (bodies[n::CLIENTS] for n in range(CLIENTS))), Counter())
    time.sleep(SWEEP_SECONDS)
    changed = [name for name, value in state(site, admin, probes).items() if value != before[name]]
    started = time.perf_counter()
    waiting = admin.get("feedback/inbox/").json()["count"]
    print(f"{options.calls:,} calls, answered {dict(sorted(statuses.items()))}")
    print(f"{waiting:,} texts wait in the inbox, which opens in {time.perf_counter() - started:.2f} s")
    print(f"Changed: {', '.join(changed) or 'no item, final label, model or prediction'}")
    return bool(changed) or max(statuses) >= 500


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with train.csv")
    parser.add_argument("--calls", type=int, default=10_000)
    parser.add_argument("--no-limits", action="store_true", help="let every call through to the inbox")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site:
        sys.exit(measure(site, options))


if __name__ == "__main__":
    main()
