import csv
import io
import re
import time
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from accounts.domain import users
from accounts.models import User
from annotation.domain import guest_links, moderation, qualification, rules
from annotation.models import Member, Vote
from annotation.models.crowd import Guest, GuestLink, Outcome
from tests.annotation.crowd_factories import add_items, enter, make_link, wrongly
from tests.factories import answer, api_client, api_url, make_member, make_project

pytestmark = pytest.mark.django_db

CODES = {outcome: outcome.upper() for outcome in Outcome.values}


@pytest.fixture
def link(project):
    add_items(project, 60)
    return make_link(project, votes_per_guest=12, max_guests=3, exits=CODES)


def exit_path(guest, reason=""):
    return f"/p/{guest.member.project.slug}/guest/exit/?reason={reason}"


def code_of(response):
    return re.search(r'id="code"[^>]* value="([^"]*)"', response.text)[1]


def code_for(guest, reason=""):
    return code_of(guest.client.get(exit_path(guest, reason)))


def test_a_guest_gives_exactly_the_votes_asked_for_and_gets_the_code(link):
    guest = enter(link)
    guest.vote(skip=True)

    assert guest.label(50) == 12
    assert code_for(guest, "done") == code_for(guest, "stopped") == "DONE"
    assert guest.call("queue/").json()["code"] == "finished"


def test_items_that_were_given_back_cannot_be_used_to_pass_the_cap(project, link):
    guest = enter(link)
    guest.call("queue/")
    earlier = guest.held
    guest.client.delete(api_url(project, "queue/"))
    enter(link, "p2").call("queue/")
    assert guest.label(50) == 12

    assert guest.vote(item=earlier[0]).json()["code"] == "finished"
    assert guest.member.votes.count() == 12


def test_claiming_to_be_done_gives_no_code(link):
    guest = enter(link)
    guest.label(3)

    for reason in ("done", "paused", "finished"):
        assert guest.client.get(exit_path(guest, reason)).status_code == 302
    assert Guest.objects.get().outcome == ""


def test_stopping_is_confirmed_and_gives_the_items_back(link):
    guest = enter(link)
    guest.label(2)
    assert "Stop here?" in guest.client.get(exit_path(guest, "stopped")).text
    assert guest.vote().status_code == 200

    assert code_of(guest.client.post(exit_path(guest, "stopped"))) == "OPTED_OUT"
    assert not guest.member.leases.filter(state="held").exists()
    assert guest.vote().status_code == 403


def test_declining_gives_a_code_and_stores_nothing(link):
    assert (
        code_of(Client().post(f"{link.get_absolute_url()}?PROLIFIC_PID=p1", {"decline": ""})) == "OPTED_OUT"
    )
    assert not User.objects.exists()


def test_a_guest_who_runs_out_of_items_gets_a_code(project):
    add_items(project, 4)
    guest = enter(make_link(project, exits=CODES))

    assert guest.label(50) == 4
    assert code_for(guest, "done") == "NO_WORK"


def test_a_guest_who_only_skips_does_not_see_the_whole_project(project):
    add_items(project, 100)
    guest = enter(make_link(project, votes_per_guest=4, exits=CODES))

    while guest.vote(skip=True).status_code == 200 and guest.held:
        pass

    assert guest.member.votes.count() < 40
    assert code_for(guest, "done") == "NO_WORK"


def test_a_paused_guest_gets_a_code_and_can_finish_once_reinstated(project, lead):
    add_items(project, 80, gold=30)
    guest = enter(make_link(project, votes_per_guest=40, exits=CODES))
    given = guest.label(40, wrongly)
    assert code_for(guest, "paused") == "PAUSED"

    moderation.decide(member=Member.objects.get(pk=guest.member.pk), standing="good", actor=lead)

    assert given + guest.label(40) == 40
    assert code_for(guest, "done") == "DONE"


def test_a_guest_who_fails_the_test_is_screened_out_with_a_code(project, link):
    add_items(project, 0, gold=3)
    qualification.configure(project=project, actor=None, required=True, practice_items=0, test_items=1)
    guest = enter(link)
    assert guest.call("queue/").json()["code"] == "qualification"
    question = qualification.start(member=guest.member).next
    qualification.answer(member=guest.member, number=1, answer=answer(project, wrongly(vars(question.item))))

    assert code_of(guest.client.get(f"/p/{project.slug}/qualification/", follow=True)) == "SCREENED_OUT"


def test_an_exit_can_be_an_address_that_carries_the_id(project):
    add_items(project, 5)
    exits = {"done": "https://example.org/done?cc=7&pid={participant}"}
    guest = enter(make_link(project, votes_per_guest=1, exits=exits), "a@b")
    guest.label(1)

    assert guest.client.get(exit_path(guest)).url == "https://example.org/done?cc=7&pid=a%40b"


@pytest.mark.parametrize("way", ["https://", "example.org/done", "javascript://x"])
def test_an_exit_that_is_neither_code_nor_address_is_refused(project, lead, way):
    refused = api_client(lead).post(
        api_url(project, "guest-links/"), {"name": "Pilot", "exits": {"done": way}}
    )

    assert "neither a short code nor a full address" in refused.json()["detail"]


@pytest.mark.parametrize("why", ["full", "expired", "revoked", "id taken"])
def test_whoever_is_turned_away_gets_a_code_and_no_account(link, why):
    enter(link, "p1")
    changes = {
        "full": {"max_guests": 1},
        "expired": {"expires_at": timezone.now()},
        "revoked": {"revoked": True},
    }
    GuestLink.objects.update(name="Pilot", **changes.get(why, {}))
    browser = Client()
    path = f"{link.get_absolute_url()}?participantId={'P1' if why == 'id taken' else 'p2'}"

    assert code_of(browser.get(path)) == code_of(browser.post(path)) == "NO_WORK"
    assert User.objects.count() == 1
    assert browser.post(api_url(link.project, "queue/")).status_code == 401


