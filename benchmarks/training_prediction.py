"""Prediction in process: the served keywords model beside a scikit-learn pipeline with the same features.

python -m benchmarks.training_prediction DATA/text [--sets NAME...]
"""

import argparse
import statistics
import time
from pathlib import Path

from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import make_pipeline

from benchmarks.training_sets import as_dataset, column, read_rows, words_and_grams
from training.learn.model import Model
from training.learn.run import train
from training.learn.settings import Settings
from training.learn.text import TOKEN

ROUNDS = 5


def microseconds_per_text(predict, texts, size):
    batches = [texts[start : start + size] for start in range(0, len(texts), size)]
    started = time.process_time()
    for batch in batches:
        predict(batch)
    return (time.process_time() - started) / len(texts) * 1e6


def measure(folder):
    rows = read_rows(folder / "train.csv")
    texts, labels = column(rows, "text"), column(rows, "label")
    stored = train(as_dataset(texts, labels), Settings("keywords")).model.to_bytes()
    # Any linear classifier predicts at the same speed; this one is the quickest to fit.
    classifier = SGDClassifier(loss="log_loss", max_iter=3, tol=None)
    pipeline = make_pipeline(words_and_grams(token_pattern=TOKEN.pattern), classifier).fit(texts, labels)
    # Its best case: with weights in the default order, every call copies them all.
    classifier.coef_ = classifier.coef_.copy(order="F")
    unseen = column(read_rows(folder / "test.csv"), "text")[:2000]
    for size in (1, 100):
        # A freshly loaded model each round, so that it remembers no word from the round before.
        rounds = [
            [
                microseconds_per_text(each, unseen, size)
                for each in (Model.from_bytes(stored).probabilities, pipeline.predict_proba)
            ]
            for _ in range(ROUNDS)
        ]
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        print(
            f"{folder.name}, {size} at a time: {ours:.0f} µs a text against {theirs:.0f}, {theirs / ours:.1f} times"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", default=["banking77", "sst2", "trec"])
    options = parser.parse_args()
    for name in options.sets:
        measure(options.data / name)


if __name__ == "__main__":
    main()
