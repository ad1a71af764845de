import gzip
import io
import json
import zipfile
from contextlib import suppress

import pytest
from django.conf import settings
from django.core.files.base import ContentFile
from django.db import connection

from annotation.domain import erasing, imports, rulings
from annotation.domain.importing import undoing
from annotation.models import Item
from labelwright import jobs
from tests.factories import answer, api_client, api_url, make_member, make_project, make_votes, run_jobs
from tests.training.run_factories import labelled_project, reviews, trained_run
from training.domain import run_files

SECRET = "Zebulon Quixote of 12 Yarrow Lane found it lovely"


def test_a_runs_split_is_as_the_run_froze_it(db):
    project = labelled_project()
    lead, run = make_member(project, "lead"), trained_run(project)
    frozen = [(item.text, "test" if item.is_test else "train") for item in Item.objects.order_by("pk")]
    rulings.rule(project=project, items=Item.objects.all(), answer=answer(project, "mixed"), actor=lead)

    def get(**query):
        return api_client(lead).get(
            api_url(project, "export/"), {"run": run.number, "format": "jsonl", **query}
        )

    rows = [json.loads(line) for line in b"".join(get().streaming_content).splitlines()]
    assert [(row["text"], row["split"]) for row in rows] == frozen
    assert [row["labels"] for row in rows] == [[label] for _, label in reviews(90)]
    test_side = b"".join(get(format="fasttext", side="test").streaming_content)
    assert len(test_side.splitlines()) == run.summary["sizes"]["test"]
    assert (get(format="fasttext").status_code, get(votes=1).status_code, get(run=9).status_code) == (
        400,
        400,
        404,
    )


def upload(project, rows, *, start=True):
    content = "id,text,label\n" + "".join(f"{ref},{text},{label}\n" for ref, text, label in rows)
    origin = imports.create(project=project, name="daily.csv", file=ContentFile(content.encode()))
    if start:
        jobs.run_here(imports.start(origin=origin, here=True))


def places_holding(text):
    """Every stored file and, on SQLite, the database's own bytes; elsewhere, its tables."""
    found = []
    for path in filter(lambda path: path.is_file(), settings.HOME.rglob("*")):
        content = path.read_bytes()
        with suppress(gzip.BadGzipFile):
            content += gzip.decompress(content)
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(content)) as archive:
            content += b"".join(map(archive.read, archive.namelist()))
        found += [path.name] * (text.encode() in content)
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            for table in connection.introspection.table_names():
                cursor.execute(f"SELECT 1 FROM {table} t WHERE t::text LIKE %s", [f"%{text}%"])
                found += [table] * bool(cursor.rowcount)
    return found


@pytest.mark.django_db(transaction=True)
def test_an_erased_item_is_nowhere_and_stays_out(client):
    project = make_project()
    admin = make_member(project, "admin")
    rows = [(number, *pair) for number, pair in enumerate(reviews(60))]
    upload(project, rows)
    trained_run(project)
    rows.append(("secret", SECRET + " too long for an example" * 100, "negative"))
    upload(project, rows)
    upload(project, [*rows[:2], ("secret", f"{SECRET} again", "negative")])  # Refused as changed.
    upload(project, rows, start=False)
    project.refresh_from_db()
    item = Item.objects.get(ref="secret")
    make_votes(project, [(admin, item, "mixed")])
    rulings.rule_one(project=project, item_id=item.pk, answer=item.answer, actor=admin, example=True)
    learner = trained_run(project)
    assert len(places_holding(SECRET)) >= 3

    client.force_login(admin.user)
    form = {"action": "erase", "everything": 1, "filters": "q=zebulon"}
    assert f'/runs/{learner.number}/">{learner.number}</a>' in client.post("/p/reviews/items/act/", form).text
    assert Item.objects.count() == 61
    address = client.post("/p/reviews/items/act/", form | {"confirmed": 1}).url
    run_jobs()
    html = client.get(address).text
    assert "Erased 1 item for good" in html
    assert f'Run <a href="/p/reviews/runs/{learner.number}/">' in html
    assert (places_holding(SECRET), Item.objects.count()) == ([], 60)
    assert client.get(learner.get_absolute_url()).status_code == 200

    upload(project, rows)
    assert (places_holding(SECRET), Item.objects.count()) == ([], 60)


def test_a_run_loses_the_copy_from_an_import_that_was_undone_and_repeated(db):
    project = make_project()
    rows = [("secret", SECRET, "negative"), *((number, *pair) for number, pair in enumerate(reviews(60)))]
    upload(project, rows)
    project.refresh_from_db()
    run = trained_run(project)
    jobs.run_here(undoing.undo(origin=project.imports.get(), actor=None, here=True))
    upload(project, [(*row[:2], "") for row in rows])
    ids = [Item.objects.get(ref="secret").pk]
    assert erasing.runs_that_learned(project, ids) == [run.number]
    erasing.erase(project=project, item_ids=ids, actor=None, runs=[])
    assert [each.text for each in run_files.snapshot(run).examples] == [row[1] for row in rows[1:]]
