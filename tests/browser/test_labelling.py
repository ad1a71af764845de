import pytest
from django.urls import reverse
from playwright.sync_api import expect

from accounts.models import User
from annotation.domain import label_changes, label_status, labels, projects
from annotation.models import Lease, Member, Project, Suggestion, Vote
from tests.browser.labelling import answer_with, open_screen, saved_votes, shown
from tests.browser.tools import serious_faults
from tests.factories import answer, make_items, make_member, make_project
from tests.site import wait_for


def press_raw(page, key, code, **more):
    """A key as another keyboard layout sends it."""
    session = page.context.new_cdp_session(page)
    for kind in ("keyDown", "keyUp"):
        session.send("Input.dispatchKeyEvent", {"type": kind, "key": key, "code": code, **more})


def double_click(page, name):
    """With set time stamps, since a busy machine could turn a real one into two clicks."""
    page.get_by_role("button", name=name).evaluate(
        """(button) => [1, 2].forEach((detail) => button.dispatchEvent(
            Object.defineProperty(new MouseEvent("click", { detail }), "timeStamp", { value: 1e9 + 100 * detail })
        ))"""
    )


def test_one_key_labels_skips_undoes_or_adds_a_note(page_as, project, annotator):
    make_items(project, 4)
    page = open_screen(page_as(annotator), project)
    first = answer_with(page, "1")
    page.keyboard.press("Backspace")
    assert answer_with(page, "2") == first
    skipped = answer_with(page, "ArrowRight")
    doubted = answer_with(page, "?", *"3 ways?", "Enter", "3")
    last = answer_with(page, "1")
    expect(page.get_by_role("heading", name="Nothing left to label")).to_be_visible()
    assert saved_votes(page, project) == {
        first: ["negative"],
        skipped: None,
        doubted: ["mixed"],
        last: ["positive"],
    }
    vote = Vote.objects.get(unsure=True)
    assert (vote.item.text, vote.note, vote.convention_version) == (doubted, "3 ways?", 1)
    assert vote.seconds > 0

    page.get_by_role("link", name="My votes").click()
    make_items(project, 1)
    page.get_by_role("row").filter(has_text=skipped).get_by_role("link", name="Change").click()
    assert answer_with(page, "2") == skipped
    expect(page.get_by_role("row").filter(has_text=skipped)).to_contain_text("negative")
    wait_for(lambda: not Lease.objects.filter(state="held").exists(), "the leases to return", seconds=20)


def test_digits_work_on_any_layout_and_a_held_key_votes_once(page_as, project, annotator):
    make_items(project, 10)
    page = open_screen(page_as(annotator), project)
    meant = {shown(page): ["positive"]}
    for _ in range(5):
        page.keyboard.down("1")
    page.keyboard.up("1")
    for key, code, modifiers, name in (
        ("é", "Digit2", 0, "negative"),  # French
        ("3", "Digit3", 8, "mixed"),  # French, with Shift
        ("۱", "Digit1", 0, "positive"),  # Persian
        ("2", "Numpad2", 0, "negative"),
    ):
        meant[shown(page)] = [name]
        press_raw(page, key, code, modifiers=modifiers)
    page.keyboard.press("Control+1")
    meant[shown(page)] = ["mixed"]
    double_click(page, "mixed")
    meant[shown(page)] = None
    double_click(page, "Skip")
    assert saved_votes(page, project) == meant


def test_multilabel_toggles_and_none_must_be_said(page_as, db):
    project = make_project(["food", "service", "price"], kind="multilabel")
    make_items(project, 3)
    page = open_screen(page_as(make_member(project)), project)
    first = answer_with(page, "Enter")
    expect(page.locator("#picker")).to_contain_text("Nothing is chosen yet")
    assert answer_with(page, "1", "2", "3", "2", "Enter") == first
    second = answer_with(page, "1", "0", "Enter")
    page.get_by_role("button", name="service").click()
    third = answer_with(page, "Enter")
    assert saved_votes(page, project) == {first: ["food", "price"], second: [], third: ["service"]}


def test_500_labels_are_reached_by_group_by_typing_and_by_likelihood(page_as, db):
    project = make_project([], suggestion_source="model")
    drafts = [{"name": f"topic {number}", "group": f"Area {number // 50}"} for number in range(498)]
    drafts += [{"name": "card_arrival"}, {"name": "Café", "definition": "Anything about espresso"}]
    label_changes.edit(project=project, actor=None, drafts=drafts)
    make_items(project, 4, rank=0)
    known = labels.of(project)
    for item in make_items(project, 2, rank=1):
        ranking = ",".join(str(known.named(f"topic {number}").pk) for number in (400, 7))
        Suggestion.objects.create(
            project=project, item=item, source="model", answer=answer(project, "topic 400"), ranking=ranking
        )
    page = open_screen(page_as(make_member(project)), project)
    meant = {answer_with(page, "3", "2"): ["topic 101"], answer_with(page, *"arr car", "1"): ["card_arrival"]}
    meant[answer_with(page, *"espr")] = ["Café"]
    expect(page.get_by_text("Anything about espresso")).to_be_in_viewport()
    assert not serious_faults(page)
    page.keyboard.press("Enter")
    meant[answer_with(page, *"topic 32x", "Backspace", "ArrowDown", "Enter")] = ["topic 320"]
    meant[answer_with(page, "2")] = ["topic 7"]
    meant[answer_with(page, "Enter")] = ["topic 400"]
    assert saved_votes(page, project) == meant


