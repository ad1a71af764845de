import itertools
import random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.domain import agreement, audit, label_changes, members, moderation, rules, rulings
from annotation.models import Item, Member, Vote
from tests.annotation.crowd_factories import Worker, add_items, make_link, rightly, wrongly
from tests.factories import answer, api_client, api_url, make_items, make_member, make_project, make_votes

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _seeded():
    random.seed(7)


@pytest.fixture
def troll(project):
    add_items(project, 120, gold=60)
    paused = Worker(make_member(project, name="troll"))
    paused.label(60, wrongly)
    return paused


def test_failing_gold_pauses_sets_votes_aside_and_reopens_their_items(project, troll):
    assert troll.vote().json()["code"] == "paused"
    assert 4 <= Vote.objects.filter(ended=None).count() <= 25
    assert not Vote.objects.counted(project).exists()
    assert Item.objects.filter(slots=1).count() == 120


def test_the_lead_sees_the_evidence_and_reinstates_in_one_step(project, lead, troll, client):
    client.force_login(lead.user)
    (case,) = api_client(lead).get(api_url(project, "moderation/")).json()["paused"]
    assert (case["name"], case["evidence"]["rule"]) == ("troll", "gold_misses")
    assert Item.objects.filter(pk__in=case["evidence"]["missed"], gold_answer__isnull=False).count() >= 4
    assert case["reason"] in client.get(f"/p/{project.slug}/moderation/").text

    client.post(f"/p/{project.slug}/moderation/{troll.member.pk}/", {"standing": "good"})

    assert Vote.objects.counted(project).count() == Vote.objects.count()
    assert "Reinstated" in client.get(f"/p/{project.slug}/audit/?member={troll.member.pk}").text


def test_after_reinstating_only_new_evidence_pauses(lead, troll):
    moderation.decide(member=troll.member, standing="good", actor=lead)
    misses = itertools.count()

    def three_more_misses(item):
        return wrongly(item) if "gold" in item["text"] and next(misses) < 3 else rightly(item)

    assert troll.label(30, three_more_misses) == 30
    assert troll.standing == "good"


def test_excluding_takes_one_step_and_is_for_leads(project, lead, annotator, admin):
    def exclude(subject, actor):
        path = api_url(project, f"members/{subject.pk}/standing/")
        return api_client(actor).put(path, {"standing": "excluded"}).status_code

    assert [exclude(lead, annotator), exclude(admin, lead), exclude(admin, admin)] == [403, 403, 400]
    assert exclude(annotator, lead) == 200
    assert [case.pk for case in moderation.cases(project, "excluded")] == [annotator.pk]


def test_an_annotator_who_is_nine_tenths_right_is_left_alone(project):
    add_items(project, 120, gold=60)
    ann, gold = Worker(make_member(project)), itertools.count()

    taken = ann.label(
        120, lambda item: wrongly(item) if "gold" in item["text"] and next(gold) % 10 == 0 else rightly(item)
    )

    assert (taken, ann.standing) == (120, "good")


def test_always_saying_no_is_caught_with_only_three_positive_gold_items():
    project = make_project(["no", "yes"], kind="binary")
    make_items(project, 100)
    make_items(project, 60, gold=["yes"] * 3 + ["no"] * 57)
    troll = Worker(make_member(project))

    assert troll.label(60, lambda item: "no") < 40
    assert "the same answer" in moderation.cases(project, "paused").get().reason


def test_a_good_start_does_not_shelter_someone_who_stops_trying():
    project = make_project(gold_share=0.5)
    add_items(project, 120, gold=120)
    ann = Worker(make_member(project))
    assert ann.label(120) == 120

    assert ann.label(60, wrongly) < 50
    assert "latest 24" in moderation.cases(project, "paused").get().reason


@pytest.mark.parametrize(
    ("others", "standing"),
    [
        pytest.param([(30, 0)] * 3, "paused", id="an easy task"),
        pytest.param([(16, 14)] * 3, "good", id="a hard task"),
        pytest.param([(11, 19)] * 3, "paused", id="only guessers so far"),
        pytest.param([(16, 14)] * 3 + [(1, 0)] * 3, "paused", id="a few who got there first"),
    ],
)
def test_nobody_must_do_better_than_the_better_annotators(others, standing):
    project = make_project(gold_share=0.5)
    add_items(project, 60, gold=45)
    gold = list(Item.objects.filter(gold_answer__isnull=False))
    for right, wrong in others:
        other, answers = make_member(project), [rightly] * right + [wrongly] * wrong
        make_votes(
            project, [(other, item, how(vars(item))) for item, how in zip(gold, answers, strict=False)]
        )
    agreement.refresh(project)
    ann, turn = Worker(make_member(project)), itertools.count()

    ann.label(70, lambda item: wrongly(item) if "gold" in item["text"] and next(turn) % 2 else rightly(item))

    assert ann.standing == standing


def test_with_the_gold_rule_off_nobody_is_paused(project):
    rules.configure(project=project, actor=None, gold_misses=None)
    add_items(project, 40, gold=30)

    assert Worker(make_member(project)).label(40, wrongly) == 40


