"""A project that a model can learn, and a finished run on it."""

import csv
import io
import random

from django.core.management import call_command

from annotation.domain import projects
from labelwright import jobs
from tests.factories import make_items, make_project
from training.domain import runs

CUES = {
    "positive": ["lovely", "delicious", "superb", "friendly"],
    "negative": ["awful", "bland", "rude", "stale"],
    "mixed": ["uneven", "although", "middling", "patchy"],
}
FILLER = [f"{start}{end}" for start in ("ba", "ko", "mi", "tu", "ze", "pla") for end in "dfglmnprstvx"]


def reviews(count, seed=0):
    """(text, label) pairs: two telling words among six that mean nothing."""
    rng = random.Random(seed)
    for index in range(count):
        label = list(CUES)[index % 3]
        words = rng.sample(CUES[label], 2) + rng.sample(FILLER, 6)
        rng.shuffle(words)
        yield " ".join(words), label


def add_labelled(project, pairs, **fields):
    texts, names = zip(*pairs, strict=True)
    return make_items(project, list(texts), imported=names, **fields)


def labelled_project(n=90, **settings):
    """A third of its items are test items."""
    project = make_project(**settings)
    pairs = list(reviews(n))
    add_labelled(project, pairs[: n // 3], is_test=True)
    add_labelled(project, pairs[n // 3 :])
    return project


def import_rows(tmp_path, header, rows, *flags):
    rows = list(rows)
    with (path := tmp_path / "rows.csv").open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    random.seed(len(rows))  # The import draws the sides from it.
    call_command("import", "reviews", str(path), *flags, stdout=io.StringIO(), stderr=io.StringIO())
    return projects.find("reviews")


def finish(run):
    jobs.run_here(run.job)
    return runs.find(run.project, run.number)


def trained_run(project, **options):
    return finish(runs.start(project=project, actor=None, here=True, **{"model": "keywords", **options}))
