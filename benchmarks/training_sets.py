"""The public text sets, and helpers that the training benchmarks share."""

import csv
import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.pipeline import make_union
from sklearn.preprocessing import MultiLabelBinarizer

from training.learn.dataset import Dataset, Example

SINGLE_LABEL = ["banking77", "sst2", "trec", "sms_spam", "yelp", "waimai"]


def read_rows(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def column(rows, name):
    return [row[name] for row in rows]


def macro_f1(truth, predicted):
    """In points, from cells that join several labels with |."""
    truth, predicted = ([set(cell.split("|")) - {""} for cell in cells] for cells in (truth, predicted))
    binarizer = MultiLabelBinarizer().fit(truth)
    return 100 * f1_score(binarizer.transform(truth), binarizer.transform(predicted), average="macro")


def as_dataset(texts, labels):
    """Single-label rows, a random third of them test items."""
    names, ids = np.unique(labels, return_inverse=True)
    test = np.random.default_rng(0).random(len(texts)) < 1 / 3
    examples = [Example(row, text, (int(ids[row]),), bool(test[row])) for row, text in enumerate(texts)]
    return Dataset(examples, dict(enumerate(names.tolist())))


def words_and_grams(**word_options):
    return make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, **word_options),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
    )


def timed_training(site, project, *options):
    """The output, CPU seconds and peak megabytes of a whole `labelwright train` process, start-up included."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        command = [*site.command, "train", project, "--json", *options]
        process = subprocess.Popen(command, env=site.environment, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise RuntimeError(errors.read().decode())
        return json.load(output), usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def ask_peer(python, script, question):
    """Run one of this folder's scripts in a peer's own interpreter, with JSON in and out."""
    command = [python, "-P", str(Path(__file__).with_name(script))]
    return json.loads(subprocess.check_output(command, input=json.dumps(question), text=True))
