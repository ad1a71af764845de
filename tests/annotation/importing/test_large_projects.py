import json
import sqlite3

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.domain import exports, imports, slots
from annotation.domain.importing import changes, undoing
from annotation.domain.importing.loader import Loader
from annotation.models import Item, Project, Suggestion
from tests.annotation.importing.looking import counts, items, named


@pytest.fixture
def few_variables(db):
    """Builds of SQLite differ in how many variables a statement may have; 32,766 is the default."""
    if connection.vendor != "sqlite":
        yield
        return
    connection.ensure_connection()
    usual = connection.connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 32_766)
    yield
    connection.connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, usual)


def test_forty_thousand_items_go_in_and_out(project, bring, few_variables):
    bring("id,text,label\n" + "".join(f"{n},Text {n},mixed\n" for n in range(40_000)))
    lines = b"".join(exports.write(project, format="jsonl")).splitlines()
    assert [json.loads(line)["id"] for line in lines] == list(map(str, range(40_000)))


@pytest.mark.parametrize("kind", ["final", "gold", "suggestions"])
def test_people_wait_for_as_few_statements_however_many_items_change(bring, monkeypatch, kind):
    monkeypatch.setattr(slots, "CHUNK", 2)
    apply, statements = changes.apply, []

    def counted(origin):
        with CaptureQueriesContext(connection) as queries:
            apply(origin)
        statements.append(len(queries))

    bring("id,text\n" + "".join(f"{n},Text {n}\n" for n in range(12)))
    monkeypatch.setattr(changes, "apply", counted)
    for ids in (range(1), range(1, 12)):
        rows = "".join(f"{n},New {n},mixed\n" for n in ids)
        assert counts(bring("id,text,label\n" + rows, labels_are=kind, labels_by="llm", replace=True))[
            0
        ] == len(ids)
    assert statements[0] == statements[1]


def test_a_replacement_and_its_undoing_keep_every_character(project, bring):
    def stored():
        return list(Item.objects.order_by("pk").values_list("text", "data", "fingerprint"))

    texts = ['Old "🎉"\\n\n\x01', "123", "null"]
    bring(json.dumps([{"id": n, "text": text, "note": text * n} for n, text in enumerate(texts)]), "a.json")
    before = stored()
    rows = [{"id": n, "text": text, "note": text * n} for n, text in enumerate(texts[1:] + texts[:1])]
    origin = bring(json.dumps(rows), "a.json", replace=True)
    assert [row[:2] for row in stored()] == [
        (row["text"], {"note": row["note"]} if row["id"] else None) for row in rows
    ]
    undoing.undo(origin=origin, actor=None)
    assert stored() == before


def test_the_last_row_about_an_item_counts_and_undo_spares_later_changes(project, bring):
    bring("id,text\n1,One\n2,Two\n")
    twice = "id,label,confidence\n1,mixed,0.1\n2,mixed,0.1\n1,positive,0.7\n"
    guesses = bring(twice, labels_are="suggestions", labels_by="llm")
    guess = Suggestion.objects.get(item__ref="1")
    assert (named(project, guess.answer), guess.confidence) == ("positive", 0.7)
    gold = bring(twice, labels_are="gold")
    bring("id,label\n2,negative\n", labels_are="gold")
    assert items(project, "gold_answer") == [("One", "positive"), ("Two", "negative")]
    for origin in (gold, guesses):
        undoing.undo(origin=origin, actor=None)
    assert items(project, "gold_answer") == [("One", None), ("Two", "negative")]
    assert not Suggestion.objects.exists()


def test_an_overlap_changed_during_the_import_holds_for_all_its_items(project, bring, monkeypatch):
    load = Loader.load

    def load_after_a_change(loader, rows):
        Project.objects.filter(pk=project.pk).update(overlap=3, overlap_share=1)
        load(loader, rows)

    monkeypatch.setattr(Loader, "load", load_after_a_change)
    bring("text\nOne\n")
    assert Item.objects.get().slots == 3


def test_texts_that_follow_their_votes_are_reported(bring):
    bring("id,annotator,label\n1,ann,mixed\n")
    assert imports.report_of(bring("id,text\n1,One\n")).outcome() == "The import brought 1 missing text."
