"""Test macro-F1 and CPU time of `labelwright train`, beside a grid search and fastText.

python -m benchmarks.training DATA/text [--fasttext PEER_PYTHON] [--sets NAME...]
"""

import argparse
import csv
import io
import random
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.training_sets import (
    SINGLE_LABEL,
    ask_peer,
    column,
    macro_f1,
    read_rows,
    timed_training,
    words_and_grams,
)
from tests.site import Site


def grid(train, test):
    """In one process, which spares it the CPU time of starting others."""
    started = time.process_time()
    pipeline = make_pipeline(words_and_grams(), LinearSVC())
    search = GridSearchCV(pipeline, {"linearsvc__C": [0.03, 0.1, 0.3, 1, 3]}, cv=5, scoring="f1_macro")
    search.fit(column(train, "text"), column(train, "label"))
    seconds = time.process_time() - started
    return {
        "grid": macro_f1(column(test, "label"), search.predict(column(test, "text"))),
        "grid CPU s": seconds,
    }


def fasttext(python, train, test):
    shuffled = random.Random(0).sample(
        train, len(train)
    )  # It learns in file order, and some sets are sorted.
    question = {
        "texts": column(shuffled, "text"),
        "labels": column(shuffled, "label"),
        "test": column(test, "text"),
    }
    return {"fastText": macro_f1(column(test, "label"), ask_peer(python, "training_fasttext.py", question))}


def measure(folder, models, fasttext_python):
    train, test = read_rows(folder / "train.csv"), read_rows(folder / "test.csv")
    multilabel = any("|" in row["label"] for row in train)
    features = [f"--feature={name}" for name in train[0] if name not in ("text", "label")]
    figures = {}
    with tempfile.TemporaryDirectory() as home, Site(home) as site:
        site.run("import", "set", folder / "train.csv", *["--multilabel"] * multilabel)
        for model in models:
            run, seconds, _ = timed_training(site, "set", "--model", model, *features)
            if "offline" in column(run["warnings"], "kind"):
                raise RuntimeError("The embedding model could not be downloaded.")
            output = site.run("predict", "set", folder / "test.csv", "--run", run["run"]).stdout
            predicted = column(csv.DictReader(io.StringIO(output)), "prediction")
            figures[model] = macro_f1(column(test, "label"), predicted)
            figures[f"{model} hold-out"] = 100 * run["holdout"]["macro_f1"]
            figures[f"{model} CPU s"] = seconds
        figures["leaks"] = column(run["warnings"], "kind").count("leakage")
    if "text" in train[0]:
        figures |= {} if multilabel else grid(train, test)
        figures |= fasttext(fasttext_python, train, test) if fasttext_python else {}
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--fasttext", metavar="PYTHON")
    parser.add_argument("--sets", nargs="+", default=[*SINGLE_LABEL, "goemotions", "penguins"])
    parser.add_argument("--models", nargs="+", default=["keywords", "default"])
    options = parser.parse_args()
    figures = {}
    for name in options.sets:
        figures[name] = measure(options.data / name, options.models, options.fasttext)
        print(name, figures[name], file=sys.stderr)
    table = pd.DataFrame(figures)
    if set(SINGLE_LABEL) <= set(options.sets):
        table["mean of six"] = table[SINGLE_LABEL].mean(axis=1)
    print(table.to_string(float_format="{:.2f}".format, na_rep=""))


if __name__ == "__main__":
    main()
