"""How many labels active learning needs to match the usual recipe on 2,000 random ones.

python -m benchmarks.serving_active DATA/text [--sets NAME...] [--repeats N]

A simulated annotator gives the published label for whatever the real queue serves. The score is the macro-F1
on test.csv of the default model, fitted on the training-side labels given so far.
"""

import argparse
import os
import random
import tempfile
from functools import cache
from pathlib import Path

import django
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from benchmarks.training_sets import as_dataset, column, macro_f1, read_rows
from training.learn.embedding import Embeddings, load_embedder
from training.learn.guide import fit_guide
from training.learn.settings import Settings

USUAL_LABELS, USUAL_SAMPLES = 2000, 5
SIZES = (100, 150, 200, 300, 400, 500, 600)
SETTINGS = Settings()


def usual_recipe(train, test):
    def score(seed):
        rows = random.Random(seed).sample(train, USUAL_LABELS)
        pipeline = make_pipeline(TfidfVectorizer(), LogisticRegression())
        pipeline.fit(column(rows, "text"), column(rows, "label"))
        return macro_f1(column(test, "label"), pipeline.predict(column(test, "text")))

    return np.mean([score(seed) for seed in range(USUAL_SAMPLES)])


def our_score(rows, test, embedder):
    texts = column(rows, "text")
    vectors = Embeddings(embedder.embed(texts), embedder.fingerprint)
    model = fit_guide(as_dataset(texts, column(rows, "label")), SETTINGS, vectors).model
    return macro_f1(
        column(test, "label"), [each["labels"][0] for each in model.predict(column(test, "text"))]
    )


def label_through_queue(train):
    """(row, is a test item) in the order served, and the training rows in the queue's own random order."""
    from annotation.domain import finals, imports, labels, queue, votes
    from annotation.formats.records import Record
    from annotation.models import Item
    from tests.factories import make_member, make_project, run_jobs
    from training.domain import assistance

    project = make_project(sorted(set(column(train, "label"))))
    records = [Record(id=str(number), text=row["text"]) for number, row in enumerate(train)]
    imports.import_records(project=project, name="train.csv", records=records)
    items = Item.objects.filter(project=project).order_by("draw").values_list("pk", "ref", "is_test")
    rows = {pk: (train[int(ref)], is_test) for pk, ref, is_test in items}
    assistance.update(project=project, actor=None, active_learning=True)
    run_jobs()
    member, known, served = make_member(project), labels.of(project), []
    held = queue.serve(member=member)
    while sum(not is_test for _, is_test in served) < SIZES[-1]:
        served.append(rows[held[0].item_id])
        held = votes.cast(
            member=member, item_id=held[0].item_id, chosen=[known.named(served[-1][0]["label"])]
        )
        if len(served) % 10 == 0:  # The worker's periodic round.
            finals.refresh(project)
            run_jobs()
    return served, [row for row, is_test in rows.values() if not is_test]


def needed(curve, target):
    """Where the mean curve first reaches the target, between the sizes that were scored."""
    if max(curve) < target:
        return None
    at = int(np.argmax(curve >= target))
    return SIZES[0] if at == 0 else round(np.interp(target, curve[at - 1 : at + 1], SIZES[at - 1 : at + 1]))


def measure(folder, repeats, embedder):
    train, test = read_rows(folder / "train.csv"), read_rows(folder / "test.csv")
    target, curves, overhead = usual_recipe(train, test), {"active": [], "random": []}, []
    for _ in range(repeats):
        served, at_random = label_through_queue(train)
        chosen = [row for row, is_test in served if not is_test]
        overhead.append(len(served) / len(chosen))
        for name, rows in (("active", chosen), ("random", at_random)):
            curves[name].append([our_score(rows[:size], test, embedder) for size in SIZES])
    print(f"{folder.name}: the usual recipe gets {target:.1f} from {USUAL_LABELS:,} random labels")
    for name, scores in curves.items():
        count = needed(curve := np.mean(scores, axis=0), target)
        verdict = f"more than {SIZES[-1]}"
        if count:
            at_most = "at most " * (count == SIZES[0])
            verdict = f"{at_most}{count} training labels, {count * np.mean(overhead):.0f} with test labels"
        points = ", ".join(f"{size}: {score:.1f}" for size, score in zip(SIZES, curve, strict=True))
        print(f"  {name}: {verdict} ({points})", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", default=["banking77", "trec", "sst2"])
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    embedder = load_embedder(SETTINGS.embedding_model)
    embedder._embed_one = cache(embedder._embed_one)  # Repeats meet the same texts; nothing here is timed.
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(
            LABELWRIGHT_HOME=home,
            DATABASE_URL="",
            REDIS_URL="",
            DJANGO_SETTINGS_MODULE="labelwright.settings",
        )
        django.setup()
        from labelwright import database

        database.upgrade()
        for name in options.sets:
            measure(options.data / name, options.repeats, embedder)


if __name__ == "__main__":
    main()
