"""Tiny projects of every shape, from the file to each page of the run."""

import io
import random

import pytest
from django.core.management import call_command
from django.test import Client

from annotation.models import Item
from tests.factories import make_member, run_jobs
from tests.training.run_factories import import_rows, reviews

RUN = "/p/reviews/runs/1/"
PAGES = ["", "confidence/?precision=97", "errors/", "curve/", "models/", "items/", "report/"]
TEXT = ["text", "label"]


def han(seed):
    return "".join(chr(0x4E00 + code) for code in random.Random(seed).sample(range(300), 8))


CHINESE = [(han(n) + "好难"[n % 2] + "吃", "好差"[n % 2]) for n in range(30)]
RARE = [(han(30), "一"), (han(31), "二"), (han(32), "二")]
TABLE = [(n % 2 * 3 + n / 50 if n % 7 else "NA", "xyy"[n % 3], "pq"[n % 2]) for n in range(40)]
MULTILABEL = [(text, label + "|all" + "|rare" * (n == 3)) for n, (text, label) in enumerate(reviews(30))]


@pytest.mark.parametrize(
    ("header", "rows", "import_flags", "train_flags"),
    [
        (TEXT, CHINESE + RARE, [], []),
        (["a", "b", "label"], [*TABLE, (9, "z", "r")], [], ["--feature", "a", "--feature", "b"]),
        (TEXT, MULTILABEL, ["--multilabel"], []),
    ],
    ids=["chinese", "table", "multilabel"],
)
def test_a_tiny_project_with_a_lone_example_trains_and_has_every_page(
    db, tmp_path, settings, header, rows, import_flags, train_flags
):
    settings.EMBEDDING_MODEL = ""
    project = import_rows(tmp_path, header, rows, *import_flags)
    flags = ["--model", "keywords", "--folds", "2", *train_flags]
    call_command("train", "reviews", *flags, stdout=io.StringIO(), stderr=io.StringIO())
    assert {job.state for job in run_jobs()} == {"done"}

    client = Client()
    client.force_login(make_member(project, "admin").user)
    assert "no test item, so the macro averages leave" in client.get(RUN).text
    client.post(RUN + "publish/")
    own = [
        f"explain/?item={Item.objects.first().pk}",
        *(f"labels/{each.pk}/" for each in project.labels.all()),
    ]
    for address in [*(RUN + page for page in PAGES + own), client.get(RUN + "share/").context["link"]]:
        response = client.get(address)
        assert (response.status_code, ">nan" in response.text.lower()) == (200, False), address
