"""Driving the labelling screen."""

from playwright.sync_api import expect

from annotation.domain import labels
from annotation.models import Vote


def open_screen(page, project):
    page.goto(f"/p/{project.slug}/label/")
    shown(page)
    return page


def shown(page):
    expect(page.locator("#stage")).to_have_attribute("data-state", "text")
    return page.locator("#text").text_content()


def answer_with(page, *keys):
    """Press the keys, and return the text that they were meant for."""
    text = shown(page)
    for key in keys:
        page.keyboard.press(key)
    return text


def saved_votes(page, project):
    """Once all is saved, the label names of each live vote by its text; None for a skip."""
    expect(page.locator("#saving")).to_have_text("All saved")
    known = labels.latest(project)
    votes = Vote.objects.counted(project).values_list("item__text", "answer")
    return {text: None if answer is None else known.names(answer) for text, answer in votes}
