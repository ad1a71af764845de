import unicodedata

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotation.domain import browsing, erasing, finals, imports, search, search_index
from annotation.domain.importing import undoing
from annotation.formats.records import Record
from tests.factories import make_items, make_project, run_jobs


def texts(project, **filters):
    return [item.text for item in browsing.page(project, **filters).items]


@pytest.fixture(autouse=True)
def _small_index(monkeypatch):
    for name, value in {"UNINDEXED": 0, "SEGMENT": 256, "BUCKETS": 64, "BUCKET_BITS": 6}.items():
        monkeypatch.setattr(search_index, name, value)
    monkeypatch.setattr(search_index, "BATCH_CHARACTERS", 100)


def build_index(project):
    finals.refresh(project)
    assert "Indexing for search" in [job.title for job in run_jobs() if job.state == "done"]


@pytest.fixture(params=["read in full", "indexed"])
def index(request, project):
    return lambda: request.param == "indexed" and build_index(project)


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("The SOUP was cold", "soup"),
        ("the soup was cold", "COLD Soup"),
        ("the soup was cold", '"SOUP WAS"'),
        ("CAFÉ CRÈME", "café"),
        (unicodedata.normalize("NFD", "Un CAFÉ"), "café"),
        ("Очень ВКУСНО", "вкусно"),
        ("ο καφές", "ΚΑΦΈΣ"),
        ("Hauptstraße", "STRASSE"),
        ("HAUPTSTRASSE", "straße"),
        ("istanbul", "İSTANBUL"),
        ("味道很好", "很好"),
        ("100% sure", "0%"),
        ("a_b", "a_b"),
        (r"é\d[*?]", r"É\D[*?]"),
        ("O'Brien; --", "o'brien;"),
    ],
)
def test_search_ignores_case_in_any_script(project, text, query, index):
    make_items(project, [text, "100 axb cafe", "cold was"])
    index()
    assert texts(project, q=query) == [text]
    assert search.pattern(query).search(text)


def test_search_finds_an_item_by_its_id(project, index):
    make_items(project, ["first"], ref="A-17")
    make_items(project, ["second"], ref="A-170")
    index()
    assert texts(project, q="A-17") == ["first"]


LETTERS = "aAéÉжЖσςΣ%_\\[]*?^-.(+好"


def test_search_agrees_with_python(project, index):
    pool = [a + b + c for a in LETTERS for b in LETTERS[::2] for c in "É%a"]
    make_items(project, pool)
    index()

    @settings(max_examples=60, suppress_health_check=list(HealthCheck))
    @given(st.text(LETTERS, min_size=1, max_size=2) | st.sampled_from(pool).map(str.swapcase))
    def check(query):
        assert texts(project, q=query, size=1000) == [
            each for each in pool if query.casefold() in each.casefold()
        ]

    check()


def test_the_index_rules_items_out_and_lets_newer_ones_in(project):
    soup, _ = make_items(project, ["tomato soup", "bread"])
    make_items(make_project(name="Other"), ["tomato soup"])
    build_index(project)
    (newer,) = make_items(project, ["more tomato"])
    assert search_index.candidates(project, [["tomato"]]) == [soup.pk, newer.pk]
    assert texts(project, q="tomato") == ["tomato soup", "more tomato"]
    build_index(project)
    assert search_index.candidates(project, [["soup"], ["tomato"]]) == [soup.pk]


def test_a_replaced_text_is_found_by_its_new_words_and_after_an_undo_by_its_old(project, tmp_path):
    imports.import_records(project=project, name="first", records=[Record(text="tomato soup", id="1")])
    build_index(project)
    (path := tmp_path / "second.csv").write_text("id,text\n1,garlic bread\n")
    second = imports.import_file(project=project, path=str(path), replace=True)
    assert texts(project, q="garlic") == ["garlic bread"]
    build_index(project)
    undoing.undo(origin=second, actor=None)
    run_jobs()
    assert texts(project, q="tomato") == ["tomato soup"]


def test_erasing_takes_an_item_out_of_the_index_and_leaves_the_rest_found(project):
    secret, kept = make_items(project, ["tomato soup", "tomato salad"])
    build_index(project)
    erasing.erase(project=project, item_ids=[secret.pk], actor=None, runs=[])
    assert texts(project, q="tomato") == ["tomato salad"]
    build_index(project)
    assert search_index.candidates(project, [["tomato"]]) == [kept.pk]
