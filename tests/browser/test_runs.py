from playwright.sync_api import expect

from tests.browser.tools import serious_faults
from tests.factories import make_member, run_jobs
from tests.training.run_factories import labelled_project, trained_run
from training.domain import runs


def test_a_clicked_keyword_is_masked_from_the_next_run(page_as):
    project = labelled_project()
    trained_run(project)
    page = page_as(make_member(project, "admin"))
    page.goto("/p/reviews/runs/1/")
    for word, pressed in (("lovely", "true"), ("rude", "true"), ("rude", "false")):
        keyword = page.locator(f"button[value={word}]")
        keyword.click()
        expect(keyword).to_have_attribute("aria-pressed", pressed)
    expect(page.locator("#mask-notice")).to_contain_text("will not see: lovely")
    assert not serious_faults(page)

    page.get_by_role("button", name="Start run").click()
    expect(page.get_by_text("Waiting to start")).to_be_visible()
    run_jobs()
    expect(page.get_by_role("heading", name="Confusion matrix")).to_be_visible()
    assert runs.latest(project).settings["masked"] == ["lovely"]
    expect(page.locator("button[value=lovely]")).to_have_count(0)

    page.locator(".heatmap a").first.click()
    expect(page.get_by_role("heading", name="test items labelled")).to_be_visible()
