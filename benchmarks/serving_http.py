"""Predictions per second over HTTP, beside a scikit-learn pipeline behind a bare Django view.

python -m benchmarks.serving_http DATA/text/banking77 [--default-model] [--postgres URL --redis URL]
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

import psutil

from benchmarks.training_sets import column, read_rows
from benchmarks.voting import Client
from labelwright.processes.web import THREADS
from tests.site import Site, answers, free_port, wait_for

CLIENTS, ROUNDS = 8, 3


def cpu_seconds(process):
    family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
    return sum(sum(each.cpu_times()[:2]) for each in family)


def rates(server, clients, texts, size, seconds):
    """Texts answered per second, and per second of the server's CPU time."""
    bodies = [
        json.dumps({"texts": texts[at : at + size]}).encode() for at in range(0, len(texts) - size, size)
    ]

    def work(number):
        client, done = clients[number], 0
        client.connection.close()
        for body in cycle(bodies[number::CLIENTS] or bodies):
            if time.monotonic() > start + seconds:
                break
            client.connection.request("POST", f"{client.base}predict/", body, client.headers)
            response = client.connection.getresponse()
            if response.read().count(b'"labels"') != size:
                raise RuntimeError(f"A call was answered with {response.status}")
            done += size
        return done

    start, cpu = time.monotonic(), cpu_seconds(server)
    with ThreadPoolExecutor(CLIENTS) as pool:
        done = sum(pool.map(work, range(CLIENTS)))
    return done / (time.monotonic() - start), done / (cpu_seconds(server) - cpu)


def compare(title, servers, texts, seconds):
    """The two take turns, so that both meet the same noise. The first round warms them up."""
    for size in (1, 100):
        rounds = [[rates(*server, texts, size, seconds) for server in servers] for _ in range(1 + ROUNDS)][1:]
        ours, theirs = (
            [statistics.median(each) for each in zip(*side, strict=True)]
            for side in zip(*rounds, strict=True)
        )
        print(
            f"{title}, {size} a call: {ours[0]:,.0f} texts/s against {theirs[0]:,.0f}, {ours[0] / theirs[0]:.2f} "
            f"times; per CPU second {ours[1]:,.0f} against {theirs[1]:,.0f}, {ours[1] / theirs[1]:.2f} times",
            flush=True,
        )


def measure(site, bare, port, options):
    site.run("import", "bench", options.data / "train.csv")
    site.run("train", "bench", "--model", "default" if options.default_model else "keywords", "--deploy")
    web = site.start("web", "--port", site.port, "--processes", options.processes)
    wait_for(lambda: answers(f"{site.url}/healthz"), "our server")
    wait_for(lambda: bare.poll() is not None or answers(f"http://127.0.0.1:{port}/healthz"), "the bare view")
    admin = site.client("bench", "admin", "admin")
    # The limit is counted on every call, but is too high to be reached.
    admin.patch("", json={"predictions_per_minute": 10**9}).raise_for_status()
    key = admin.post("deployment/keys/", json={"name": "benchmark"}).json()["key"]
    servers = [
        (web, [Client(site.port, "/api/v1/projects/bench/", f"Bearer {key}") for _ in range(CLIENTS)]),
        (bare, [Client(port, "/", "none") for _ in range(CLIENTS)]),
    ]
    title = f"{options.data.name}, {'default' if options.default_model else 'keywords'} model"
    compare(title, servers, column(read_rows(options.data / "test.csv"), "text"), options.seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with train.csv and test.csv")
    parser.add_argument("--default-model", action="store_true", help="keywords and embeddings")
    parser.add_argument("--postgres")
    parser.add_argument("--redis")
    parser.add_argument("--processes", type=int, default=1, help="web processes, on each side")
    parser.add_argument("--seconds", type=float, default=2.5)
    options, port = parser.parse_args(), free_port()
    arguments = map(str, [options.data / "train.csv", port, options.processes, THREADS])
    with (
        tempfile.TemporaryDirectory() as folder,
        Site(Path(folder), postgres=options.postgres, redis=options.redis) as site,
        subprocess.Popen([sys.executable, "-m", "benchmarks.serving_bare_view", *arguments]) as bare,
    ):
        try:
            measure(site, bare, port, options)
        finally:
            bare.terminate()


if __name__ == "__main__":
    main()
