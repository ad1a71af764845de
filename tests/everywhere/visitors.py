"""Everyone who might knock, and whether a request of theirs was let in."""

from contextlib import contextmanager

from django.db import transaction
from rest_framework.test import APIClient

from accounts.models import User
from tests.factories import PASSWORD, make_member, make_project


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def signed_in(user):
    client = APIClient()
    client.force_login(user)
    return client


def visitors(world):
    application = APIClient()
    application.credentials(HTTP_AUTHORIZATION=f"Bearer {world.serving_key}")
    return {
        "anonymous": APIClient(),
        "predict-only key": application,
        "outsider": signed_in(make_member(make_project(name="Elsewhere"), "admin").user),
        "guest": signed_in(world.guest.user),
        "annotator": signed_in(world.annotator.user),
        "lead": signed_in(world.lead.user),
        "admin": signed_in(world.admin.user),
        "site admin": signed_in(User.objects.create_superuser("root", password=PASSWORD)),
    }


def knock(client, route, method, url):
    """The response and its whole body. Whatever the request changed is undone."""
    cookies = {name: cookie.value for name, cookie in client.cookies.items()}
    with rolled_back():
        response = client.generic(method, url, *(("{}", "application/json") if route.is_api else ()))
        body = response.getvalue().decode(errors="replace")
    client.cookies.clear()
    client.cookies.load(cookies)
    return response, body


def let_in(response, body):
    sent_to_sign_in = response.status_code == 302 and response.url.startswith("/accounts/login/?next=")
    return not (sent_to_sign_in or response.status_code in (401, 403) or "no such project" in body)