def test_a_changed_convention_is_read_before_labelling_goes_on(page_as, project, annotator, lead):
    make_items(project, 5)
    page = open_screen(page_as(annotator), project)
    wait_for(lambda: Member.objects.get(pk=annotator.pk).seen_version == 1, "the first version to be seen")
    positive, _, mixed = labels.of(project).active
    editor = page_as(lead)
    editor.goto(f"/p/{project.slug}/convention/edit/#label-{mixed.pk}")
    editor.locator(f"#label-{mixed.pk}").get_by_label("Definition").fill("Praise and blame")
    editor.locator(f"#label-{mixed.pk}").get_by_label("Counter-examples").fill("Just fine")
    editor.get_by_role("button", name="Publish").click()
    expect(editor.locator("ins").first).to_have_text("Praise and blame")
    label_status.merge(project=project, label_id=positive.pk, into=mixed.pk, actor=lead)

    first = answer_with(page, "1")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("Merged into “mixed”")
    assert not serious_faults(page)
    second = answer_with(page, "1")
    dialog.get_by_role("button").click()
    expect(page.locator("#convention")).to_contain_text("Just fine")
    assert answer_with(page, "1") == second
    assert saved_votes(page, project) == {first: ["mixed"], second: ["negative"]}
    assert list(Vote.objects.order_by("pk").values_list("convention_version", flat=True)) == [1, 3]


def test_a_proposed_label_answers_the_text_on_screen(page_as, project, annotator):
    projects.update(project=project, actor=None, allow_proposals=True)
    make_items(project, 2)
    page = open_screen(page_as(annotator), project)
    page.get_by_role("button", name="Propose a label").click()
    first = answer_with(page, *"spam 1", "Enter")
    expect(page.locator("#convention")).to_contain_text("Your proposal")
    second = answer_with(page, "4")
    assert saved_votes(page, project) == {first: ["spam 1"], second: ["spam 1"]}


def test_any_text_shows_as_written_and_touch_works_on_a_phone(page_as, project, annotator):
    texts = [
        "الطعام رائع!\nLovely",
        "服务很好👩‍👩‍👧‍👦",
        "<img src=x>\n\n  **two**",
        "x" * 5000 + " long" * 10_000,
    ]
    for rank, text in enumerate(texts):
        make_items(project, [text], rank=rank, data={"city": "<b>Oslo</b>", "stars": "five stars"})
    Project.objects.update(shown_columns=["city"])
    phone = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}
    page = open_screen(page_as(annotator, **phone), project)
    expect(page.locator("#text")).to_have_css("direction", "rtl")
    expect(page.locator("#columns")).to_have_text("city<b>Oslo</b>")
    for text in texts:
        expect(page.locator("#text")).to_have_js_property("innerText", text)
        assert page.evaluate("[document.body, paper].every((box) => box.scrollWidth <= box.clientWidth)")
        button = page.get_by_role("button", name="mixed")
        expect(button).to_be_in_viewport(ratio=1)
        button.tap()
        page.wait_for_timeout(350)  # Any sooner would be a double tap, which counts once.
    assert saved_votes(page, project) == {text: ["mixed"] for text in texts}


def test_a_guest_sees_no_other_page_and_leaves_by_the_exit(page_as, project, annotator):
    User.objects.update(is_guest=True)
    make_items(project, 2)
    page = page_as(annotator)
    page.route("**/guest/exit/*", lambda route: route.fulfill(body="Goodbye"))
    open_screen(page, project)
    expect(page.get_by_role("link")).to_have_count(0)
    answer_with(page, "1")
    page.get_by_role("button", name="Stop here").click()
    page.wait_for_url("**/exit/?reason=stopped")
    assert Vote.objects.count() == 1
    answer_with(open_screen(page, project), "2")
    page.wait_for_url("**/exit/?reason=done")
    assert Vote.objects.count() == 2


def test_someone_who_must_qualify_is_sent_to_the_test(page_as, project, annotator):
    Project.objects.update(requires_qualification=True)
    page = page_as(annotator)
    page.goto(f"/p/{project.slug}/label/", wait_until="commit")
    expect(page).to_have_url(reverse("qualification", args=[project.slug]))


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_no_serious_fault(page_as, db, theme):
    project = make_project(["food", "service"], kind="multilabel", allow_proposals=True)
    draft = {
        "name": "food",
        "definition": "What is eaten",
        "examples": ["Soup"],
        "counter_examples": ["Wine"],
    }
    label_changes.edit(project=project, actor=None, guidance="Be **fair**.", drafts=[draft])
    make_items(project, 3)
    page = open_screen(page_as(make_member(project, "lead"), color_scheme=theme), project)
    page.context.set_offline(True)
    answer_with(page, "1", "Enter", "2", "?")
    expect(page.locator("#trouble")).to_be_visible()
    assert not serious_faults(page)
