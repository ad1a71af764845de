import csv
import io
import json

import krippendorff
import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.domain import agreement, freshness, review
from annotation.models import Vote
from tests.annotation.crowds import NAMES, simulate
from tests.factories import (
    answer,
    api_client,
    api_url,
    make_items,
    make_member,
    make_project,
    make_votes,
    run_jobs,
)

pytestmark = pytest.mark.django_db

PAGES = [
    "agreement/",
    "agreement/labels/",
    "agreement/pairs/",
    "annotators/",
    "review/",
    "review/rulings/",
    "gold/",
]


@pytest.fixture
def get(client, lead):
    client.force_login(lead.user)
    return lambda path: client.get(f"/p/{lead.project.slug}/{path}")


def command(*arguments):
    call_command("agreement", *arguments, stdout=(output := io.StringIO()))
    return output.getvalue()


@pytest.mark.parametrize("level", ["nominal", "ordinal"])
def test_the_command_gives_the_standard_alpha_and_flags_the_troll(level):
    project = make_project(ordered_labels=level == "ordinal")
    _, _, people = simulate(project, 60, [0.9, 0.9, 0.9, 0.33])
    matrix = [
        [int(given) for given in p.votes.order_by("item").values_list("answer", flat=True)] for p in people
    ]
    report = json.loads(command(project.slug, "--json"))
    assert report["alpha"] == pytest.approx(krippendorff.alpha(matrix, level_of_measurement=level))
    assert report["votes"] == 240
    assert [(card["name"], card["votes"]) for card in report["annotators"] if card["flagged"]] == [
        (people[3].name, 60)
    ]
    assert "Answers look random" in command(project.slug)


def test_without_overlap_it_explains_instead(project, get):
    assert json.loads(command(project.slug, "--json"))["alpha"] is None
    assert all(get(path).status_code == 200 for path in PAGES)
    simulate(project, 5, [1])
    assert "Only one annotator" in command(project.slug)
    assert "Only one annotator" in get("agreement/").text
    assert all(get(path).status_code == 200 for path in PAGES)


def test_a_project_without_labels_has_its_pages(client):
    lead = make_member(make_project(()), "lead")
    client.force_login(lead.user)
    assert all(client.get(f"/p/{lead.project.slug}/{path}").status_code == 200 for path in PAGES)


def test_pages_are_for_leads_and_survive_nonsense(project, annotator, client, get):
    _, _, people = simulate(project, 60, [0.9, 0.8, 0.3])
    paths = [*PAGES, f"annotators/{people[2].pk}/", "agreement/reliability.csv", "agreement/pairs.csv"]
    for path in paths:
        for junk in ("", "9" * 30, "%00", "-1"):
            names = (
                "page",
                "rows",
                "columns",
                "list",
                "passed",
                "ruled",
                "before",
                "sort",
                "show",
                "q",
                "item",
            )
            assert get(f"{path}?{'&'.join(f'{name}={junk}' for name in names)}").status_code == 200
    assert "items/?ids=" in get(f"agreement/pairs/{people[0].pk}/{people[2].pk}/").url
    client.force_login(annotator.user)
    assert {get(path).status_code for path in paths} == {403}
    calls = ["agreement/", "progress/", "annotators/", "review/", "rulings/", "gold/", "qualification/rules/"]
    assert {api_client(annotator).get(api_url(project, path)).status_code for path in calls} == {403}


def test_the_table_for_a_paper_has_sizes_intervals_and_the_version(project, get):
    simulate(project, 40, [0.9, 0.9, 0.9])
    rows = list(csv.DictReader(get("agreement/reliability.csv").getvalue().decode("utf-8-sig").splitlines()))
    assert len(rows) == 4 + 3
    first = rows[0]
    assert (first["items"], first["votes"], first["annotators"], first["convention_version"]) == (
        "40",
        "120",
        "3",
        "1",
    )
    assert float(first["low_95"]) < float(first["value"]) < float(first["high_95"])
    assert len(get("agreement/pairs.csv").getvalue().splitlines()) == 1 + 3


