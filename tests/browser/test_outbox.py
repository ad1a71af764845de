"""A vote lands on the text that was on screen, exactly once, whatever happens on the way."""

import time

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotation.domain import members, projects
from annotation.models import Item, Lease, Vote
from tests.browser.labelling import answer_with, open_screen, saved_votes, shown
from tests.factories import PASSWORD, make_items, make_member
from tests.site import wait_for

VOTES = "**/votes/"


@pytest.fixture
def page(page_as, project, annotator):
    make_items(project, 30)
    return open_screen(page_as(annotator), project)


def vote_thrice(page):
    return {
        answer_with(page, key): [name] for key, name in (("1", "positive"), ("2", "negative"), ("3", "mixed"))
    }


def sign_in_again(page, member):
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Sign in in a new tab").click()
    tab = opened.value
    tab.locator("[name=login]").fill(member.user.username)
    tab.locator("[name=password]").fill(PASSWORD)
    with tab.expect_navigation():
        tab.keyboard.press("Enter")
    tab.close()


def test_labelling_goes_on_without_a_connection(page, project):
    page.context.set_offline(True)
    meant = vote_thrice(page)
    expect(page.locator("#saving")).to_have_text("3 votes not saved yet")
    expect(page.locator("#unsaved-list li")).to_have_text(list(meant))
    while page.locator("#text").text_content():
        meant[answer_with(page, "1")] = ["positive"]
    page.keyboard.press("2")  # No text is on screen, so this is no vote.
    Lease.objects.update(expires_at=0)
    page.context.set_offline(False)
    assert saved_votes(page, project) == meant
    assert Vote.objects.count() == len(meant) == 10
    assert shown(page) not in meant


def test_votes_and_undos_survive_a_reload(page, project):
    page.context.route(VOTES, lambda route: route.abort())
    meant = vote_thrice(page)
    meant[answer_with(page, "Backspace") and answer_with(page, "1")] = ["positive"]
    expect(page.locator("#trouble")).to_be_visible()
    page.reload()
    expect(page.locator("#saving")).to_have_text("5 votes not saved yet")
    page.context.unroute(VOTES)
    assert saved_votes(page, project) == meant
    assert shown(page) not in meant


def test_a_vote_whose_answer_is_lost_is_stored_once(page, project):
    def lose_the_answer(route):
        route.fetch()
        route.fulfill(status=502, body="Bad gateway")

    page.route(VOTES, lose_the_answer, times=2)
    meant = vote_thrice(page)
    assert saved_votes(page, project) == meant
    assert Vote.objects.count() == 3


def test_votes_wait_out_an_expired_sign_in_and_never_go_under_another_name(page, project, annotator):
    Session.objects.all().delete()
    meant = vote_thrice(page)
    expect(page.locator("#trouble")).to_contain_text("Your sign-in has expired")
    sign_in_again(page, make_member(project))
    with page.expect_response(lambda response: response.url.endswith("/screen/") and response.ok):
        page.evaluate("dispatchEvent(new Event('online'))")
    expect(page.locator("#saving")).to_have_text("3 votes not saved yet")
    Session.objects.all().delete()
    sign_in_again(page, annotator)
    assert saved_votes(page, project) == meant
    assert annotator.votes.count() == Vote.objects.count() == 3


def test_a_429_is_waited_out_even_across_a_reload(page, project):
    attempts = []

    def limit_once(route):
        attempts.append(time.time())
        if len(attempts) > 1:
            return route.continue_()
        return route.fulfill(
            status=429, headers={"Retry-After": "3"}, json={"detail": "Wait", "code": "limited"}
        )

    page.context.route(VOTES, limit_once)
    meant = vote_thrice(page)
    expect(page.locator("#trouble")).to_contain_text("work resumes in")
    page.reload()
    assert saved_votes(page, project) == meant
    assert Vote.objects.count() == 3
    assert attempts[1] - attempts[0] >= 3


def test_the_servers_own_limit_is_explained_and_loses_nothing(page, project):
    projects.update(project=project, actor=None, votes_per_minute=2)
    vote_thrice(page)
    expect(page.locator("#trouble")).to_contain_text("work resumes in")
    expect(page.locator("#saving")).to_have_text("1 vote not saved yet")
    assert Vote.objects.count() == 2


def test_an_answer_from_the_server_never_swaps_the_text(page, project):
    waiting = []
    page.route(VOTES, lambda route: waiting.append(route), times=1)
    first = answer_with(page, "1")
    second = shown(page)
    wait_for(lambda: shown(page) and waiting, "the vote to be sent")
    # The server takes the text back and gives it to nobody, so its answer no longer lists it.
    Lease.objects.filter(item__text=second).update(state="returned", expires_at=0)
    Item.objects.filter(text=second).update(slots=0)
    waiting[0].continue_()
    saved_votes(page, project)
    assert answer_with(page, "2") == second
    assert saved_votes(page, project) == {first: ["positive"], second: ["negative"]}


def test_a_second_tab_sends_the_same_outbox_without_doubling_it(page, project):
    page.route(VOTES, lambda route: route.abort())
    meant = vote_thrice(page)
    other = open_screen(page.context.new_page(), project)
    assert saved_votes(other, project) == saved_votes(page, project) == meant
    assert Vote.objects.count() == 3


def test_a_refused_vote_is_shown_and_does_not_block_the_rest(page, project):
    Item.objects.filter(text=shown(page)).delete()
    meant = vote_thrice(page)
    erased = next(iter(meant))
    del meant[erased]
    assert saved_votes(page, project) == meant
    expect(page.get_by_role("alert")).to_contain_text(erased)


def test_a_pause_stops_the_screen_and_keeps_the_vote(page, project, annotator):
    members.set_standing(member=annotator, standing="paused", actor=None)
    text = answer_with(page, "1")
    expect(page.locator("#trouble")).to_contain_text("on hold")
    page.keyboard.press("2")
    members.set_standing(member=annotator, standing="good", actor=None)
    page.reload()
    assert saved_votes(page, project) == {text: ["positive"]}


def test_leaving_gives_the_unseen_items_back(page, project):
    page.get_by_role("link", name="My votes").click()
    wait_for(lambda: not Lease.objects.filter(state="held").exists(), "the leases to return", seconds=20)
    assert Lease.objects.filter(state="returned").count() == 10
