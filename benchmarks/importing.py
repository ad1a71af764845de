"""How fast files come in: beside doccano, at a million rows, and into a full project.

python -m benchmarks.importing [--doccano PYTHON] [--postgres URL --redis URL] [--scale]
"""

import argparse
import os
import statistics
import tempfile
import threading
import time
from pathlib import Path

from benchmarks.doccano import Doccano
from benchmarks.texts import LABELS, write_csv
from tests.site import Site

NEW_PROJECT = "from annotation.domain import projects; projects.create(name={!r}, label_names={!r}, **{!r})"
NO_LIMITS = {"votes_per_minute": None, "min_seconds": None}


def timed(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def new_project(site, name):
    site.python(NEW_PROJECT.format(name, LABELS, NO_LIMITS))
    return site.client(name, "lead", "lead")


def upload(client, path):
    """From the first byte of the upload until the import is published."""
    with path.open("rb") as file:
        origin = client.post("imports/", files={"file": file}).json()
    while origin["state"] == "running":
        time.sleep(0.05)
        origin = client.get(f"imports/{origin['id']}/").json()
    assert origin["state"] == "done", origin
    assert origin["report"]["added"] == origin["report"]["rows"]


def beside_doccano(site, folder, options):
    path = write_csv(folder / "items.csv", options.rows)
    warm_up = write_csv(folder / "warm-up.csv", 100, seed=1)
    upload(new_project(site, "warm-up"), warm_up)
    clients = [new_project(site, f"round-{number}") for number in range(options.rounds)]
    ours = statistics.median(timed(upload, client, path) for client in clients)
    print(f"{options.rows:,} rows over HTTP: {ours:.2f} s")
    if options.doccano:
        with Doccano(options.doccano, folder / "doccano", postgres=options.postgres) as peer:
            peer.import_csv(peer.create_project(LABELS)[0], warm_up)
            projects = [peer.create_project(LABELS)[0] for _ in range(options.rounds)]
            theirs = statistics.median(timed(peer.import_csv, project, path) for project in projects)
        print(f"doccano: {theirs:.2f} s, {theirs / ours:.1f} times as long")


def by_command(site, project, path):
    """Seconds and peak megabytes of `labelwright import`."""
    started = time.perf_counter()
    process = site.start("import", project, path)
    site.processes.remove(process)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, site.log
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def label_until(done, client, waits):
    """One annotator at two votes a second."""
    held = client.post("queue/").json()["items"]
    while not done.wait(0.5):
        started = time.perf_counter()
        answer = client.post("votes/", json={"item": held[0]["id"], "labels": LABELS[:1]})
        held = answer.raise_for_status().json()["items"]
        waits.append(time.perf_counter() - started)


def at_scale(site, folder, options):
    small = [write_csv(folder / f"small-{seed}.csv", 1000, seed=seed) for seed in range(10, 21)]
    clients = {name: new_project(site, name) for name in ("empty", "tenth", "full")}
    upload(clients["full"], small.pop())
    empty = statistics.median(timed(upload, clients["empty"], path) for path in small[:5])
    tenth, memory = by_command(site, "tenth", write_csv(folder / "tenth.csv", options.rows))
    print(f"{options.rows:,} rows by command: {tenth:.1f} s, {memory:.0f} MB")

    path = write_csv(folder / "full.csv", 10 * options.rows, seed=1)
    done, waits = threading.Event(), []
    annotator = threading.Thread(target=label_until, args=[done, site.client("full", "ann"), waits])
    annotator.start()
    try:
        seconds, memory = by_command(site, "full", path)
        assert annotator.is_alive()
    finally:
        done.set()
        annotator.join()
    print(f"{10 * options.rows:,} rows: {seconds:.1f} s ({seconds / tenth:.1f} times), {memory:.0f} MB")
    print(
        f"{len(waits)} votes meanwhile: median {statistics.median(waits):.2f} s, longest {max(waits):.2f} s"
    )
    full = statistics.median(timed(upload, clients["full"], path) for path in small[5:])
    print(f"1,000 more rows: {empty:.2f} s in a nearly empty project, {full:.2f} s in the full one")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--scale", action="store_true", help="go on to ten times the rows, in place of doccano"
    )
    parser.add_argument("--doccano", metavar="PYTHON")
    parser.add_argument("--postgres", metavar="URL")
    parser.add_argument("--redis", metavar="URL")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        Site(Path(folder, "home"), postgres=options.postgres, redis=options.redis) as site,
    ):
        site.serve()
        (at_scale if options.scale else beside_doccano)(site, Path(folder), options)


if __name__ == "__main__":
    main()
