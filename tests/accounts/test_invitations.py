import re
from io import StringIO

import pytest
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from accounts.domain import invitations
from accounts.models import Invitation, User
from annotation.domain import members
from tests.factories import PASSWORD, api_client, api_url

pytestmark = pytest.mark.django_db

NEWCOMER = {"username": "ada", "password": PASSWORD}


def test_the_first_admins_link_works_once(client):
    stale = invitations.for_first_admin()
    link = invitations.for_first_admin()

    assert client.get(stale).status_code == 404
    assert client.post(link, NEWCOMER).url == "/"

    assert User.objects.get().is_superuser
    assert Client().post(link, {**NEWCOMER, "username": "eve"}).status_code == 404
    assert invitations.for_first_admin() is None


def test_an_invitation_signs_up_and_gives_its_role(client, admin):
    link = api_client(admin).post(api_url(admin.project, "invitations/"), {"role": "lead"}).json()["link"]
    assert link.split("/")[-2] not in str(list(Invitation.objects.values()))

    assert client.post(link, NEWCOMER).url == "/p/reviews/"

    assert admin.project.members.get(name="ada").role == "lead"
    assert Client().post("/accounts/login/", {"login": "Ada", "password": PASSWORD}).url == "/"


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"password": "password"}, "too common"),
        ({"username": "a b"}, "cannot be a username"),
        ({}, "is taken"),
    ],
)
def test_a_refused_sign_up_does_not_use_the_link_up(client, admin, typed, message):
    User.objects.create_user("ADA")
    link = members.invite(project=admin.project, role="annotator", actor=admin)

    assert message in client.post(link, {**NEWCOMER, **typed}).text
    assert client.post(link, {**NEWCOMER, "username": "grace"}).status_code == 302


def test_an_invitation_never_lowers_a_role(client, admin, lead):
    client.force_login(lead.user)

    client.post(members.invite(project=admin.project, role="annotator", actor=admin))

    lead.refresh_from_db()
    assert lead.role == "lead"


def test_links_expire_and_die_with_their_authors_membership(client, lead):
    old = members.invite(project=lead.project, role="annotator", actor=lead)
    Invitation.objects.update(expires_at=timezone.now())
    new = members.invite(project=lead.project, role="annotator", actor=lead)

    assert (client.get(old).status_code, client.get(new).status_code) == (404, 200)
    members.remove(member=lead, actor=None)
    assert client.get(new).status_code == 404


def test_a_user_made_on_the_command_line_chooses_a_password_by_link(client, project):
    call_command("member", project.slug, "ada", stderr=StringIO())
    call_command("link", "ada", stdout=(output := StringIO()))

    client.post(re.search("/join/.*", output.getvalue())[0], {"username": "other", "password": PASSWORD})

    assert User.objects.get(username="ada").check_password(PASSWORD)
