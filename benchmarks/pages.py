"""Time every page and endpoint, the common changes and the commands, in a small project and in a large one.

python -m benchmarks.pages [--items 1000000] [--postgres URL]

Requests are made in this process, so the times are the server's own.
"""

import argparse
import csv
import os
import random
import statistics
import tempfile
import time
from pathlib import Path

import django

from benchmarks.texts import write_csv
from tests.site import Site

ANNOTATORS = 50


def timed(work, *arguments, **options):
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def time_reading(world, client):
    from tests.everywhere.routes import routes

    def fetch(url):
        """A download streams, so this is the time to its first bytes."""
        response = client.get(url)
        if response.streaming:
            next(iter(response.streaming_content), None)

    ids = {name: value for name, value in world.ids.items() if name != "items?"}
    readable = [route for route in routes() if "GET" in route.methods and route.name != "account_logout"]
    return {
        route.name: statistics.median(timed(fetch, route.url(ids)) for _ in range(3)) for route in readable
    }


def time_changing(world, client):
    from annotation.models import Item
    from tests.factories import api_url

    def call(method, path, body=None):
        response = getattr(client, method)(api_url(world.project, path), body or {})
        assert response.status_code < 300, (path, response.content)
        return response.json() if response.content else None

    world.project.refresh_from_db()
    item = call("post", "queue/")["items"][0]["id"]
    names = list(world.names.values())
    latest = Item.objects.filter(project=world.project).latest("pk").pk
    voter = world.project.members.filter(user=None, standing="good").latest("pk").pk
    changes = {
        "vote": ("post", "votes/", {"item": item, "labels": names[:1]}),
        "rule": ("post", "rulings/", {"item": latest, "labels": names[:1]}),
        "make gold": ("post", "items/actions/", {"action": "gold", "ids": [latest]}),
        "predict": ("post", "predict/", {"texts": ["lovely"]}),
        "feedback": ("post", "feedback/", {"text": f"lovely {latest}", "labels": names[:1], "user": "ann"}),
        "publish the convention": ("patch", "convention/", {"guidance": f"Since item {latest}"}),
        "change the overlap": ("patch", "", {"overlap": world.project.overlap + 1}),
        "exclude an annotator": ("post", f"annotators/{voter}/exclusion/"),
        "write a crowd batch": ("post", "batches/", {"platform": "mturk"}),
    }
    return {f"API: {name}": timed(call, *change) for name, change in changes.items()}


def time_commands(site, folder):
    texts = write_csv(folder / "texts.csv", 1000, seed=random.random())
    commands = [
        ["member", "world", "someone", "--key"],
        ["convention", "world"],
        ["agreement", "world"],
        ["export", "world", "--output", folder / "out.csv"],
        ["export", "world", "--votes", "--output", folder / "out.csv"],
        ["predict", "world", texts],
        ["import", "world", texts],
        ["backup", folder / "backup.zip"],
    ]
    names = (f"command: {words[0]}" + " --votes" * ("--votes" in words) for words in commands)
    return {name: timed(site.run, *words) for name, words in zip(names, commands, strict=True)}


def write_votes(folder, world, items):
    """One vote for each item."""
    generator, names = random.Random(0), list(world.names.values())
    with (
        write_csv(folder / "plain.csv", items).open() as texts,
        (folder / "votes.csv").open("w", newline="") as file,
    ):
        next(texts)
        writer = csv.writer(file)
        writer.writerow(["id", "text", "annotator", "label"])
        for number, text in enumerate(texts):
            writer.writerow(
                [number, text.strip(), f"voter{generator.randrange(ANNOTATORS)}", generator.choice(names)]
            )
    return folder / "votes.csv"


def measure(site, folder, items):
    from accounts.models import User
    from annotation.domain import agreement
    from tests.everywhere.visitors import signed_in
    from tests.everywhere.world import World
    from tests.factories import run_jobs

    world = World("world", "word")
    User.objects.filter(pk=world.admin.user_id).update(is_superuser=True)
    client = signed_in(world.admin.user)

    def everything():
        run_jobs()
        world.project.refresh_from_db()
        refresh = {"job: final labels and agreement": timed(agreement.refresh, world.project)}
        return (
            refresh | time_reading(world, client) | time_commands(site, folder) | time_changing(world, client)
        )

    small = everything()
    print(
        f"Importing took {timed(site.run, 'import', 'world', write_votes(folder, world, items)):.0f} s",
        flush=True,
    )
    large = everything()
    print(f"{'':40}{'60 items':>12}{f'{items:,}':>12}")
    for name in sorted(large, key=large.get, reverse=True):
        print(f"{name:40}{small[name] * 1000:9,.0f} ms{large[name] * 1000:9,.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=1_000_000)
    parser.add_argument("--postgres")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        Site(Path(folder) / "site", postgres=options.postgres, LABELWRIGHT_HOSTS="testserver") as site,
    ):
        site.run("migrate")
        os.environ.update(site.environment)
        django.setup()
        measure(site, Path(folder), options.items)


if __name__ == "__main__":
    main()
