import io
import json
import sqlite3
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.core.management import CommandError, call_command

from annotation.formats import limits
from annotation.formats.sources import crawl
from annotation.models import Import, Item, Project
from tests.annotation.importing.looking import items

pytestmark = pytest.mark.django_db


def run(*arguments):
    output = io.StringIO()
    call_command("import", "bank", *map(str, arguments), "--json", stdout=output, stderr=io.StringIO())
    return json.loads(output.getvalue())


@pytest.fixture
def file(tmp_path):
    def write(content):
        (tmp_path / "data.csv").write_text(content, encoding="utf-8")
        return tmp_path / "data.csv"

    return write


@pytest.fixture
def server(monkeypatch):
    """Serves `server.pages`, a dict of path to body or to (status, headers, body), and lists `server.asked`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            site.asked.append(self.path)
            page = site.pages.get(self.path, (404, {}, ""))
            status, headers, body = page if isinstance(page, tuple) else (200, {}, page)
            self.send_response(status)
            for name, value in {"Content-Type": "text/html", "Content-Length": len(body), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *arguments):
            pass

    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(crawl, "PAUSE_SECONDS", 0)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as site:
        site.pages, site.asked, site.url = {}, [], f"http://127.0.0.1:{site.server_port}"
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        yield site
        site.shutdown()


def article(topic, *links):
    anchors = "".join(f'<a href="{link}">Menu entry</a>' for link in links)
    body = f"<p>This page is all about {topic}, and it says so at some length for its readers.</p>" * 5
    return f"<html><head><title>{topic}</title></head><body><nav>{anchors}</nav><article>{body}</article></body></html>"


def test_it_creates_the_project_and_its_labels(file):
    assert run(file("text,label\nOne,card\nTwo,loan\n"))["added"] == 2
    project = Project.objects.get(slug="bank")
    assert (project.kind, items(project)) == ("multiclass", [("One", "card"), ("Two", "loan")])


def test_a_new_project_is_multilabel_however_late_the_first_joined_cell_comes(file):
    run(file("text,label\n" + "".join(f"Text {n},a\n" for n in range(1100)) + "Last,a|b\n"))
    assert Project.objects.get().is_multilabel


def test_refused_rows_can_be_saved(file, tmp_path):
    run(file("text,label\nOne,a\n,b\n"), "--refused", tmp_path / "refused.csv")
    assert "3,The text is empty.,,b" in (tmp_path / "refused.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("text,label\n", [], "no rows"),
        ("text,label\nOne,a\n", ["--text", "body"], "no column “body”"),
        ("text\nOne\n", ["--gold"], "No column was recognised as the gold"),
        ("text,label\n,a\n", [], "Line 2: The text is empty"),
        ("text\nOne\n", ["--encoding", "klingon"], "not an encoding"),
    ],
)
def test_bad_input_gives_one_message_and_no_project(file, content, flags, message):
    with pytest.raises(CommandError, match=message):
        run(file(content), *flags)
    assert not Project.objects.exists()


def test_a_url_is_downloaded_and_its_token_is_not_kept(server):
    server.pages = {
        "/old": (302, {"Location": "/a.csv?token=s"}, ""),
        "/a.csv?token=s": "text,label\nOne,a\n",
    }
    assert run(f"{server.url}/a.csv?token=s")["added"] == 1
    assert Import.objects.get().name == "a.csv"
    assert run(f"{server.url}/old")["known"] == 1


@pytest.mark.parametrize(
    ("page", "message"),
    [
        ((404, {}, ""), "404"),
        ((200, {"Content-Length": 999}, "text\nOne\n"), "broke off"),
        ((200, {"Content-Length": limits.FILE_BYTES + 1}, ""), "larger than the limit"),
        ("<!doctype html><p>Sign in", "web page"),
    ],
)
def test_a_bad_download_imports_nothing(server, page, message):
    server.pages = {"/a.csv": page}
    with pytest.raises(CommandError, match=message):
        run(f"{server.url}/a.csv")
    assert not Item.objects.exists()


def test_a_query_can_be_repeated_for_new_rows(tmp_path):
    query = [f"sqlite:///{tmp_path}/w.db", "--query", "SELECT * FROM tickets WHERE text NOT LIKE '%:skip'"]
    with closing(sqlite3.connect(tmp_path / "w.db", isolation_level=None)) as warehouse:
        warehouse.execute("CREATE TABLE tickets AS SELECT 1 AS id, 'One' AS text, NULL AS label")
        assert run(*query)["added"] == 1
        warehouse.execute("INSERT INTO tickets VALUES (2, 'Two', 'a'), (3, 'a :skip', 'a')")
    report = run(*query)
    assert (report["added"], report["known"]) == (1, 1)
    with pytest.raises(CommandError, match="no such table"):
        run(*query[:2], "SELECT * FROM absent")


def test_a_long_query_streams_from_the_kind_of_database_in_use(tmp_path, settings):
    (tmp_path / "w.db").touch()
    numbers = "WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < 4500)"
    query = f"{numbers} SELECT id, 'Text ' || id AS text FROM n"
    assert run(settings.DATABASE_URL or f"sqlite:///{tmp_path}/w.db", "--query", query)["added"] == 4500


def test_a_crawl_obeys_robots_and_stays_on_the_site(server):
    elsewhere = server.url.replace("127.0.0.1", "localhost") + "/outside"  # this same server, by another name
    server.pages = {
        "/robots.txt": "User-agent: *\nDisallow: /private",
        "/": article("soup", "/bread#top", "/private", "/moved", "/leaves", elsewhere, "/missing"),
        "/bread": article("bread", "/"),
        "/moved": (301, {"Location": "/private/too"}, ""),
        "/leaves": (302, {"Location": elsewhere}, ""),
    }
    run(server.url, "--crawl")
    assert server.asked == ["/robots.txt", "/", "/bread", "/moved", "/leaves", "/missing"]
    home, bread = Item.objects.order_by("pk")
    assert (bread.ref, bread.data) == (f"{server.url}/bread", {"title": "bread"})
    assert "all about soup" in home.text
    assert "Menu entry" not in home.text


def test_a_crawl_is_bounded(server):
    server.pages = {f"/{n}": article(f"topic {n}", f"/{n + 1}") for n in range(20)}
    assert run(f"{server.url}/0", "--crawl", "--max-pages", 3)["added"] == 3
    assert len(server.asked) == 4
