from playwright.sync_api import expect

from annotation.domain import labels, qualification
from annotation.models import Item
from tests.annotation.crowds import NAMES, simulate
from tests.browser.tools import serious_faults
from tests.factories import make_items, make_member, make_project, make_votes


def tie(project, texts, names):
    people, items = [make_member(project) for _ in names], make_items(project, texts)
    make_votes(
        project, [(person, item, name) for item in items for person, name in zip(people, names, strict=True)]
    )


def test_a_lead_rules_makes_gold_and_examples_and_undoes_by_keyboard(page_as, project, lead):
    tie(project, ["first", "second", "third"], NAMES[:2])
    page = page_as(lead)
    page.goto(f"/p/{project.slug}/review/")
    text = page.locator(".subject")
    expect(page.locator(".option")).to_have_count(3)
    assert not serious_faults(page)
    for keys, then in [("1", "second"), (["Backspace"], "first"), ("g3", "second"), ("s", "third")]:
        for key in keys:
            page.keyboard.press(key)
        expect(text).to_have_text(then)
    page.keyboard.type("e2")
    expect(page.get_by_text("That was the last one")).to_be_visible()
    project.refresh_from_db()
    known = labels.of(project)
    first, second, third = Item.objects.order_by("pk")
    assert (known.names(first.gold_answer), second.answer, known.names(third.answer)) == (
        ["mixed"],
        None,
        ["negative"],
    )
    assert known.named("negative").examples == ["third"]


def test_label_sets_among_many_labels_are_ruled_by_typing(page_as, db):
    project = make_project([*NAMES, *"abcdefghij", "glowing"], kind="multilabel")
    tie(project, ["only"], NAMES[:2])
    page = page_as(make_member(project, "lead"))
    page.goto(f"/p/{project.slug}/review/")
    expect(page.locator(".option").first).to_contain_text("positive")
    page.keyboard.type("1glow\n\n")
    expect(page.get_by_text("Nothing to review here")).to_be_visible()
    assert labels.of(project).names(Item.objects.get().answer) == ["positive", "glowing"]


def test_a_lead_goes_from_agreement_to_excluding_a_troll_and_back(page_as, project, lead):
    troll = simulate(project, 60, [0.95, 0.9, 0.9, 0.33])[2][3]
    page = page_as(lead)
    page.goto(f"/p/{project.slug}/agreement/")
    assert not serious_faults(page)
    page.get_by_role("link", name="See the evidence").click()
    page.get_by_role("link", name=troll.name).click()
    expect(page.get_by_text("Answers look random")).to_be_visible()
    assert not serious_faults(page)
    page.get_by_role("button", name="Exclude…").click()
    expect(page.locator(".stat", has_text="Votes set aside")).to_contain_text("60")
    page.get_by_role("button", name="Exclude", exact=True).click()
    expect(page.get_by_text("count towards nothing")).to_be_visible()
    page.get_by_role("button", name="Reinstate").click()
    expect(page.get_by_text("count again")).to_be_visible()


def test_a_newcomer_practises_passes_and_starts_labelling(page_as, project, lead, annotator):
    make_items(project, NAMES, gold=NAMES)
    make_items(project, ["Real work"])
    qualification.configure(project=project, actor=lead, required=True, practice_items=1, test_items=2)
    page = page_as(annotator)
    page.goto(f"/p/{project.slug}/label/")
    page.get_by_role("button", name="Start").click()
    expect(page.locator(".subject")).to_have_text("positive")
    expect(page.locator(".option")).to_have_count(3)
    page.keyboard.press("2")
    expect(page.get_by_text("Not quite")).to_be_visible()
    assert not serious_faults(page)
    page.keyboard.press("Enter")
    for place in ("1 of 2", "2 of 2"):
        expect(page.get_by_text(place)).to_be_visible()
        page.keyboard.press(str(NAMES.index(page.locator(".subject").inner_text()) + 1))
    page.get_by_role("link", name="Start labelling").click()
    expect(page.locator("#text")).to_have_text("Real work")
