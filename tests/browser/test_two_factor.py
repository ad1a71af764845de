from playwright.sync_api import expect

from tests.accounts.test_sign_in import code
from tests.browser.tools import serious_faults
from tests.factories import PASSWORD


def step(page, heading, button, fields=None):
    expect(page.get_by_role("heading", name=heading, level=1)).to_be_visible()
    assert not serious_faults(page)
    for label, value in (fields or {}).items():
        page.get_by_label(label, exact=True).fill(value)
    page.get_by_role("button", name=button).or_(page.get_by_role("link", name=button)).click()


def test_two_factor_is_set_up_and_a_recovery_code_signs_in(lead, page_as):
    page = page_as(lead, color_scheme="dark")
    page.goto("/accounts/two-factor/")
    step(page, "Two-factor sign-in", "Set up")
    step(page, "Confirm that it is you", "Confirm", {"Password": PASSWORD})
    secret = page.get_by_label("Or type this secret").input_value()
    step(page, "Set up an authenticator", "Turn on", {"Authenticator code": code(secret)})
    recovery = page.locator("pre").inner_text().split()
    step(page, "Recovery codes", "Done")
    expect(page.get_by_text("You have 10 left")).to_be_visible()

    step(page, "Two-factor sign-in", "Sign out")
    step(page, "Sign in", "Sign in", {"Username": lead.user.username, "Password": PASSWORD})
    step(page, "Enter your code", "Sign in", {"Code": recovery[0]})

    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
