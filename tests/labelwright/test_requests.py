"""Requests and settings as people and their tools really write them."""

import codecs

import pytest
from django.urls import reverse

from tests.site import Site, answers, wait_for


def test_chunked_unlabelled_and_slashless_requests_are_understood_and_errors_are_json(site):
    site.run("migrate")
    site.python("from annotation.domain import projects; projects.create(name='p')")
    client = site.client("p", "lea", "lead")
    site.start("web", "--port", site.port, "--processes", 1)
    wait_for(lambda: answers(f"{site.url}/healthz"), "the web server")
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    upload = client.build_request(
        "POST", "imports/", files={"file": ("a.csv", "text\nOne\n")}, data={"preview": "true"}
    )

    assert client.patch("", content=iter([b'{"overlap"', b": 2}"]), headers=form).json()["overlap"] == 2
    assert client.patch("", content=codecs.BOM_UTF8 + b'{"overlap": 4}').json()["overlap"] == 4
    assert (
        client.post(
            "imports/",
            content=iter([upload.read()]),
            headers={"Content-Type": upload.headers["Content-Type"]},
        ).json()["name"]
        == "a.csv"
    )
    assert client.post("queue").json()["items"] == []
    assert client.get("nothing/").json()["code"] == "not_found"
    assert "no setting kind" in client.patch("", json={"kind": "multilabel"}).json()["detail"]


def test_a_body_past_the_limit_is_refused_with_its_cause(client, lead, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 2**20
    client.force_login(lead.user)

    response = client.post("/api/v1/projects/reviews/imports/", {"rows": ["x" * 2**20]}, "application/json")

    assert (response.status_code, response.json()["code"]) == (413, "too_large")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("LABELWRIGHT_JOB_MEMORY_MB", "8G"),
        ("LABELWRIGHT_TIME_ZONE", "Berlin"),
        ("LABELWRIGHT_LOG_FORMAT", "jsonl"),
        ("LABELWRIGHT_URL", "example.org"),
    ],
)
def test_a_bad_setting_is_one_line_that_names_it(tmp_path, name, value):
    [line] = Site(tmp_path, **{name: value}).run("migrate", check=False).stderr.splitlines()

    assert f"{name} is not valid" in line


def test_a_proxy_that_hides_the_scheme_is_named_in_place_of_endless_redirects(client, settings):
    settings.SECURE_SSL_REDIRECT = True

    assert client.get("/").status_code == 301
    assert "X-Forwarded-Proto" in client.get("/", headers={"X-Forwarded-For": "127.0.0.1"}).text


def test_single_sign_on_needs_its_client_id(tmp_path):
    site = Site(tmp_path, LABELWRIGHT_OIDC_URL="http://127.0.0.1")

    assert "LABELWRIGHT_OIDC_CLIENT_ID must be" in site.run("migrate", check=False).stderr


def test_opening_a_buttons_address_gives_a_page_with_a_way_back(client, project, lead):
    client.force_login(lead.user)

    response = client.get(reverse("agreement-refresh", args=[project.slug]))

    assert response.status_code == 405
    assert "belongs to a button" in response.text
