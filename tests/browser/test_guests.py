from playwright.sync_api import expect

from annotation.domain import moderation, qualification
from annotation.models import Vote
from annotation.models.crowd import Guest
from tests.annotation.crowd_factories import LABELS, add_items, make_link
from tests.browser.labelling import answer_with, shown
from tests.browser.tools import serious_faults


def key_for(text):
    return str(LABELS.index(text.split()[0]) + 1)


def test_a_guest_goes_from_the_link_to_the_completion_code(project, lead, page_as, new_page):
    add_items(project, 20, gold=9)
    qualification.configure(project=project, actor=None, required=True, practice_items=0, test_items=2)
    office = page_as(lead)
    office.goto(f"/p/{project.slug}/crowd/")
    office.get_by_role("link", name="New guest link").click()
    for field, value in {
        "Name": "Pilot",
        "Votes per guest": "5",
        "Content warning": "Rude words.",
        "Done": "C0FFEE",
    }.items():
        office.get_by_label(field, exact=True).fill(value)
    office.get_by_role("button", name="Make link").click()

    page = new_page()
    page.goto(f"{office.get_by_label('Guest link').input_value()}?PROLIFIC_PID=5f3a&STUDY_ID=1")
    expect(page.get_by_text("Rude words.")).to_be_visible()
    assert not serious_faults(page)
    page.get_by_role("button", name="I agree, begin").click()
    expect(page.get_by_role("heading", name="negative")).to_be_visible()
    page.goto(page.url.split("/p/")[0])  # Straying from the task is no dead end.
    page.get_by_role("link", name="Back to your task").click()
    page.get_by_role("button", name="I have read it").click()
    page.get_by_role("button", name="Start").click()
    for number in (1, 2):
        expect(page.get_by_text(f"{number} of 2")).to_be_visible()
        page.locator(".options button", has_text=page.locator(".subject").text_content().split()[0]).click()
    page.get_by_role("link", name="Start labelling").click()
    for _ in range(5):
        answer_with(page, key_for(shown(page)))

    expect(page.get_by_label("Your completion code")).to_have_value("C0FFEE")
    assert Vote.objects.counted(project).count() == 5
    office.reload()
    expect(office.get_by_role("row", name="Guest 5f3a")).to_contain_text("Done")


def test_a_paused_guest_gets_a_code_and_loses_no_vote_unawares(project, lead, live_server, new_page):
    add_items(project, 20)
    link = make_link(project, needs_id=False, votes_per_guest=1, exits={"paused": "HOLD", "done": "DONE"})
    page = new_page()
    page.goto(live_server.url + link.get_absolute_url())
    page.get_by_role("button", name="I agree, begin").click()
    page.get_by_role("button", name="I have read it").click()
    shown(page)
    guest = Guest.objects.get().member
    moderation.decide(member=guest, standing="paused", actor=lead)

    answer_with(page, "1")

    expect(page.get_by_label("Your completion code")).to_have_value("HOLD")
    expect(page.locator("#unsaved")).to_contain_text("Not saved: your last 1 vote.")
    moderation.decide(member=guest, standing="good", actor=lead)
    page.reload()
    expect(page.get_by_label("Your completion code")).to_have_value("DONE")
    assert Vote.objects.counted(project).count() == 1
