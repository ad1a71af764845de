import html

from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.models import User
from tests.everywhere.routes import routes
from tests.everywhere.visitors import knock, signed_in

JUNK = [
    "",
    "0",
    "-1",
    "9" * 30,
    "nan",
    "%00",
    "1,x",
    "__class__",
    "secret",
    "-project__secret",
    "%F0%9F%99%82",
]
QUERY_NAMES = [
    "q",
    "page",
    "after",
    "before",
    "label",
    "state",
    "source",
    "annotator",
    "import",
    "between",
    "ids",
    "side",
    "order",
    "ordering",
    "sort",
    "list",
    "item",
    "run",
    "format",
    "votes",
    "member",
    "old",
    "new",
    "truth",
    "predicted",
    "sender",
    "via",
    "days",
    "limit",
    "since",
    "text",
    "disagreement",
    "removed",
    "target",
]


def readable():
    return [route for route in routes() if "GET" in route.methods]


def site_admin(world):
    User.objects.filter(pk=world.admin.user_id).update(is_superuser=True)
    return signed_in(world.admin.user)


def test_markup_stays_text_on_every_page_under_a_strict_policy(world):
    client, showing_it = site_admin(world), 0
    for route in readable():
        response, body = knock(client, route, "GET", route.url(world.ids))
        assert response["Content-Security-Policy"].startswith("default-src 'self';"), route.name
        assert "unsafe" not in response["Content-Security-Policy"] or route.name in ("public-report",), (
            route.name
        )
        if response.get("Content-Type", "").startswith("text/html"):
            assert "<img src=x" not in body, route.name
            showing_it += html.escape(world.word) in body

    assert showing_it > 40


def test_no_query_count_grows_with_the_data(world):
    client = site_admin(world)

    def counts():
        found = {}
        for route in readable() * 2:  # The first visit fills caches.
            with CaptureQueriesContext(connection) as queries:
                knock(client, route, "GET", route.url(world.ids))
            found[route.name] = len(queries)
        return found

    world.grow(60)
    small = counts()
    world.grow(180)

    assert {name: (small[name], count) for name, count in counts().items() if count > small[name]} == {}


def test_junk_in_a_query_or_an_address_is_no_server_error(world):
    """The test client raises whatever a view does."""
    client, statuses = site_admin(world), set()
    for route in readable():
        plain = route.url(world.ids).partition("?")[0]
        urls = [plain + "?" + "&".join(f"{name}={junk}" for name in QUERY_NAMES) for junk in JUNK]
        urls += [route.url(world.ids, **{name: "9" * 30}) for name in route.parameters]
        statuses |= {knock(client, route, "GET", url)[0].status_code for url in urls}

    assert {200, 400, 404} <= statuses
    assert max(statuses) < 500