def test_rounds_and_the_trend_show_agreement_rising(project, get):
    simulate(project, 50, [0.6, 0.6])
    Vote.objects.update(ended=Vote.Ended.ROUND)
    project.round = 2
    project.save(update_fields=["round"])
    simulate(project, 50, [0.6, 0.6])
    simulate(project, 50, [1, 1])
    report = agreement.ready(project)[0].report
    assert [row["alpha"]["n"] for row in report["rounds"]] == [50, 100]
    assert (
        report["rounds"][0]["alpha"]["value"]
        < report["rounds"][1]["alpha"]["value"]
        == report["alpha"]["value"]
    )
    assert [point["alpha"]["value"] == 1 for point in report["trend"]] == [False, False, True, True]
    assert "By round" in get("agreement/").text


def test_votes_on_gold_score_people_but_do_not_count_as_agreement(project, lead):
    _, _, people = simulate(project, 10, [1, 1])
    known = make_items(project, 4, gold=["mixed"] * 4)
    make_votes(
        project,
        [(p, item, name) for item in known for p, name in zip(people, ["mixed", "positive"], strict=True)],
    )
    report = api_client(lead).get(api_url(project, "agreement/")).json()
    assert (report["alpha"], report["extra_votes"]) == (1, 8)
    assert [card["gold_accuracy"] for card in report["annotators"]] == [1, 0]


def test_a_large_project_is_read_from_stored_results_that_show_their_age(project, get, client, monkeypatch):
    monkeypatch.setattr(freshness, "SMALL_VOTES", 0)
    simulate(project, 30, [0.7, 0.7])
    assert "Not worked out yet" in get("agreement/").text

    def queries():
        client.post(f"/p/{project.slug}/agreement/refresh/")
        run_jobs()
        with CaptureQueriesContext(connection) as made:
            assert all("up to date" in get(path).text for path in PAGES[:5])
        return len(made)

    few = queries()
    simulate(project, 60, [0.7] * 20)
    assert "later changes are not in it yet" in get("review/").text
    assert queries() <= few + 4  # The trend and the blocks of pairs appear.


def test_review_lists_the_most_doubtful_first_with_notes(project, lead):
    _, _, people = simulate(project, 20, [1, 1, 1])
    close, tied, noted, skipped = make_items(project, ["close", "tied", "noted", "skipped"])
    (imported,) = make_items(project, ["imported"], imported=["mixed"])
    cast = [
        (people[0], close, "mixed"),
        *zip(people, [tied] * 3, NAMES, strict=True),
        (people[0], noted, "mixed"),
    ]
    make_votes(
        project, [*cast, (people[1], close, "positive"), *((person, skipped, None) for person in people)]
    )
    noted.votes.update(unsure=True, note="Sarcasm?")
    ids = {name: [int(answer(project, name))] for name in NAMES}
    review.set_suspects(
        project=project,
        suspects=[{"item": imported.pk, "given": ids["mixed"], "suggested": ids["positive"], "score": 0.9}],
    )
    client = api_client(lead)

    def listed(name):
        return client.get(api_url(project, f"review/?list={name}")).json()["items"]

    assert [case["text"] for case in listed("disputed")] == ["tied", "close"]
    assert listed("unsure")[0]["votes"][0]["note"] == "Sarcasm?"
    assert [case["text"] for case in listed("skipped")] == ["skipped"]
    assert listed("suspects")[0]["suggested"] == ["positive"]
    made = [
        client.post(api_url(project, "rulings/"), {"item": item.pk, "labels": ["mixed"]}, format="json")
        for item in (tied, imported)
    ]
    assert ([case["text"] for case in listed("disputed")], listed("suspects")) == (["close"], [])
    assert client.delete(api_url(project, f"rulings/{made[0].json()['id']}/")).status_code == 204
    assert len(listed("disputed")) == 2


def test_nothing_of_another_project_can_be_reached(project, lead, client, get):
    other = make_project(name="Other")
    (item,), _, (person,) = simulate(other, 1, [1])
    api = api_client(lead)
    assert (
        api.post(
            api_url(project, "rulings/"), {"item": item.pk, "labels": ["mixed"]}, format="json"
        ).status_code
        == 404
    )
    assert (
        api.put(api_url(project, f"gold/{item.pk}/"), {"labels": ["mixed"]}, format="json").status_code == 404
    )
    assert api.post(api_url(project, f"annotators/{person.pk}/exclusion/")).status_code == 404
    assert {get(path).status_code for path in (f"review/?item={item.pk}", f"annotators/{person.pk}/")} == {
        404
    }
    for chosen in (person.pk, "9" * 30, "x"):
        assert client.post(f"/p/{project.slug}/annotators/exclude/", {"member": chosen}).status_code == 400
