"""Import, export, the item list and search: beside doccano, and on their own at a million items.

python -m benchmarks.data peer --doccano PYTHON [--postgres URL --redis URL]
python -m benchmarks.data export --doccano PYTHON [--postgres URL --redis URL]
python -m benchmarks.data scale [--postgres URL --redis URL]
"""

import argparse
import csv
import io
import re
import signal
import statistics
import tempfile
import time
import zipfile
from collections import Counter
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path

from benchmarks.data_site import Ours, labelling, peak_memory
from benchmarks.doccano import Doccano
from benchmarks.texts import LABELS, write_csv
from tests.site import Site

LABELLED = re.compile(rf'[,"]({"|".join(LABELS)})\b'.encode())
FILL_DOCCANO = """
import csv
from django.db import connection
from examples.models import Example
rows = csv.DictReader(open({path!r}))
Example.objects.bulk_create((Example(project_id={project}, text=row["text"]) for row in rows), 5000)
connection.cursor().execute(
    "INSERT INTO labels_category (uuid, prob, manual, created_at, updated_at, example_id, user_id, label_id)"
    " SELECT uuid, 0, TRUE, created_at, updated_at, id, (SELECT id FROM auth_user), {first_label} + id % 3"
    " FROM examples_example"
)
connection.cursor().execute("ANALYZE")
"""
ADD_ROWS = """
import time
from annotation.domain import imports, projects
for number, path in enumerate({paths!r}):
    for project in (projects.create(name=f"Empty {{number}}"), projects.find("large")):
        start = time.perf_counter()
        assert imports.import_file(project=project, path=path).report["items"] == 1000
        print(time.perf_counter() - start)
"""


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_time(work):
    return statistics.median(timed(work) for _ in range(3))


def compare(title, ours, theirs, *, rounds, pause=lambda: None):
    """Medians, with the two taking turns so that both meet the same noise. `pause` lets our follow-on jobs end."""
    times = []
    for _ in range(rounds):
        own = timed(ours)
        pause()
        times.append((own, timed(theirs)))
    own, other = (statistics.median(side) for side in zip(*times, strict=True))
    print(
        f"{title}: {own * 1000:,.0f} ms, doccano {other * 1000:,.0f} ms: {other / own:.1f} times", flush=True
    )


def searches(file):
    """Words by how many texts hold them. A search for none of them has to read every text."""
    with file.open() as lines:
        rows = islice(csv.DictReader(lines), 100_000)
        counts = Counter(word for row in rows for word in set(row["text"].split()) if len(word) > 5)
    ranked = [word for word, _ in counts.most_common()]
    chosen = {"a common word": ranked[20], "a rare word": ranked[-100], "an absent word": "labelwright"}
    return {f"Search, {kind} (in {counts[word]:,} of 100,000)": word for kind, word in chosen.items()}


def beside_doccano(folder, options):
    file = write_csv(folder / "items.csv", options.items)
    doccano = Doccano(options.doccano, folder / "doccano", postgres=options.postgres)
    with running(folder / "site", options) as site, doccano as peer:
        for title, path in (("Warming up", write_csv(folder / "warm.csv", 100)), ("Import", file)):
            ours, (theirs, _) = Ours(site, path.stem), peer.create_project(LABELS, collaborative=True)
            compare(
                title,
                partial(ours.import_file, path),
                partial(peer.import_csv, theirs, path),
                rounds=1,
                pause=ours.settle,
            )

        for title, word in {"First page": "", **searches(file)}.items():
            examples = partial(peer.admin.get, f"projects/{theirs}/examples", params={"limit": 10, "q": word})
            assert ours.count(q=word) == examples().json()["count"]
            compare(title, partial(ours.items, size=10, q=word), examples, rounds=15)
            compare("  with the count", partial(ours.items_and_count, size=10, q=word), examples, rounds=9)
            compare("  as our page of 50", partial(ours.page, q=word), examples, rounds=9)


