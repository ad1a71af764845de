import json
import re
import threading
import time
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import httpx
import pytest
from allauth.mfa.totp.internal import auth as totp
from allauth.mfa.utils import is_mfa_enabled
from django.test import Client
from django.utils import timezone

from accounts.domain import invitations
from tests.factories import PASSWORD
from tests.forms import submit
from tests.site import answers, wait_for


def code(secret):
    return totp.format_hotp_value(totp.hotp_value(secret, int(time.time()) // 30))


def test_a_code_that_has_just_changed_still_counts(monkeypatch):
    secret, now = totp.generate_totp_secret(), 1_800_000_029
    monkeypatch.setattr(time, "time", lambda: now)
    typed = code(secret)

    now += 5
    assert totp.validate_totp_code(secret, typed)
    now += 30
    assert not totp.validate_totp_code(secret, typed)


def test_two_factor_can_be_required_and_a_password_link_does_not_get_past_it(client, settings, lead):
    settings.MIDDLEWARE = [*settings.MIDDLEWARE, "accounts.sign_in.require_two_factor"]
    credentials = {"login": lead.user.username, "password": PASSWORD}

    confirm = client.post("/accounts/login/", credentials, follow=True).redirect_chain[-1][0]
    setup = client.post(confirm, credentials, follow=True)
    assert setup.request["PATH_INFO"] == "/accounts/two-factor/totp/activate/"
    assert client.get("/api/v1/projects/").status_code == 302
    codes = client.post(setup.request["PATH_INFO"], {"code": code(setup.context["form"].secret)}, follow=True)
    assert client.get("/").status_code == 200

    for url in ("/accounts/login/", invitations.for_password(user=lead.user)):
        other = Client()
        assert other.post(url, credentials).url == "/accounts/two-factor/authenticate/"
        assert other.get("/").status_code == 302
    other.post("/accounts/two-factor/authenticate/", {"code": codes.context["unused_codes"][0]})
    assert other.get("/").status_code == 200

    lead.user.authenticator_set.all().delete()
    assert other.get("/").url == "/accounts/two-factor/totp/activate/"


def test_an_invitation_can_be_accepted_before_required_two_factor_is_set_up(client, settings, lead):
    settings.MIDDLEWARE = [*settings.MIDDLEWARE, "accounts.sign_in.require_two_factor"]
    client.force_login(lead.user)

    client.post(invitations.create(title="Become a site admin", site_admin=True))

    lead.user.refresh_from_db()
    assert lead.user.is_superuser
    assert client.get("/site/").url == "/accounts/two-factor/totp/activate/"


def test_someone_without_a_password_can_set_up_two_factor(client, lead):
    lead.user.set_unusable_password()
    lead.user.save()
    client.force_login(lead.user)

    setup = client.get("/accounts/two-factor/totp/activate/")
    codes = client.post(setup.request["PATH_INFO"], {"code": code(setup.context["form"].secret)}, follow=True)

    assert is_mfa_enabled(lead.user)
    assert codes.context["unused_codes"]
    lead.user.authenticator_set.update(created_at=timezone.now() - timedelta(hours=1))
    assert "reauthenticate" in client.get(codes.request["PATH_INFO"]).url


class Provider(BaseHTTPRequestHandler):
    """The least of an OpenID Connect provider, for whom everyone is Grace."""

    down = False

    def do_GET(self):
        base = f"http://127.0.0.1:{self.server.server_port}"
        url = urlsplit(self.path)
        if self.down:
            self.send_error(503)
        elif url.path == "/authorize":
            query = {name: values[0] for name, values in parse_qs(url.query).items()}
            self.send_response(302)
            self.send_header("Location", f"{query['redirect_uri']}?code=granted&state={query['state']}")
            self.end_headers()
        elif url.path == "/userinfo":
            self.answer({"sub": "1", "preferred_username": "grace", "email": "grace@example.org"})
        else:
            endpoints = {"authorization": "authorize", "token": "token", "userinfo": "userinfo"}
            self.answer(
                {"issuer": base, **{f"{name}_endpoint": f"{base}/{path}" for name, path in endpoints.items()}}
            )

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.answer({"access_token": "token"})

    def answer(self, body):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


@pytest.fixture
def provider():
    with HTTPServer(("127.0.0.1", 0), Provider) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_single_sign_on_admits_the_invited_and_no_strangers(site, provider, monkeypatch):
    site.environment |= {
        "LABELWRIGHT_OIDC_URL": provider,
        "LABELWRIGHT_OIDC_CLIENT_ID": "labelwright",
        "LABELWRIGHT_OIDC_CLIENT_SECRET": "secret",
    }
    invitation = urlsplit(site.run("link", "--site-admin").stdout.strip()).path
    site.python("from accounts.domain import users; users.create(username='grace')")
    site.start("web", "--port", site.port, "--processes", 1)
    wait_for(lambda: answers(f"{site.url}/healthz"), "the web server")

    def sign_on(page):
        browser = httpx.Client(base_url=site.url, follow_redirects=True, trust_env=False, timeout=60)
        return browser, submit(browser, browser.get(page), containing="single sign-on")

    assert "By invitation only" in sign_on("/accounts/login/")[1].text
    browser, page = sign_on(invitation)
    assert "New project" in submit(browser, page, containing="Accept as grace").text
    assert re.search(r">grace\d+<", sign_on("/accounts/login/")[1].text)  # The name was taken.

    monkeypatch.setattr(Provider, "down", True)
    assert "LABELWRIGHT_OIDC_URL" in sign_on("/accounts/login/")[1].text
