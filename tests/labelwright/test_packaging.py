import re
import subprocess
import sys

import httpx
import pytest

from tests.factories import PASSWORD
from tests.forms import submit
from tests.site import ROOT


def pip(*arguments):
    subprocess.run(
        [sys.executable, "-m", "pip", *arguments, "--quiet", "--no-deps", "--no-build-isolation"], check=True
    )


def wheel(folder):
    pip("wheel", ROOT, "--wheel-dir", folder)
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("This is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_serves_the_demo_with_its_templates_and_static_files(
    source, site, tmp_path, monkeypatch
):
    installed = tmp_path / "installed"
    pip("install", source(tmp_path), "--no-compile", "--target", installed)
    monkeypatch.chdir(tmp_path)
    site.environment["PYTHONPATH"] = str(installed)
    site.command = [sys.executable, str(installed / "bin" / "labelwright")]
    assert site.python("from django.conf import settings; print(settings.ASSETS)").startswith(str(installed))

    link = site.serve("--demo")

    with httpx.Client(base_url=site.url, trust_env=False, follow_redirects=True, timeout=60) as visitor:
        home = submit(
            visitor, visitor.get(link), containing="Create account", username="ada", password=PASSWORD
        )
        assert home.url.path == "/p/restaurant-reviews/"
        assert "Macro-F1 0." in home.text
        assets = re.findall(r'"(/static/[^"]+)"', home.text)
        assert len(assets) >= 5
        assert {visitor.get(asset).status_code for asset in assets} == {200}
