from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.domain import labels, own_votes, public_ids
from tests.factories import api_client, api_url, make_items, make_member, make_votes


def texts(member, query=""):
    listed = api_client(member).get(api_url(member.project, f"my-votes/?{query}")).json()
    return [vote["text"] for vote in listed["votes"]], listed["before"]


def test_it_lists_and_filters_only_ones_own_votes(project, annotator, monkeypatch):
    soup, salad, wine, theirs = make_items(project, ["Soup", "Salad", "Rosé (0.2 l)", "Theirs"])
    rows = [(annotator, soup, "positive"), (annotator, salad, "mixed"), (annotator, wine, None)]
    make_votes(project, [*rows, (make_member(project), theirs, "mixed")])
    assert texts(annotator) == ([wine.text, "Salad", "Soup"], None)
    assert texts(annotator, "kind=skipped")[0] == texts(annotator, "q=(0.2+ROSÉ")[0] == [wine.text]
    assert texts(annotator, "q=sou")[0] == ["Soup"]
    assert texts(annotator, f"label={labels.of(project).named('mixed').pk}")[0] == ["Salad"]
    monkeypatch.setattr(own_votes, "PAGE", 2)
    first, before = texts(annotator)
    assert (first, texts(annotator, f"before={before}")) == ([wine.text, "Salad"], (["Soup"], None))


def test_correcting_shows_neither_hidden_columns_nor_others_items(client, project, annotator):
    mine, other = make_items(project, 2, data={"stars": "five-star-secret"})
    make_votes(project, [(annotator, mine, "positive"), (make_member(project), other, "mixed")])
    client.force_login(annotator.user)
    own, foreign = (
        client.get(f"/p/{project.slug}/label/{public_ids.conceal(project, item.pk)}/")
        for item in (mine, other)
    )
    assert mine.text in own.text
    assert "five-star-secret" not in own.text
    assert foreign.status_code == 404


def test_the_pages_queries_do_not_grow_with_the_votes(client, project, annotator):
    client.force_login(annotator.user)
    counts = []
    for size in (1, 1, 20):
        make_votes(project, [(annotator, item, "mixed") for item in make_items(project, size)])
        with CaptureQueriesContext(connection) as queries:
            client.get(f"/p/{project.slug}/my-votes/")
        counts.append(len(queries))
    assert counts[1] == counts[2]