def test_disagreeing_with_peers_only_flags(lead, client):
    project = lead.project
    add_items(project, 45)
    people = [make_member(project) for _ in range(4)]
    contrary = make_member(project, name="contrary")
    for person in [*people, contrary]:
        how = wrongly if person is contrary else rightly
        make_votes(project, [(person, item, how(vars(item))) for item in Item.objects.all()])
    client.force_login(lead.user)

    shown = client.get(f"/p/{project.slug}/moderation/")

    assert [person.name for person in shown.context["shown"]] == ["contrary"]
    assert shown.context["counts"] == {"paused": 0, "flagged": 1, "excluded": 0}


def test_limits_and_rules_are_saved_from_their_page(project, lead, annotator, client):
    client.force_login(lead.user)
    path = f"/p/{project.slug}/moderation/limits/"
    assert client.post(path, {"votes_per_minute": "-1", "min_seconds": "nan"}).status_code == 200

    client.post(path, {"votes_per_minute": 40, "hasty_votes": 5, "predictions_per_minute": 1})
    client.post(f"{path}own/?member={annotator.pk}", {"votes_per_minute": 0, "min_seconds": 1.5})

    project.refresh_from_db()
    assert (project.votes_per_minute, project.predictions_per_minute) == (40, 60_000)
    assert (rules.of(project).hasty_votes, rules.of(project).gold_misses) == (5, None)
    assert Member.objects.get(pk=annotator.pk).limit_overrides == {
        "votes_per_minute": None,
        "min_seconds": 1.5,
    }
    assert "votes per minute unlimited" in client.get(path).text


def test_the_audit_log_holds_roles_conventions_and_rulings_for_leads_only(project, admin, annotator):
    (item,) = make_items(project, 1)
    members.set_role(member=make_member(project, name="bob"), role="lead", actor=admin)
    label_changes.add_example(project=project, label=project.labels.first(), text="Lovely", actor=admin)
    rulings.rule_one(project=project, item_id=item.pk, answer=answer(project, "mixed"), actor=admin)

    entries = api_client(admin).get(api_url(project, f"audit/?member={admin.pk}")).json()["entries"]

    assert [(entry["action"], entry["actor"], entry["subject"]) for entry in entries[:3]] == [
        ("ruling", admin.name, None),
        ("convention", admin.name, None),
        ("role", admin.name, "bob"),
    ]
    assert api_client(annotator).get(api_url(project, "audit/")).status_code == 403


def test_the_audit_log_pages_through_one_topic_of_one_project(project, lead, client):
    for number in range(60):
        audit.record(project=project, actor=lead, action="deployment", summary=f"Deployed run {number}")
    audit.record(project=make_project(), actor=None, action="deployment", summary="Elsewhere")
    client.force_login(lead.user)
    path = f"/p/{project.slug}/audit/?action=deployment"

    first = client.get(path).context
    second = client.get(f"{path}&before={first['before']}").context

    assert [entry.summary for entry in first["entries"] + second["entries"]] == [
        f"Deployed run {number}" for number in reversed(range(60))
    ]
    assert second["before"] is None
    assert client.get(f"{path}%00&before={10**30}&member=x").status_code == 200


@pytest.mark.parametrize("page", ["moderation/?show=paused", "audit/"])
def test_pages_make_no_more_queries_with_more_people(project, lead, client, page):
    client.force_login(lead.user)

    def queries(people):
        for _ in range(people):
            moderation.decide(member=make_member(project), standing="paused", actor=lead)
        agreement.refresh(project)
        with CaptureQueriesContext(connection) as captured:
            assert client.get(f"/p/{project.slug}/{page}").status_code == 200
        return len(captured)

    assert queries(1) == queries(4)


@pytest.mark.parametrize(
    ("ticked", "standing"), [(["a"], "good"), (["a", "b", "c"], "good"), (["d"], "paused")]
)
def test_ticking_nearly_the_right_labels_is_no_miss(ticked, standing):
    project = make_project(list("abcdef"), kind="multilabel")
    make_items(project, 40)
    make_items(project, 20, gold=[["a", "b"], ["a", "c"]] * 10)
    ann = Worker(make_member(project))

    for _ in range(40):
        ann.vote(labels=ticked)

    assert ann.standing == standing


def test_garbage_is_refused_without_a_server_error(project, lead, client):
    add_items(project, 3)
    api, huge = api_client(lead), 10**30
    client.force_login(lead.user)
    door = make_link(project).get_absolute_url()

    responses = [
        api.put(api_url(project, f"members/{lead.pk}/limits/"), {"min_seconds": "nan"}),
        api.put(api_url(project, f"members/{lead.pk}/limits/"), {"votes_per_day": 0}),
        api.put(api_url(project, f"members/{huge}/standing/"), {"standing": "good"}),
        api.patch(api_url(project, "rules/"), {"gold_misses": huge}),
        api.post(api_url(project, "batches/"), {"platform": "mturk", "gold_share": "nan"}),
        api.post(api_url(project, "guest-links/"), {"name": "x", "exits": {"finished": "A"}}),
        api.post(api_url(project, f"guests/{huge}/resume/")),
        api.get(api_url(project, "audit/?action=%00")),
        client.get(f"{door}resume/{huge}/a-b/"),
        client.get(f"/p/{project.slug}/moderation/limits/own/?member={huge}"),
    ]

    assert {response.status_code for response in responses} == {400, 404}
