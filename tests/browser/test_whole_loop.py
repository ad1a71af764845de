"""From an empty home to predictions, as people would go, against a real server and real workers."""

import csv
import io
import re

import httpx
from playwright.sync_api import expect

from tests.factories import PASSWORD
from tests.training.run_factories import CUES, reviews

LABELS = list(CUES)
TO_LABEL = 12


def sign_up(page, link, name):
    page.goto(link)
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def open_page(page, name):
    page.get_by_role("navigation", name="Project").get_by_role("link", name=name, exact=True).click()


def upload(page, name, rows):
    content = "text,label\n" + "".join(f"{text},{label}\n" for text, label in rows)
    open_page(page, "Import")
    page.get_by_label("File").set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": content.encode()}
    )
    press(page, "Preview")
    press(page, "Import")
    expect(page.get_by_role("status")).to_contain_text(f"{len(rows)} new items", timeout=90_000)


def label_everything(page, truth):
    page.get_by_role("link", name="Start labelling").click()
    text = page.locator("#text")
    for _ in truth:
        expect(text).to_have_attribute("data-item", re.compile(r"\d"))
        shown = text.inner_text()
        page.wait_for_timeout(400)  # Reading takes a moment, and the default limits know it.
        page.keyboard.press(str(LABELS.index(truth[shown]) + 1))
    expect(page.locator("#stage")).to_have_attribute("data-state", "empty")
    expect(page.locator("#saving")).to_have_text("All saved")


def test_the_whole_loop(site, new_page):
    rows = list(reviews(TO_LABEL + 120))
    truth = dict(rows[:TO_LABEL])
    admin = new_page()

    # The first admin makes a project and writes its convention.
    sign_up(admin, site.serve(), "ada")
    admin.get_by_role("link", name="New project").click()
    admin.get_by_label("Name").fill("Reviews")
    admin.get_by_label("Labels", exact=True).fill("\n".join(LABELS))
    press(admin, "Create project")
    admin.goto(f"{site.url}/p/reviews/convention/edit/")
    for place, (name, cues) in enumerate(CUES.items()):
        admin.get_by_label("Definition").nth(place).fill(f"The writer sounds {name}.")
        admin.get_by_label("Examples", exact=True).nth(place).fill(f"It was {cues[0]}.")
    press(admin, "Publish")
    open_page(admin, "Settings")
    admin.get_by_label("Ask for this many votes").fill("2")
    admin.get_by_label("For this share of the items").fill("100")
    press(admin, "Save settings")

    # Without labels there is nothing to train on.
    upload(admin, "new.csv", [(text, "") for text in truth])
    admin.goto(f"{site.url}/p/reviews/runs/new/")
    press(admin, "Start run")
    expect(admin.get_by_role("alert")).to_contain_text("needs 10 more labelled training items")

    # Two invited annotators label by keyboard.
    for name in ("ben", "cleo"):
        open_page(admin, "Team")
        press(admin, "Make link")
        annotator = new_page()
        sign_up(annotator, admin.get_by_label("Invitation link").input_value(), name)
        label_everything(annotator, truth)
        expect(annotator.get_by_text("The writer sounds mixed.")).to_be_visible()

    open_page(admin, "Overview")
    expect(admin.get_by_role("main")).to_contain_text(f"{TO_LABEL} of {TO_LABEL} items have a final label")
    expect(admin.get_by_role("main")).to_contain_text("Krippendorff's alpha is 1.00")

    # With older labels added, a worker trains a run, and it passes the gate.
    upload(admin, "old.csv", rows[TO_LABEL:])
    admin.goto(f"{site.url}/p/reviews/runs/new/")
    admin.get_by_label("Model", exact=True).select_option("keywords")
    press(admin, "Start run")
    for heading in ("Scores", "Folds", "Labels", "Confusion matrix", "Keywords"):
        expect(admin.get_by_role("heading", name=heading, exact=True)).to_be_visible(timeout=120_000)
    expect(admin.get_by_role("main")).to_contain_text("delicious")
    press(admin, "Deploy this run")
    admin.get_by_role("link", name="Try a text").click()
    admin.get_by_label("Text", exact=True).fill("rude and stale")
    press(admin, "Predict")
    expect(admin.get_by_role("region", name="Prediction").locator(".chip").first).to_have_text("negative")

    # A script predicts with a key, and the labels go out whole.
    open_page(admin, "Export")
    with admin.expect_download() as download:
        press(admin, "Download")
    exported = csv.DictReader(io.StringIO(download.value.path().read_text(encoding="utf-8-sig")))
    assert {row["text"]: row["label"] for row in exported} == dict(rows)

    admin.get_by_role("link", name="ada", exact=True).click()
    admin.get_by_label("What is the key for?").fill("script")
    press(admin, "Make key")
    answer = httpx.post(
        f"{site.url}/api/v1/projects/reviews/predict/",
        headers={"Authorization": f"Bearer {admin.get_by_label('New API key').input_value()}"},
        json={"texts": ["superb and friendly"]},
        trust_env=False,
    ).json()
    assert (answer["run"], answer["predictions"][0]["labels"]) == (1, ["positive"])
