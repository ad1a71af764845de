"""Time from a key to the next text under network delay, and the JavaScript that the page loads.

python -m benchmarks.screen [--doccano PYTHON]
"""

import argparse
import gzip
import random
import re
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.doccano import PASSWORD, Doccano
from benchmarks.texts import LABELS, write_csv
from benchmarks.voting import HIGH_LIMITS
from tests.browser.tools import launch
from tests.site import Site

PREPARE = """
from accounts.models import User
from annotation.domain import members, projects
project = projects.create(name={slug!r}, label_names={labels!r}, **{limits!r})
user = User.objects.create_user({slug!r}, password={password!r})
members.add(project=project, user=user, role="annotator", actor=None)
"""

# Runs in both products. The clock starts at the browser's own time stamp for the last key.
# `ready` is when the new text is in the page and laid out; `drawn` is when the frame that has it is painted,
# and so includes the wait for that frame; `frames` counts the frames that were begun without the new text.
WATCH = """(selector) => {
  const read = () => document.querySelector(selector)?.textContent.trim();
  const before = read();
  let pressed, frames = 0, over = false;
  addEventListener("keydown", (event) => { pressed = event.timeStamp; frames = 0; }, { capture: true, once: true });
  const count = () => { frames += 1; if (!over) requestAnimationFrame(count); };
  addEventListener("keydown", () => requestAnimationFrame(count), { capture: true, once: true });
  window.measured = new Promise((resolve) => {
    new MutationObserver((_, observer) => {
      if (!read() || read() === before) return;
      observer.disconnect();
      over = true;
      document.querySelector(selector).getBoundingClientRect();
      const result = { ready: performance.now() - pressed, frames };
      const painted = () => resolve({ ...result, drawn: performance.now() - pressed });
      requestAnimationFrame(() => scheduler.postTask(painted, { priority: "user-blocking" }));
    }).observe(document.body, { subtree: true, childList: true, characterData: true });
    setTimeout(resolve, 30000, null);
  });
}"""


def sign_in(browser, url, name_field, user):
    page = browser.new_context(viewport={"width": 1280, "height": 860}).new_page()
    page.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())  # doccano's fonts
    page.goto(url)
    page.locator(f"input[name={name_field}]").fill(user)
    page.locator("input[name=password]").fill(PASSWORD)
    with page.expect_response(lambda response: response.request.method == "POST"):
        page.keyboard.press("Enter")
    page.wait_for_timeout(1000)
    return page


def measure(name, page, url, selector, keys, options):
    """`keys` gives the keys for one text, of which the last brings the next text."""
    scripts = {}
    page.on("response", lambda r: r.request.resource_type == "script" and scripts.setdefault(r.url, r))
    page.goto(url)
    page.locator(selector).filter(has_text=re.compile(r"\w")).wait_for()
    size = sum(len(gzip.compress(response.body())) for response in list(scripts.values()))

    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    delay = {"offline": False, "latency": options.delay, "downloadThroughput": -1, "uploadThroughput": -1}
    network.send("Network.emulateNetworkConditions", delay)
    results = []
    for pressed in keys:
        # Uneven, so that keys do not fall in step with the frames.
        page.wait_for_timeout(options.reading + random.uniform(0, 17))
        for key in pressed[:-1]:
            page.keyboard.press(key)
            page.wait_for_timeout(options.delay + 100)
        page.evaluate(WATCH, selector)
        page.keyboard.press(pressed[-1])
        results.append(page.evaluate("measured"))
        assert results[-1], f"{name} showed no next text"
    page.wait_for_timeout(3 * options.delay)
    page.context.close()

    print(
        f"{name}: {len(results)} texts, {len(pressed)} keys each, {size / 1000:.1f} kB of JavaScript gzipped"
    )
    for moment in ("ready", "drawn"):
        times = [result[moment] for result in results]
        p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
        print(f"  {moment}: median {statistics.median(times):.1f} ms, p95 {p95:.1f} ms")
    print(f"  in the first frame after the key: {sum(not result['frames'] for result in results)}")


def ours(browser, site, slug, options):
    page = sign_in(browser, site.url, "login", slug)
    keys = [[random.choice("123")] for _ in range(options.texts)]
    measure(f"Labelwright, {slug}", page, f"{site.url}/p/{slug}/label/", "#text", keys, options)
    count = f"from annotation.models import Vote; print(Vote.objects.filter(project__slug={slug!r}).count())"
    print(f"  votes stored: {site.python(count).strip()}")


def theirs(browser, peer, file, options):
    project, label_ids = peer.create_project(LABELS)
    for key, label_id in enumerate(label_ids, start=1):
        peer.admin.patch(f"projects/{project}/category-types/{label_id}", json={"suffix_key": str(key)})
    peer.import_csv(project, file)
    page = sign_in(browser, f"{peer.url}/auth", "username", "admin")
    keys = [[random.choice("123"), "Enter", "ArrowRight"] for _ in range(options.texts // 5)]
    url = f"{peer.url}/projects/{project}/text-classification?page=1"
    measure("doccano", page, url, ".v-card__text.highlight", keys, options)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--doccano", help="the interpreter of doccano's virtualenv")
    parser.add_argument("--texts", type=int, default=100, help="doccano gets a fifth as many")
    parser.add_argument("--delay", type=int, default=300, help="of the network, in ms")
    parser.add_argument("--reading", type=int, default=400, help="the pause before each text's keys, in ms")
    options = parser.parse_args()
    random.seed(0)
    cases = {"3-labels": LABELS, "500-labels": [f"topic {number}" for number in range(500)]}
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        file, browser = write_csv(Path(folder) / "items.csv", 1000), launch(playwright)
        with Site(Path(folder) / "site") as site:
            site.run("migrate")
            for slug, labels in cases.items():
                site.python(PREPARE.format(slug=slug, labels=labels, limits=HIGH_LIMITS, password=PASSWORD))
                site.run("import", slug, file)
            site.serve()
            for slug in cases:
                ours(browser, site, slug, options)
        if options.doccano:
            with Doccano(options.doccano, Path(folder) / "doccano") as peer:
                theirs(browser, peer, file, options)


if __name__ == "__main__":
    main()
