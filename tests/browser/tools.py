import os
import shutil

from axe_playwright_python.sync_playwright import Axe

CHROMIUM = next(
    filter(
        None, map(shutil.which, [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"])
    ),
    None,
)
_AXE = Axe()
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def launch(playwright):
    return playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


def sign_in(page, user, url):
    from django.conf import settings
    from django.test import Client

    client = Client()
    client.force_login(user)
    name = settings.SESSION_COOKIE_NAME
    page.context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": url}])


def serious_faults(page):
    """What axe finds serious or critical on the page as it is now."""
    page.wait_for_load_state()
    return [
        f"{violation['id']}: {node['html'][:150]}"
        for violation in _AXE.run(page, options={"resultTypes": ["violations"]}).response["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"][:3]
    ]
