"""How `labelwright train` grows from 10,000 to 100,000 items, and what it scores on shuffled, tripled labels.

python -m benchmarks.training_scale growth [--model NAME]
python -m benchmarks.training_scale chance DATA/text/sst2/train.csv [--model NAME]
"""

import argparse
import csv
import random
import tempfile
from pathlib import Path

from benchmarks.texts import write_csv
from benchmarks.training_sets import column, read_rows, timed_training
from tests.site import Site


def trained_on(write, model):
    with tempfile.TemporaryDirectory() as home, Site(home) as site:
        write(file := Path(home, "items.csv"))
        site.run("import", "set", file)
        return timed_training(site, "set", "--model", model)


def growth(model):
    times = []
    for size in (10_000, 100_000):
        _, seconds, peak = trained_on(lambda file, size=size: write_csv(file, size, labelled=True), model)
        times.append(seconds)
        print(
            f"{size:,} items: {seconds:.1f} CPU s, {peak:,.0f} MB at most, {seconds / times[0]:.1f} times the first"
        )


def chance(source, model):
    rows, generator = read_rows(source), random.Random(0)
    tripled = 3 * list(
        zip(column(rows, "text"), generator.sample(column(rows, "label"), len(rows)), strict=True)
    )
    generator.shuffle(tripled)

    def write(path):
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("text", "label"), *tripled])

    report = trained_on(write, model)[0]["report"]
    shares = [label["support"] / report["holdout"]["size"] for label in report["holdout"]["labels"]]
    print(f"{len(tripled):,} rows; always giving the commonest label has an accuracy of {max(shares):.3f}")
    for side in ("holdout", "cv"):
        accuracy = "accuracy {value:.3f} ({low:.3f} to {high:.3f})".format(**report[side]["accuracy"])
        print(f"{side}: {accuracy}, macro-F1 {report[side]['macro']['f1']['value']:.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["growth", "chance"])
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--model", default="keywords")
    options = parser.parse_args()
    if options.what == "growth":
        growth(options.model)
    else:
        chance(options.file or parser.error("chance needs a file"), options.model)


if __name__ == "__main__":
    main()