def test_the_same_browser_goes_on_where_it_was(project, link):
    guest = enter(link)
    guest.client.post(f"/p/{project.slug}/guest/convention/")

    again = guest.client.get(f"{link.get_absolute_url()}?PROLIFIC_PID=p1", follow=True)

    assert again.redirect_chain[-1][0] == f"/p/{project.slug}/label/"
    assert Guest.objects.count() == 1


def test_a_lead_can_let_a_guest_resume_elsewhere_once(project, link, lead):
    guest = enter(link)
    User.objects.update(last_login=timezone.now() - timedelta(minutes=5))
    url = api_client(lead).post(api_url(project, f"guests/{guest.member.pk}/resume/")).json()["link"]
    browser = Client()
    assert browser.get(url).status_code == 200

    browser.post(url)

    assert browser.post(api_url(project, "queue/")).status_code == 200
    assert Client().post(url).status_code == 404


def test_an_unfilled_placeholder_is_no_id(link):
    path = f"{link.get_absolute_url()}?PROLIFIC_PID={{{{%25PROLIFIC_PID%25}}}}"

    assert "Your participant id" in Client().post(path).text
    assert "without spaces" in Client().post(path, {"participant": "a b"}).text
    Client().post(path, {"participant": " 5f3a "})
    assert Guest.objects.get().participant == "5f3a"


def test_revoking_leads_guests_at_work_to_their_exit(project, link, lead):
    guest = enter(link)
    guest.label(2)

    assert api_client(lead).delete(api_url(project, f"guest-links/{link.pk}/")).status_code == 204

    assert guest.vote().json()["code"] == "finished"
    assert code_for(guest, "finished") == "NO_WORK"
    assert Vote.objects.counted(project).count() == 2


def test_after_expiry_the_outbox_is_still_taken_but_nothing_new_is_served(link):
    guest = enter(link)
    guest.call("queue/")
    Member.objects.update(limit_overrides=guest.member.limit_overrides | {"until": time.time() - 7200})

    assert guest.client.get(exit_path(guest)).status_code == 302  # As when they open the link again.
    assert guest.label(50) == 10
    assert code_for(guest, "done") == "NO_WORK"


def test_sign_ups_are_limited_by_address(project, link):
    rules.configure(project=project, actor=None, sign_ups_per_hour=1)
    enter(link, "p1")

    refused = Client().post(f"{link.get_absolute_url()}?workerId=p2", HTTP_X_FORWARDED_FOR="192.0.2.1")

    assert (refused.status_code, refused.has_header("Retry-After")) == (429, True)
    assert 'name="decline"' in refused.text
    assert "You can begin in" in refused.text
    enter(link, "p2", REMOTE_ADDR="192.0.2.1")


def test_guests_see_nothing_else(project, link):
    guest, other = enter(link), make_project()
    pages = [
        "",
        "items/",
        "my-votes/",
        "annotators/",
        "crowd/",
        "audit/",
        f"crowd/links/{link.pk}/guests.csv",
    ]
    calls = ["", "members/", "guest-links/", "guests/", "audit/"]
    paths = ["/", "/accounts/", "/api/v1/keys/", *(f"/p/{project.slug}/{page}" for page in pages)]
    paths += ["/accounts/password/set/", "/accounts/two-factor/"]

    for path in paths + [api_url(project, call) for call in calls]:
        assert guest.client.get(path).status_code == 403, path
    assert guest.client.post(api_url(other, "queue/")).status_code == 404


def test_a_lead_who_tries_the_link_stays_signed_in(link, lead, client):
    client.force_login(lead.user)
    path = f"{link.get_absolute_url()}?PROLIFIC_PID=p1"

    assert "This is what guests see" in client.get(path).text
    assert client.post(path).status_code == 403


def test_the_lead_exports_who_did_how_much_and_how_well(project, lead, client):
    add_items(project, 90, gold=30)
    link = make_link(project, votes_per_guest=30, exits=CODES)
    good, bad = enter(link, "good"), enter(link, "bad")
    enter(link, "idle")
    good.vote(skip=True), good.label(30), code_for(good)
    given = bad.label(30, wrongly)
    code_for(bad)
    client.force_login(lead.user)

    file = client.get(f"/p/{project.slug}/crowd/links/{link.pk}/guests.csv")

    rows = csv.DictReader(io.StringIO(b"".join(file.streaming_content).decode()))
    names = ("participant", "outcome", "code", "votes", "skips", "gold_accuracy")
    assert [tuple(row[name] for name in names) for row in rows] == [
        ("good", "done", "DONE", "30", "1", "1.0"),
        ("bad", "paused", "PAUSED", str(given), "0", "0.0"),
        ("idle", "unfinished", "", "0", "0", ""),
    ]
    assert "Guest good" in client.get(f"/p/{project.slug}/crowd/links/{link.pk}/").text


def test_erasing_a_guest_forgets_their_id(project, link):
    users.erase(user=enter(link, "5f3a").member.user)

    assert "5f3a" not in str(guest_links.work(guest_links.guests_of(project)))


def test_another_projects_lead_cannot_reach_the_link(link):
    stranger = make_member(make_project(), "lead")
    client = api_client(stranger)

    assert client.delete(api_url(stranger.project, f"guest-links/{link.pk}/")).status_code == 404
    assert client.get(api_url(stranger.project, f"guests/?link={link.pk}")).status_code == 404
