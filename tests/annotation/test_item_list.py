import pytest

from annotation.domain import browsing, conventions, finals, labels, members
from annotation.models import Import, Item, Label
from tests.factories import api_client, api_url, make_items, make_member, make_project, make_votes


def texts(project, **filters):
    return [item.text for item in browsing.page(project, **filters).items]


def label_id(project, name):
    return labels.of(project).named(name).pk


@pytest.fixture
def voted(project):
    ann, bob = make_member(project, name="ann"), make_member(project, name="bob")
    agreed, split, skipped, _ = make_items(project, ["agreed", "split", "skipped", "open"])
    make_items(project, ["known"], imported=["mixed"], is_test=True)
    votes = [
        (ann, agreed, "positive"),
        (bob, agreed, "positive"),
        (ann, split, "mixed"),
        (bob, split, "negative"),
    ]
    make_votes(project, [*votes, (bob, skipped, None)])
    project.consensus = "majority"
    project.save(update_fields=["consensus"])
    finals.refresh(project)
    return ann, bob


def test_each_filter_narrows_the_list(project, voted):
    ann, bob = voted
    pair = [label_id(project, "mixed"), label_id(project, "negative")]
    assert texts(project, label=label_id(project, "positive")) == ["agreed"]
    assert texts(project, state="open") == ["skipped", "open"]
    assert texts(project, source="imported") == texts(project, side="test") == ["known"]
    assert texts(project, annotator=ann.pk) == ["agreed", "split"]
    assert texts(project, annotator=bob.pk, q="S") == ["split", "skipped"]
    assert texts(project, disagreement=True) == texts(project, between=pair) == ["split"]
    assert texts(project, origin=Import.objects.latest("pk").pk) == ["known"]


def test_votes_that_no_longer_count_are_no_disagreement(project, voted):
    members.set_standing(member=voted[1], standing="excluded", actor=None)
    assert texts(project, disagreement=True) == []


@pytest.mark.parametrize("kind", ["multiclass", "multilabel"])
def test_filters_follow_a_merge(db, kind):
    project = make_project(kind=kind)
    (item,) = make_items(project, ["split"])
    make_votes(project, [(make_member(project), item, name) for name in ("mixed", "negative")])
    negative = label_id(project, "negative")
    assert texts(project, disagreement=True) == ["split"]
    Label.objects.filter(name="mixed").update(status="merged", merged_into=negative)
    conventions.publish(project=project, actor=None)
    assert texts(project, disagreement=True) == []
    assert browsing.tallies(project, Item.objects.all()) == {item.pk: [(str(negative), 2)]}


def test_hidden_items_stay_hidden(project):
    make_items(project, ["shown"])
    make_items(project, ["removed"], removed=True)
    make_items(make_project(name="Other"), ["foreign"])
    make_items(project, ["unpublished"])
    Import.objects.filter(items__text="unpublished").update(published=False)
    assert texts(project, ids=list(Item.objects.values_list("pk", flat=True))) == ["shown"]
    assert texts(project, removed=True) == ["removed"]


def test_pages_lead_forwards_and_back(project, lead):
    make_items(project, list("abcdefg"))

    def get(**query):
        page = api_client(lead).get(api_url(project, "items/"), {"size": 3, **query}).json()
        return "".join(item["text"] for item in page["items"]), page["previous"], page["next"]

    first = get()
    second = get(after=first[2])
    third = get(after=second[2])
    assert (first[:2], second[0], third[0], third[2]) == (("abc", None), "def", "g", None)
    assert get(before=third[1]) == second
    assert get(before=second[1]) == first
    assert api_client(lead).get(api_url(project, "items/count/")).json() == {"count": 7}


def test_the_page_marks_matches_and_keeps_texts_as_text(client, project, lead):
    make_items(project, ["x " * 300 + "<script>Soup</script>"])
    client.force_login(lead.user)
    html = client.get("/p/reviews/items/", {"q": "soup", "label": "", "state": ""}).text
    assert "&lt;script&gt;<mark>Soup</mark>&lt;/script&gt;" in html


def test_the_page_takes_no_more_queries_for_more_items(
    client, project, lead, voted, django_assert_max_num_queries
):
    make_votes(project, [(voted[0], item, "positive") for item in make_items(project, 80)])
    client.force_login(lead.user)
    with django_assert_max_num_queries(8):
        assert client.get("/p/reviews/items/").text.count('name="ids"') == browsing.PAGE_SIZE
    assert client.get("/p/reviews/items/count/").text.strip() == "85 items"


@pytest.mark.parametrize(
    "query",
    [
        "q=%00",
        "q=" + "a" * 300,
        "q=" + "+".join("abcdefghijkl"),
        "label=99999",
        "label=x",
        "state=x",
        "ids=1,x",
    ]
    + [f"{name}={'9' * 30}" for name in ("after", "annotator", "import", "between", "ids", "size")],
)
def test_bad_filters_are_refused(client, project, lead, query):
    client.force_login(lead.user)
    assert client.get(f"/p/reviews/items/?{query}").status_code == 400
    assert client.get(api_url(project, f"items/?{query}")).status_code == 400


def test_annotators_see_none_of_it(client, project, annotator):
    (item,) = make_items(project, 1)
    client.force_login(annotator.user)
    for path in ("items/", "items/count/", f"items/{item.pk}/", "export/"):
        assert (
            client.get(f"/p/reviews/{path}").status_code
            == client.get(api_url(project, path)).status_code
            == 403
        )
    assert client.get("/p/reviews/export/file/").status_code == 403
    for path in ("items/actions/", "export/sheets/"):
        assert client.post(api_url(project, path)).status_code == 403


def test_the_total_follows_changes_that_the_stored_counts_have_yet_to_see(project, django_assert_num_queries):
    make_items(project, 3)
    finals.refresh(project)
    project.refresh_from_db()
    with django_assert_num_queries(1):
        assert browsing.count(project) == 3
    make_items(project, 2)
    project.refresh_from_db()
    assert browsing.count(project) == 5
