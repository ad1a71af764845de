import html
import re
from itertools import chain

import pytest
from django.test import Client

from annotation.domain import projects
from annotation.models import Item
from tests.factories import make_items, make_member, make_project, run_jobs
from tests.training.run_factories import CUES, FILLER, add_labelled, labelled_project, reviews, trained_run
from training.domain import plans, run_files, runs

pytestmark = pytest.mark.django_db

RUNS = "/p/reviews/runs/"
TABS = ["", "confidence/", "errors/", "explain/", "curve/", "models/", "share/", "items/", "report/"]
SCRIPT = "<script>alert(1)</script>"


def signed_in(project, role="admin"):
    client = Client()
    client.force_login(make_member(project, role).user)
    return client


def text_of(response):
    assert response.status_code == 200
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


@pytest.fixture
def project(settings):
    """With a wrong label on each side."""
    settings.EMBEDDING_MODEL = ""
    project = labelled_project()
    add_labelled(project, [("awful bland rude Quimby " + SCRIPT, "positive")])
    add_labelled(project, [("lovely superb friendly Zorblat", "negative")], is_test=True)
    return project


@pytest.fixture
def client(project):
    return signed_in(project)


def test_an_admin_starts_a_run_waits_and_gets_the_dashboard(client):
    assert "No runs yet" in text_of(client.get(RUNS))
    assert "No worker is running" in text_of(client.post(RUNS + "start/", follow=True))
    run_jobs()
    shown = text_of(client.get(RUNS + "1/"))
    for part in ("on 31 unseen items", "Weighted", "Fold 5", "Hold-out", "Confusion matrix", "delicious"):
        assert part in shown
    assert "The served model is refitted on all 92 labels" in shown
    assert "the last doubling changed macro-F1" in text_of(client.get(RUNS + "1/curve/"))


def test_the_verdict_follows_todays_goal(project, client):
    trained_run(project)
    plans.update(project=project, actor=None, goal=0.999)
    assert "the goal of 0.999" in text_of(client.get(RUNS + "1/"))


def test_the_form_saves_its_settings_checks_the_data_and_keeps_what_was_typed(project, client):
    typed = {
        "model": "svm",
        "folds": 3,
        "seed": 4,
        "goal": 0.8,
        "label_floor": 0.4,
        "masked": "Acme\r\nref no",
    }
    client.post(RUNS + "new/", typed | {"check": ""})
    run_jobs()
    assert "There are 92 labelled items" in text_of(client.get(RUNS + "new/"))
    refused = text_of(client.post(RUNS + "new/", typed | {"test_share": 99}))
    assert "between 5% and 90%" in refused
    assert "ref no" in refused
    assert client.post(RUNS + "new/", typed).url == RUNS + "1/"
    assert (
        runs.find(project, 1).settings.items()
        >= {"model": "svm", "seed": 4, "masked": ["acme", "ref no"]}.items()
    )
    assert plans.of(project).label_floor == 0.4


def test_every_cell_and_point_leads_to_as_many_items_as_it_says(project, client):
    trained_run(project)
    pages = client.get(RUNS + "1/").text + client.get(RUNS + "1/confidence/").text
    cells = re.findall(r'<a href="([^"]+/items/\?[^"]+)">(\d+)</a>', pages)
    points = re.findall(r'<a href="([^"]+/items/\?band=\d)" aria-label="[^"]* on (\d+) items', pages)
    assert len(cells) >= 8
    assert points
    for url, count in cells + points:
        assert len(client.get(html.unescape(url)).context["rows"]) == int(count)
    assert "Zorblat" in text_of(client.get(RUNS + "1/items/?wrong=1"))


def test_automation_is_worked_out_for_any_precision(project, client):
    stored = run_files.report(trained_run(project))["automation"]
    assert client.get(RUNS + "1/confidence/?precision=95").context["board"].automation() == stored
    rows = client.get(RUNS + "1/confidence/?precision=100").context["board"].automation()
    assert [row["target"] for row in rows[-2:]] == [0.99, 1]


def test_a_text_or_an_item_is_explained_with_parts_that_add_up(project, client):
    trained_run(project)
    typed = f"so rude {SCRIPT} {' '.join(FILLER[:12])}"
    response = client.post(RUNS + "1/explain/", {"text": typed})
    why = response.context["explanation"]
    assert "".join(piece["text"] for piece in why["pieces"]) == typed
    assert sum(value for _, value, _ in why["parts"]) == pytest.approx(why["score"], abs=1e-4)
    assert SCRIPT not in response.text
    item = Item.objects.filter(text__contains="superb").first()
    assert "Why positive gets" in text_of(client.get(RUNS + f"1/explain/?item={item.pk}"))


