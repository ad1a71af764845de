import re
from io import StringIO

from django.core.management import call_command
from rest_framework.test import APIClient

from accounts.domain import keys
from accounts.models import ApiKey
from tests.factories import api_url


def status(secret, url):
    return APIClient().get(url, headers={"Authorization": f"Bearer {secret}"}).status_code


def test_a_key_is_shown_once_stored_hashed_and_revocable(client, lead):
    client.force_login(lead.user)

    secret = re.search(r"lw_[\w-]{40,}", client.post("/accounts/", {"name": "script"}).text)[0]

    assert secret not in client.get("/accounts/").text + str(list(ApiKey.objects.values()))
    assert status(secret, api_url(lead.project)) == 200
    client.post(f"/accounts/keys/{ApiKey.objects.get().pk}/revoke/")
    assert status(secret, api_url(lead.project)) == 401


def test_the_member_command_prints_the_key_alone(project):
    call_command(
        "member",
        project.slug,
        "ada",
        "--role",
        "lead",
        "--key",
        stdout=(out := StringIO()),
        stderr=StringIO(),
    )

    assert status(out.getvalue().removesuffix("\n"), api_url(project, "members/")) == 200


def test_an_applications_key_reads_nothing(admin):
    _, secret = keys.create(user=admin.user, name="app", serving_scope=admin.project_id)

    urls = [api_url(admin.project), "/api/v1/projects/", "/api/v1/keys/"]
    assert [status(secret, url) for url in urls] == [403, 403, 403]
