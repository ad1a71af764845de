from concurrent.futures import ThreadPoolExecutor

import pytest
from django.test import Client, RequestFactory

from accounts import attempts, limits
from accounts.addresses import client_address
from accounts.limits import Limit
from labelwright.errors import Limited
from tests.factories import PASSWORD

pytestmark = pytest.mark.django_db


def passes(*charged, **options):
    try:
        limits.charge_all(charged, **options)
    except Limited:
        return False
    return True


@pytest.mark.parametrize("counter", [False, True])
def test_racing_calls_get_exactly_the_limit(counter):
    with ThreadPoolExecutor(32) as pool:
        results = pool.map(lambda _: passes(Limit("ann", "calls", 50, 600, counter)), range(200))

    assert sum(results) == 50


@pytest.mark.parametrize("counter", [False, True])
def test_a_refused_call_uses_up_nothing_and_says_how_long_to_wait(counter):
    limit = Limit("ann", "calls", 10, 600, counter)
    assert passes(limit, cost=8)

    with pytest.raises(Limited, match="limit of 10 calls") as refusal:
        limits.charge_all([limit], cost=5)

    assert 500 < refusal.value.retry_after <= 600
    assert passes(limit, cost=2)
    assert not passes(limit)


def test_several_limits_are_charged_together_or_not_at_all():
    wide, narrow = Limit("ann", "wide", 2, 600), Limit("ann", "narrow", 1, 600)

    assert [passes(wide, narrow) for _ in range(3)] == [True, False, False]
    assert [passes(wide) for _ in range(2)] == [True, False]


def test_changing_a_limit_does_not_start_the_count_again():
    assert passes(Limit("ann", "calls", 5, 600), cost=3)

    assert not passes(Limit("ann", "calls", 3, 600))


@pytest.mark.parametrize(
    ("peer", "forwarded", "client"),
    [
        ("203.0.113.9", "198.51.100.1", "203.0.113.9"),
        ("10.0.0.2", "198.51.100.1", "198.51.100.1"),
        ("10.0.0.2", "192.0.2.66, 198.51.100.1, 10.0.0.3", "198.51.100.1"),
        ("10.0.0.2", "198.51.100.1:5120", "198.51.100.1"),
        ("10.0.0.2", "198.51.100.1, nonsense", "10.0.0.2"),
        ("10.0.0.2", "", "10.0.0.2"),
        ("::ffff:10.0.0.2", "[2001:db8::1]:443", "2001:db8::/64"),
        ("2001:db8:0:1:aaaa::7", "", "2001:db8:0:1::/64"),
    ],
)
def test_a_forwarded_address_counts_only_from_a_trusted_proxy(settings, peer, forwarded, client):
    settings.TRUSTED_PROXIES = ["10.0.0.0/24"]

    assert (
        client_address(RequestFactory().get("/", REMOTE_ADDR=peer, HTTP_X_FORWARDED_FOR=forwarded)) == client
    )


def sign_in(name, password, **where):
    return Client().post("/accounts/login/", {"login": name, "password": password}, **where)


def test_guesses_at_one_account_are_limited_from_any_address(annotator, lead):
    name = annotator.user.username
    for number in range(attempts.PER_ACCOUNT):
        assert b"not correct" in sign_in(name.upper(), "wrong", REMOTE_ADDR=f"192.0.2.{number}").content

    refused = sign_in(name, PASSWORD)

    assert (refused.status_code, refused.has_header("Retry-After")) == (429, True)
    assert sign_in(lead.user.username, PASSWORD).status_code == 302


def test_guesses_from_one_address_are_limited_whatever_it_claims_to_be():
    statuses = [
        sign_in(f"user{number}", "wrong", HTTP_X_FORWARDED_FOR=f"192.0.2.{number}").status_code
        for number in range(attempts.PER_ADDRESS + 1)
    ]

    assert statuses == [200] * attempts.PER_ADDRESS + [429]


def test_signing_in_rightly_uses_up_nothing(annotator):
    for _ in range(attempts.PER_ACCOUNT + 2):
        assert sign_in(annotator.user.username, PASSWORD).status_code == 302


@pytest.mark.parametrize("secret", ["old password", "one-time code"])
def test_other_secrets_cannot_be_guessed_without_limit(annotator, client, secret):
    if secret == "old password":
        client.force_login(annotator.user)
        path, guess = "/accounts/password/change/", {"oldpassword": "wrong"}
    else:
        from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret

        TOTP.activate(annotator.user, generate_totp_secret())
        path = client.post("/accounts/login/", {"login": annotator.user.username, "password": PASSWORD}).url
        guess = {"code": "wrong"}

    statuses = [client.post(path, guess).status_code for _ in range(attempts.PER_ACCOUNT + 1)]

    assert statuses == [200] * attempts.PER_ACCOUNT + [429]
