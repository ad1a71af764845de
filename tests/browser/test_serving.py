from playwright.sync_api import expect

from annotation.models import Item
from tests.browser.tools import serious_faults
from tests.factories import make_member, run_jobs
from tests.training.run_factories import labelled_project, trained_run
from training.domain import assistance, plans, tallies


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_from_deploying_to_accepting_a_visitors_correction(page_as, new_page):
    project = labelled_project()
    trained_run(project)
    page = page_as(make_member(project, "admin"))
    page.goto(f"/p/{project.slug}/deployment/")
    press(page, "Deploy this run")
    page.get_by_role("link", name="Try a text").click()
    page.get_by_label("Text", exact=True).fill("The soup was bland and the waiter rude")
    press(page, "Predict")
    expect(page.get_by_role("region", name="Prediction").get_by_role("heading")).to_have_text("negative")

    file = {"name": "new.csv", "mimeType": "text/csv", "buffer": b"text\nlovely and superb\n"}
    assert serious_faults(page) == []
    page.get_by_label("File").set_input_files(file)
    press(page, "Upload the file")
    expect(page.get_by_text("Waiting to start")).to_be_visible()
    run_jobs()
    with page.expect_download() as download:
        press(page, "Download")
    assert "lovely and superb,positive" in download.value.path().read_text()

    page.goto(f"/p/{project.slug}/deployment/access/")
    press(page, "Open a public page")
    visitor = new_page()
    visitor.goto(page.get_by_label("Link to the public page").input_value())
    visitor.get_by_label("Text").fill("Lovely food\nbut a long wait")
    press(visitor, "Predict")
    visitor.get_by_role("radio", name="mixed").check()
    assert serious_faults(visitor) == []
    press(visitor, "Send correction")
    expect(visitor.get_by_text("Thank you")).to_be_visible()

    page.get_by_role("link", name="Feedback", exact=True).click()
    assert serious_faults(page) == []
    page.get_by_label("Tick all").check()
    press(page, "Accept the first label")
    expect(page.get_by_text("1 text accepted for training")).to_be_visible()
    assert not Item.objects.get(text="Lovely food\nbut a long wait").is_test
    tallies.write()


def test_overriding_the_gate_rolling_back_and_the_settings(page_as):
    project = labelled_project()
    trained_run(project)
    page = page_as(make_member(project, "admin"))
    page.goto(f"/p/{project.slug}/runs/1/")
    press(page, "Deploy this run")
    expect(page.get_by_text("Run 1 now answers")).to_be_visible()

    plans.update(project=project, actor=None, goal=1)
    trained_run(
        project, masked=["lovely", "delicious", "superb", "friendly", "awful", "bland", "rude", "stale"]
    )
    page.reload()
    page.get_by_label("Reason").fill("A rehearsal")
    press(page, "Deploy anyway")
    expect(page.get_by_text("This run did not pass the gate")).to_be_visible()
    press(page, "Roll back to run 1")
    expect(page.get_by_text("Run 1 answers predictions again")).to_be_visible()

    page.get_by_role("link", name="Thresholds").click()
    page.get_by_label("Least confidence").fill("80")
    press(page, "Save")
    expect(page.get_by_text("A label under 80.0% is not given")).to_be_visible()
    press(page, "Set threshold")
    expect(page.get_by_text("Precision of 95.0%")).to_be_visible()
    press(page, "Remove")

    page.get_by_role("link", name="Keys and public page").click()
    page.get_by_label("Which application").fill("Shop")
    press(page, "Make key")
    assert page.get_by_label("New key").input_value().startswith("lw_")

    page.get_by_role("link", name="Model help").click()
    page.get_by_label("Serve the most useful items first").check()
    page.get_by_label("New final labels between runs").fill("500")
    press(page, "Save")
    expect(page.get_by_text("starts after 500 more labels")).to_be_visible()
    assert assistance.of(project).active_learning
