from playwright.sync_api import expect

from tests.browser.tools import serious_faults
from tests.factories import run_jobs

CSV = b"note,mood\nThe soup was cold again,negative\nWhat a lovely evening here,glad\n,glad\n"


def test_a_lead_corrects_the_preview_and_reads_the_report(transactional_db, lead, page_as):
    page = page_as(lead)
    page.goto("/p/reviews/imports/")
    page.get_by_label("File").set_input_files({"name": "march.csv", "mimeType": "text/csv", "buffer": CSV})
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("No labels, so the items will go to the queue.")).to_be_visible()
    page.wait_for_load_state()  # The script that renews the preview comes after the text.
    page.get_by_label("mood").select_option("Label")
    expect(page.get_by_role("listitem").filter(has_text="glad")).to_contain_text("new")
    assert not serious_faults(page)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_jobs()
    expect(page.get_by_role("status")).to_contain_text("2 new items")
    expect(page.get_by_role("row").filter(has_text="The text is empty.")).to_contain_text("4")
    assert not serious_faults(page)
