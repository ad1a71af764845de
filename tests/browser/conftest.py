import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.gate import finish_requests, gate  # noqa: F401
from tests.browser.tools import CHROMIUM, launch, sign_in

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not on PATH; install it, or name it in CHROMIUM")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def new_page(browser):
    """Opens a page in a browser profile of its own. A script error or a blocked resource fails the test."""
    contexts, faults = [], []

    def open_page(**options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1280, "height": 860}, **options}))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page_as(live_server, new_page):
    """Opens a page that is signed in as a member; `page.goto("/p/reviews/")` then works."""

    def open_page(member, **options):
        page = new_page(base_url=live_server.url, **options)
        sign_in(page, member.user, live_server.url)
        return page

    return open_page
