import pytest

from accounts.models import User
from tests.browser.tools import serious_faults
from tests.everywhere.routes import pages
from tests.everywhere.visitors import knock, signed_in
from tests.everywhere.world import World

LOOKS = {
    "light": {},
    "dark, on a phone": {"color_scheme": "dark", "viewport": {"width": 375, "height": 740}},
}


def whole_pages(world):
    """The address of each route that shows an admin a page, and not a file, a fragment or a redirect."""
    client = signed_in(world.admin.user)
    for route in pages():
        response, body = knock(client, route, "GET", url := route.url(world.ids))
        if response.status_code == 200 and "<html" in body and "Content-Disposition" not in response:
            yield url


@pytest.mark.django_db(transaction=True)
def test_every_page_is_accessible_and_fits_its_screen(page_as):
    world = World("world", "word")
    User.objects.filter(pk=world.admin.user_id).update(is_superuser=True)
    urls, faults = list(whole_pages(world)), []

    for look, options in LOOKS.items():
        page = page_as(world.admin, **options)
        for url in urls:
            page.goto(url)
            faults += [f"{url} ({look}): {fault}" for fault in serious_faults(page)]
            if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
                faults.append(f"{url} ({look}) scrolls sideways")

    assert len(urls) > 50
    assert not faults, "\n".join(faults)
