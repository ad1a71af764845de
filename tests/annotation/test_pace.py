import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import pytest
from django.test import Client

from accounts import limits
from annotation.domain import holdings, moderation, pace, public_ids, rules
from annotation.models import Vote
from tests.annotation.crowd_factories import Worker, add_items, enter, make_link
from tests.factories import api_client, api_url, make_member, make_project
from tests.servers import Redis
from tests.site import Site, answers, free_port, wait_for

pytestmark = pytest.mark.django_db

PREPARE = """
from accounts.domain import keys, users
from annotation.domain import imports, members, projects
project = projects.create(name="race", label_names=["a", "b"], votes_per_minute=50, min_seconds=None)
imports.import_file(project=project, path={file!r})
user = users.create(username="ann")
members.add(project=project, user=user, role="annotator", actor=None)
for name in ("one", "other"):
    print(keys.create(user=user, name=name)[1])
"""


def worker(*, role="annotator", items=60, **settings):
    project = make_project(**settings)
    add_items(project, items)
    return Worker(make_member(project, role))


def next_second(person):
    for rule in rules.STRIKES:
        limits.Tally("struck", rule, person.member.pk, seconds=1).clear()


def end_wait(person):
    item = public_ids.reveal(person.member.project, person.held[0]["id"])
    limits.Tally("told to wait", person.member.pk, item, seconds=1).clear()


def hammer(script, clock):
    """Ten seconds of sending without a pause, whatever the answer."""
    for _ in range(10):
        script.label(10)
        for _ in range(pace.SENDERS):
            script.vote()
        clock.now += 1
        next_second(script)


@pytest.fixture
def clock(monkeypatch):
    """The queue's clock, which stands still until the test moves it. Waits last until the test ends them."""
    monkeypatch.setattr(pace, "Tally", lambda *name, seconds: limits.Tally(*name, seconds=limits.DAY))
    stopped = SimpleNamespace(now=time.time(), time=lambda: stopped.now)
    monkeypatch.setattr(holdings, "time", stopped)
    return stopped


@pytest.fixture
def own_redis():
    if not Redis.path():
        pytest.skip("redis-server is not on PATH")
    with Redis() as server:
        yield server


def test_a_limit_follows_the_person_to_another_key_and_address():
    ann = worker(votes_per_minute=5)
    assert ann.label(9) == 5

    ann.client = api_client(ann.member)
    ann.client.defaults["REMOTE_ADDR"] = "192.0.2.7"
    refused = ann.vote()

    assert (refused.status_code, refused.json()["code"]) == (429, "limited")
    assert 1 <= int(refused["Retry-After"]) <= 60
    assert Worker(make_member(ann.member.project)).label(9) == 5


def test_skips_have_a_limit_of_their_own():
    ann = worker(votes_per_minute=1, skips_per_minute=2)

    assert [ann.vote(skip=True).status_code for _ in range(3)] == [200, 200, 429]
    assert ann.vote().status_code == 200


def test_by_default_only_guests_have_a_daily_limit():
    ann = worker(guest_votes_per_day=4)
    guest = enter(make_link(ann.member.project))

    assert (ann.label(9), guest.label(9)) == (9, 4)
    assert int(guest.vote()["Retry-After"]) > 80_000


@pytest.mark.parametrize(
    ("own", "taken"), [({"votes_per_minute": 7}, 7), ({"votes_per_minute": None}, 9), ({}, 3)]
)
def test_a_member_can_have_limits_of_their_own(own, taken):
    ann = worker(votes_per_minute=3)
    project = ann.member.project
    lead = api_client(make_member(project, "lead"))
    path = api_url(project, f"members/{ann.member.pk}/limits/")
    lead.put(path, {"votes_per_minute": 1})

    assert lead.put(path, own).json() == lead.get(path).json() == own
    assert ann.label(9) == taken
    assert lead.put(path, {"predictions_per_minute": None}).status_code == 403


def test_a_guests_own_limits_leave_their_cap_alone(project, lead):
    add_items(project, 20)
    guest = enter(make_link(project, votes_per_guest=4))

    moderation.set_overrides(member=guest.member, actor=lead, votes_per_day=None)

    assert guest.label(9) == 4


def test_the_minimum_time_holds_for_each_item_of_a_batch(clock):
    ann = worker(min_seconds=2)
    early = ann.vote()
    assert (early.status_code, early["Retry-After"]) == (429, "2")

    clock.now += 7

    assert ann.label(9) == 3
    clock.now += 1.01
    assert ann.label(9) == 1


def test_a_fast_honest_annotator_is_never_refused(clock):
    ann = worker(min_seconds=0.3)
    ann.call("queue/")

    for seconds in [0.7, 0.1, 0.35, 0.2] * 12:
        clock.now += seconds
        assert ann.vote().status_code == 200


def test_an_outbox_that_empties_after_an_hour_offline_loses_no_vote(clock):
    ann = worker(min_seconds=0.3, votes_per_minute=120)
    ann.call("queue/")
    outbox = ann.held

    clock.now += 3600

    assert [ann.vote(item=item).status_code for item in outbox] == [200] * 10
    assert (Vote.objects.counted(ann.member.project).count(), ann.standing) == (10, "good")


@pytest.mark.parametrize(("role", "standing"), [("annotator", "paused"), ("lead", "good")])
def test_someone_who_keeps_answering_too_fast_is_paused(clock, role, standing):
    script = worker(role=role, min_seconds=0.3)
    assert script.standing == "good"

    hammer(script, clock)

    assert script.standing == standing


