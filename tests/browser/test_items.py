from pathlib import Path

from playwright.sync_api import expect

from annotation.models import Item
from tests.browser.tools import serious_faults
from tests.factories import make_items, run_jobs


def test_a_lead_searches_rules_exports_and_erases(page_as, project, admin):
    make_items(project, [f"Soup number {number}" for number in range(60)] + ["Bread"])
    page = page_as(admin)
    page.goto("/p/reviews/items/")
    page.get_by_role("searchbox").fill("SOUP")
    page.keyboard.press("Enter")
    expect(page.get_by_text("60 items")).to_be_visible()

    boxes = page.locator("[name=ids]")
    boxes.nth(0).check()
    boxes.nth(2).click(modifiers=["Shift"])
    expect(page.get_by_text("3 selected")).to_be_visible()
    page.get_by_label("Select every item on this page").check()
    page.get_by_label("All that match").check()
    page.get_by_label("Label", exact=True).select_option(label="mixed")
    assert not serious_faults(page)
    page.get_by_role("button", name="Rule").click()
    expect(page.get_by_text("Ruled on 60 items")).to_be_visible()

    page.get_by_role("link", name="Export these").click()
    assert not serious_faults(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert Path(download.value.path()).read_text().count(",mixed,1.0,ruling,") == 60

    page.go_back()
    page.get_by_role("link", name="Soup number 7", exact=True).click()
    expect(page.get_by_text("A lead ruled on it")).to_be_visible()
    assert not serious_faults(page)
    page.get_by_role("button", name="Erase").click()
    page.get_by_role("button", name="Erase for good").click()
    expect(page.get_by_text("Waiting to start")).to_be_visible()
    run_jobs()
    expect(page.get_by_text("No run learned from it")).to_be_visible()
    assert Item.objects.count() == 60
