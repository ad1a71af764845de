"""The quality pages of a project with a million votes, beside the sign-in page, on a running site.

python -m benchmarks.consensus_pages [--items 200000] [--postgres URL --redis URL]
"""

import argparse
import re
import statistics
import tempfile
import time
from pathlib import Path

import httpx
import pandas as pd

from benchmarks.consensus_sets import simulate
from benchmarks.data_site import Ours
from benchmarks.texts import LABELS
from tests.site import Site, answers, wait_for

PAGES = ["agreement/", "agreement/labels/", "agreement/pairs/", "annotators/", "review/"]
REFRESH = """
import resource, time
from annotation.domain import agreement, finals, projects
project = projects.find("crowd")
for name, work in (("final labels", finals.refresh), ("agreement and scorecards", agreement.refresh)):
    started = time.perf_counter()
    work(project)
    print(f"{name}: {time.perf_counter() - started:.1f} s")
print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
"""


def write_votes(path: Path, items: int) -> None:
    votes = simulate(items, 1000, len(LABELS), 5).votes
    rows = pd.DataFrame({"id": votes.item, "annotator": votes.annotator, "label": votes.answer})
    rows.assign(
        text="Text " + rows["id"].astype(str), label=rows["label"].map(dict(enumerate(LABELS)))
    ).to_csv(path, index=False)


def compare(site: Site, ours: Ours) -> None:
    """In turns, so that a busy moment slows every page alike."""
    visitor = httpx.Client(base_url=site.url, trust_env=False)
    sign_in = site.python("from django.urls import reverse; print(reverse('account_login'))").strip()
    calls = {"sign-in": (visitor, sign_in)} | {path: (ours.browser, path) for path in PAGES}
    times: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(40):
        for name, (client, path) in calls.items():
            started = time.perf_counter()
            client.get(path)
            times[name].append(1000 * (time.perf_counter() - started))
    base = statistics.median(times["sign-in"])
    for name, taken in times.items():
        median = statistics.median(taken)
        print(
            f"  {name:18} median {median:5.1f} ms, {median / base:4.1f} times sign-in; first {taken[0]:.0f} ms"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=200_000)
    parser.add_argument("--postgres")
    parser.add_argument("--redis")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        Site(folder, postgres=options.postgres, redis=options.redis) as site,
    ):
        site.run("migrate")
        ours = Ours(site, "crowd")
        write_votes(path := Path(folder, "votes.csv"), options.items)
        site.run("import", "crowd", path)
        print(site.python(REFRESH), flush=True)
        # With no worker, the results stay as stale as the ruling below leaves them.
        site.start("web", "--port", site.port)
        wait_for(lambda: answers(f"{site.url}/healthz"), "the server")
        print("Up to date:")
        compare(site, ours)
        item = re.findall(r'name="item" value="(\d+)"', ours.browser.get("review/").text)[0]
        started = time.perf_counter()
        ours.lead.post("rulings/", json={"item": int(item), "labels": [LABELS[0]]})
        print(f"After a ruling, which took {1000 * (time.perf_counter() - started):.0f} ms:")
        compare(site, ours)


if __name__ == "__main__":
    main()