def test_a_script_at_full_speed_that_waits_as_told_loses_no_vote(clock):
    script = worker(min_seconds=0.3)
    script.call("queue/")

    while script.held:
        if (response := script.vote()).status_code != 200:
            assert response.status_code == 429
            clock.now += int(response["Retry-After"])
            end_wait(script), next_second(script)

    assert (Vote.objects.counted(script.member.project).count(), script.standing) == (60, "good")


def test_null_lifts_a_limit_and_its_pause(clock):
    script = worker(min_seconds=0.3, votes_per_minute=2)
    project = script.member.project
    lifted = {"min_seconds": None, "votes_per_minute": None}

    assert api_client(make_member(project, "lead")).patch(api_url(project, ""), lifted).status_code == 200

    assert (script.label(60), script.standing) == (60, "good")


def test_a_reading_clock_that_was_added_to_in_two_stores_holds_nobody_up(clock):
    ann = worker(min_seconds=2)
    ann.call("queue/")
    limits.Tally("reading clock", ann.member.pk, seconds=600).add(int(2000 * clock.now))

    clock.now += 5

    assert ann.label(9) == 2
    assert ann.vote()["Retry-After"] in ("1", "2")


@pytest.mark.parametrize("settings", [{"votes_per_minute": 2}, {"min_seconds": 5}, {"min_seconds": 0.3}])
def test_only_a_client_that_ignores_retry_after_is_paused(clock, settings):
    ann = worker(**settings)
    bob = Worker(make_member(ann.member.project))
    ann.label(3), bob.label(3)

    for _ in range(15):
        # Two tabs of hers are told to wait, and do.
        assert [ann.vote().status_code for _ in range(2)] == [429, 429]
        end_wait(ann)
        bob.vote()
        next_second(ann), next_second(bob)

    assert (ann.standing, bob.standing) == ("good", "paused")


def test_a_rule_that_is_switched_off_pauses_nobody(clock):
    script = worker(min_seconds=0.3)
    project = script.member.project
    changed = api_client(make_member(project, "lead")).patch(
        api_url(project, "rules/"), {"hasty_votes": None}
    )
    assert changed.json() == {
        "gold_misses": 3,
        "hasty_votes": None,
        "ignored_waits": 10,
        "sign_ups_per_hour": 30,
    }

    hammer(script, clock)

    assert script.standing == "good"


def test_without_redis_members_label_visitors_are_refused_and_the_admin_is_told(own_redis, settings, caplog):
    ann = worker(votes_per_minute=5)
    project = ann.member.project
    door = make_link(project, needs_id=False).get_absolute_url()
    admin = Client()
    admin.force_login(make_member(project, "admin").user)
    settings.REDIS_URL = own_redis.url
    assert ann.label(2) == 2

    own_redis.kill()

    assert ann.label(9) == 5
    assert Client().post(door).status_code == 503
    assert b"Redis cannot be reached" in admin.get(f"/p/{project.slug}/moderation/").content
    assert "Redis is out of reach" in caplog.text

    own_redis.start()
    wait_for(limits.reachable, "the limits to be counted in Redis again")
    assert Client().post(door).status_code == 302


def test_32_threads_on_two_web_processes_get_exactly_50_votes_in(own_redis, settings, tmp_path):
    file = tmp_path / "items.csv"
    file.write_text("text\n" + "\n".join(f"Text {number}" for number in range(200)))
    with ExitStack() as stack:
        site = stack.enter_context(
            Site(tmp_path / "home", postgres=settings.DATABASE_URL, redis=own_redis.url)
        )
        site.run("migrate")
        keys = site.python(PREPARE.format(file=str(file))).split()
        clients = []
        for key in keys:
            port = free_port()
            site.start("web", "--port", port, "--processes", 1)
            wait_for(lambda: answers(f"http://127.0.0.1:{port}/healthz"), "a web process")  # noqa: B023
            base, headers = (
                f"http://127.0.0.1:{port}/api/v1/projects/race/",
                {"Authorization": f"Bearer {key}"},
            )
            clients.append(
                stack.enter_context(
                    httpx.Client(base_url=base, headers=headers, timeout=120, trust_env=False)
                )
            )
        items = clients[0].post("queue/").json()["items"]

        def vote(number):
            # Each has its own key and note, so that none is a repeat of another.
            body = {
                "item": items[number % 10]["id"],
                "labels": ["a"],
                "key": str(number),
                "note": str(number),
            }
            return clients[number % 2].post("votes/", json=body).status_code

        with ThreadPoolExecutor(32) as pool:
            statuses = Counter(pool.map(vote, range(96)))
        stored = site.python("from annotation.models import Vote; print(Vote.objects.count())")

    assert (statuses, int(stored)) == ({200: 50, 429: 46}, 50)


def test_a_figure_that_is_no_number_is_refused(project, lead, annotator):
    client = api_client(lead)
    add_items(project, 5)

    responses = [
        client.patch(api_url(project, ""), {"min_seconds": "nan"}),
        client.put(api_url(project, f"members/{annotator.pk}/limits/"), {"min_seconds": "nan"}),
        client.post(api_url(project, "batches/"), {"platform": "mturk", "gold_share": "nan"}),
    ]

    assert [response.status_code for response in responses] == [400] * 3