def export_beside_doccano(folder, options):
    file = write_csv(folder / "items.csv", options.items, labelled=True)
    doccano = Doccano(options.doccano, folder / "doccano", postgres=options.postgres)
    with running(folder / "site", options) as site, doccano as peer:
        ours, (theirs, label_ids) = Ours(site, "items"), peer.create_project(LABELS, collaborative=True)
        ours.import_file(file)
        peer.python(FILL_DOCCANO.format(path=str(file), project=theirs, first_label=label_ids[0]))
        ours.settle()
        files = {}
        for format in ("csv", "jsonl"):
            compare(
                f"Export, {format}",
                lambda: files.update(ours=ours.lead.get("export/", params={"format": format}).content),  # noqa: B023
                lambda: files.update(theirs=peer.export(theirs, format.upper())),  # noqa: B023
                rounds=options.rounds,
            )
            with zipfile.ZipFile(io.BytesIO(files["theirs"])) as archive:
                for content in (files["ours"], archive.read(f"all.{format}")):
                    assert sum(bool(LABELLED.search(line)) for line in content.splitlines()) == options.items


def at_scale(folder, options):
    small, large = (
        load(folder, options, name, count)
        for name, count in (("small", options.items), ("large", options.large))
    )
    for step, seconds in large.items():
        print(f"{step}: {small[step]:.2f} s, then {seconds:.2f} s: {seconds / small[step]:.1f} times as long")


def load(folder, options, name, count):
    """Seconds by step, on a site of its own."""
    file = write_csv(folder / f"{name}.csv", count, labelled=True)
    print(f"{count:,} items", flush=True)
    with running(folder / name, options) as site, peak_memory(site) as peaks:
        ours = Ours(site, name)
        ours.import_file(write_csv(folder / "to-label.csv", 3000, seed=1))
        with labelling(ours, "During the import"):
            seconds = {"Import": timed(partial(ours.import_file, file))}
        print(f"  Import: {seconds['Import']:.1f} s", flush=True)
        ours.settle()
        for format in ("csv", "jsonl", "parquet"):
            ours.export(format, ids=1)  # Its libraries load.
            seconds[f"Export, {format}"] = median_time(partial(ours.export, format))
        print(
            " ", ", ".join(f"{step}: {taken:.1f} s" for step, taken in list(seconds.items())[1:]), flush=True
        )
        with labelling(ours, "During a slow download, which first renews the consensus"):
            assert ours.export("csv", stall=count / 100_000) == count + 3001
        if options.excel:
            seconds["Export, xlsx"] = timed(partial(ours.export, "xlsx"))
        ours.settle()
        queries = {"first": {}, "last": {"before": 2**40}, "open items": {"state": "open"}}
        queries |= {"disagreement": {"disagreement": 1}} | {
            k: {"q": word} for k, word in searches(file).items()
        }
        for title, query in queries.items():
            print(f"  List page, {title}: {median_time(partial(ours.page, **query)) * 1000:.0f} ms")
        if name == "large":
            add_rows(site, folder)
    print(
        "  Peak memory:", ", ".join(f"{role} {size / 1e6:.0f} MB" for role, size in peaks.items()), flush=True
    )
    return seconds


def add_rows(site, folder):
    paths = [str(write_csv(folder / f"more-{n}.csv", 1000, labelled=True, seed=2 + n)) for n in range(8)]
    site.stop()  # Or the consensus would be renewed in the background.
    times = [float(line) for line in site.python(ADD_ROWS.format(paths=paths)).split()][2:]
    empty, full = statistics.median(times[::2]), statistics.median(times[1::2])
    print(f"  Adding 1,000 rows: {empty * 1000:.0f} ms to an empty project, {full * 1000:.0f} ms to this one")


@contextmanager
def running(home, options):
    with Site(home, postgres=options.postgres, redis=options.redis) as site:
        site.serve()
        yield site


MEASURES = {"peer": beside_doccano, "export": export_beside_doccano, "scale": at_scale}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=MEASURES)
    parser.add_argument("--doccano", help="the interpreter of doccano's virtualenv")
    parser.add_argument("--postgres", help="a server's URL; without it both sides use SQLite")
    parser.add_argument("--redis")
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--large", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=3, help="of each export beside doccano")
    parser.add_argument("--excel", action="store_true", help="also export to Excel, which is slow")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the servers are stopped too.
    with tempfile.TemporaryDirectory() as folder:
        MEASURES[options.measure](Path(folder), options)


if __name__ == "__main__":
    main()
