import os
import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from tests.browser.test_whole_loop import open_page, sign_up
from tests.site import ROOT, answers, free_port, wait_for

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")


@pytest.fixture
def proxy(site, tmp_path):
    """The manual's nginx configuration, with only its addresses and certificate changed."""
    if not NGINX:
        pytest.skip("nginx is not installed")
    port = free_port()
    certificate = (
        "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout privkey.pem -out fullchain.pem"
    )
    subprocess.run(["openssl", *certificate.split()], cwd=tmp_path, check=True, capture_output=True)
    server = (ROOT / "docs" / "nginx.conf").read_text()
    for documented, here in [
        ("443", f"127.0.0.1:{port}"),
        ("8000", site.port),
        ("/etc/ssl/example.org", tmp_path),
    ]:
        server = server.replace(documented, str(here), 2)
    folders = " ".join(
        f"{kind}_temp_path {tmp_path};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {tmp_path}/nginx.pid; events {{}}\n"
        f"http {{ access_log off; {folders}\n{server}}}"
    )
    with subprocess.Popen([NGINX, "-c", tmp_path / "nginx.conf", "-e", tmp_path / "nginx.log"]) as nginx:
        yield f"https://localhost:{port}/labels"
        nginx.terminate()


def test_it_works_with_tls_under_a_sub_path(site, proxy, new_page):
    site.environment |= {"LABELWRIGHT_URL": proxy, "LABELWRIGHT_TRUSTED_PROXIES": "127.0.0.1"}
    link = site.serve("--demo")
    wait_for(lambda: answers(f"{proxy}/healthz"), "nginx")
    page = new_page(ignore_https_errors=True)
    responses = []
    page.on("response", responses.append)

    sign_up(page, link, "ada")
    for name in ("Items", "Agreement", "Review", "Runs", "Team"):
        open_page(page, name)
        page.wait_for_load_state("networkidle")
    page.get_by_role("button", name="Make link").click()
    assert page.get_by_label("Invitation link").input_value().startswith(f"{proxy}/join/")
    open_page(page, "Label")
    page.wait_for_selector("#text[data-item]")
    page.wait_for_timeout(500)  # A quicker vote would be told to wait.
    with page.expect_response("**/votes/"):
        page.keyboard.press("1")

    expect(page.locator("#saving")).to_have_text("All saved")
    assert [
        (r.url, r.status) for r in responses if r.status >= 400 or not r.url.startswith(f"{proxy}/")
    ] == []
    assert all(cookie["secure"] and cookie["path"] == "/labels" for cookie in page.context.cookies())
