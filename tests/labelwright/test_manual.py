import re
import subprocess
import sys
from pathlib import Path

from tests.site import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")

    assert broken == []
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


def test_the_settings_page_lists_every_setting():
    def names(path):
        return set(re.findall(r"\b(?:LABELWRIGHT_\w+|DATABASE_URL|REDIS_URL)\b", path.read_text()))

    assert names(ROOT / "docs" / "settings.md") == names(ROOT / "labelwright" / "settings.py")


def test_the_tutorial_works_as_typed(site, tmp_path):
    script = "\n".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "tutorial.md").read_text(), re.DOTALL))
    shell = f'labelwright() {{ python -m labelwright "$@"; }}\n{script.replace(":8000", f":{site.port}")}'
    environment = {**site.environment, "PATH": f"{Path(sys.executable).parent}:{site.environment['PATH']}"}
    site.serve()

    result = subprocess.run(
        ["bash", "-ec", shell], cwd=tmp_path, env=environment, capture_output=True, text=True
    )

    assert result.returncode == 0, result.stderr
    assert '"labels":["negative"]' in result.stdout
    assert len((tmp_path / "predictions.csv").read_text().splitlines()) == 21
    assert (tmp_path / "labels.xlsx").stat().st_size > 10_000