def test_models_are_compared_and_the_chosen_one_is_set_against_the_first_run(project, client):
    trained_run(project, folds=2, automatic=True)
    client.post(RUNS + "1/models/start/")
    run_jobs()
    assert "Most frequent label" in text_of(client.get(RUNS + "1/models/"))
    client.post(RUNS + "1/models/train/", {"model": "naive_bayes"})
    run_jobs()
    assert "F1 across runs" in text_of(client.get(RUNS))
    compared = text_of(client.get(RUNS + "compare/?old=1&new=2"))
    assert "On 31 shared test items" in compared
    assert "Model keywords naive_bayes" in compared


def test_the_report_needs_nothing_from_the_site(project, client):
    trained_run(project)
    report = client.get(RUNS + "1/report/")
    assert "attachment" in report["Content-Disposition"]
    assert not re.search(r"<script|<link|<form|href=|src=|url\(", report.text)
    assert all(part in report.text for part in (".heatmap", "<svg", "delicious", "Quimby"))


def test_the_public_link_shows_scores_but_no_texts_or_keywords_until_it_is_revoked(project, client):
    add_labelled(project, [(f"{text} xqmarker", "mixed") for text, _ in reviews(60, seed=3)])
    trained_run(project, masked=["hiddenword"])
    run_jobs()
    client.post(RUNS + "1/publish/")
    link = client.get(RUNS + "1/share/").context["link"]
    page = Client().get(link)
    assert "Confusion matrix" in text_of(page)
    private = [*chain(*CUES.values()), "quimby", "zorblat", "xqmarker", "hiddenword"]
    assert [word for word in private if word in page.text.lower()] == []
    assert "/p/" not in page.text
    client.post(RUNS + "1/publish/", {"revoke": ""})
    assert Client().get(link).status_code == 404


def test_a_public_link_dies_with_its_project(project):
    run = trained_run(project)
    runs.set_public(run=run, actor=None, public=True)
    projects.delete(project=project)
    assert Client().get(f"/reports/{run.public_token}/").status_code == 404


def test_leads_read_every_page_and_change_nothing_and_annotators_see_none(project):
    trained_run(project)
    lead, annotator = signed_in(project, "lead"), signed_in(project, "annotator")
    for path in [RUNS, *(f"{RUNS}1/{tab}" for tab in TABS)]:
        assert [each.get(path).status_code for each in (lead, annotator)] == [200, 403]
        assert SCRIPT not in lead.get(path).text
    actions = ["cancel", "reproduce", "curve/start", "models/start", "models/train", "publish", "delete"]
    for action in ["new", "start", "mask", "mask-leak", *(f"1/{action}" for action in actions)]:
        assert lead.post(f"{RUNS}{action}/").status_code == 403


def test_garbage_in_an_address_is_refused(project, client):
    trained_run(project)
    huge = "9" * 30
    paths = [
        f"{huge}/",
        f"1/labels/{huge}/",
        f"1/items/?true={huge}",
        "1/items/?threshold=nan",
        "compare/?old=%00",
    ]
    for path in [*paths, "1/items/?against=7", f"1/explain/?item={huge}"]:
        assert client.get(RUNS + path).status_code in (400, 404)


def test_many_labels_cost_no_more_queries_and_keep_the_matrix_small(django_assert_max_num_queries):
    names = [f"topic {number}" for number in range(150)]
    project = make_project(names)
    texts = [(f"cue{n % 150}x {' '.join(FILLER[n % 61 :][:3])} id{n}", names[n % 150]) for n in range(600)]
    add_labelled(project, texts[:150], is_test=True)
    add_labelled(project, texts[150:])
    run, client = trained_run(project, folds=2), signed_in(project)
    with django_assert_max_num_queries(12):
        page = client.get(RUNS + "1/")
    matrix = re.search(r'<table class="heatmap">.*?</table>', page.text, re.DOTALL)[0]
    assert matrix.count("<th ") == 300
    assert matrix.count("<a ") == len(run_files.report(run)["confusion"]["cells"])
    assert matrix.count("<td") < 1000


def test_a_multilabel_run_with_an_untested_label_says_why_it_has_no_score():
    project = make_project([*CUES, "rare"], kind="multilabel")
    pairs = [(text, [label]) for text, label in reviews(90)]
    add_labelled(project, pairs[:30], is_test=True)
    add_labelled(project, pairs[30:])
    make_items(project, ["lovely but rude", "nothing at all"], imported=[["positive", "rare"], []])
    run, client = trained_run(project), signed_in(project)
    pages = [*TABS, *(f"labels/{label}/" for label in run_files.report(run)["labels"])]
    shown = [text_of(client.get(f"{RUNS}1/{path}")) for path in pages]
    assert "rare 0 The model never gave this label. No scored item has this label." in shown[0]
    assert not any(re.search(r"\bnan\b", page, re.IGNORECASE) for page in shown)
