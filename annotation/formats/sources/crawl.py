"""The main text of a site's pages."""

import json
import time
import urllib.error
import urllib.request
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urldefrag, urljoin, urlsplit
from urllib.robotparser import RobotFileParser

from annotation.formats import limits
from annotation.formats.sources.web import AGENT, fetching, is_url, shown
from annotation.formats.table import FormatError

PAUSE_SECONDS = 0.2
PAGE_BYTES = 5 * limits.MB


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect is treated as a link, so that it too must stay on the site and obey robots.txt."""

    def redirect_request(self, *arguments: Any) -> None:
        return None


def crawl(start: str, target: Path, *, pages: int, note: Callable[[str], None]) -> str:
    """Writes a JSONL file with each page's address as its id, making at most `pages` requests."""
    try:
        with warnings.catch_warnings(action="ignore"):  # About SOCKS proxies, which we do not use.
            import trafilatura
    except ImportError:
        raise FormatError("Crawling needs an extra: pip install 'labelwright[crawl]'.") from None
    texts = set()
    with target.open("w", encoding="utf-8") as file:
        for url, tree in _pages(start, pages, note):
            title = " ".join((tree.findtext(".//title") or "").split())
            text = trafilatura.extract(tree, include_comments=False)
            if text and hash(text) not in texts:
                texts.add(hash(text))
                file.write(json.dumps({"id": url, "text": text, "title": title}) + "\n")
    if not texts:
        raise FormatError(f"No page of {shown(start)} that may be crawled has any text.")
    return f"Crawl of {urlsplit(start).hostname}"


def _pages(start: str, most: int, note: Callable[[str], None]) -> Iterator[tuple[str, Any]]:
    from trafilatura import load_html

    robots = _robots(start)
    if not robots.can_fetch(AGENT, start):
        raise FormatError(f"The site's robots.txt does not allow crawling {shown(start)}.")
    pause = float(robots.crawl_delay(AGENT) or PAUSE_SECONDS)
    start = start if urlsplit(start).path else urljoin(start, "/")
    waiting, met = deque([start]), {start}
    while waiting:
        url = waiting.popleft()
        links, tree = [], None
        try:
            with fetching(url, _NoRedirects) as response:
                if "html" in response.headers.get_content_type():
                    tree = load_html(response.read(PAGE_BYTES))
        except FormatError as error:
            if isinstance(error.__cause__, urllib.error.HTTPError) and error.__cause__.code < 400:
                links = [error.__cause__.headers.get("Location", "")]
                if not any(_on_site(url, links)):
                    note(f"Skipped: {shown(url)} leads to another site, {links[0][:200]}")
            else:
                note(f"Skipped: {error}")
        if tree is not None:
            links = tree.xpath("//a[not(contains(@rel, 'nofollow'))]/@href")
            yield url, tree
        for link in _on_site(url, links):
            if link not in met and len(met) < most and robots.can_fetch(AGENT, link):
                met.add(link)
                waiting.append(link)
        time.sleep(pause if waiting else 0)


def _on_site(page: str, links: list[str]) -> Iterator[str]:
    for link in links:
        try:
            url = urldefrag(urljoin(page, link.strip())).url
            if is_url(url) and urlsplit(url).netloc.lower() == urlsplit(page).netloc.lower():
                yield url
        except ValueError:
            continue


def _robots(start: str) -> RobotFileParser:
    """A missing robots.txt allows everything; one that cannot be read allows nothing."""
    robots = RobotFileParser()
    try:
        with fetching(urljoin(start, "/robots.txt")) as response:
            robots.parse(response.read(limits.MB).decode("utf-8-sig", errors="replace").splitlines())
    except FormatError as error:
        if getattr(error.__cause__, "code", None) not in (404, 410):
            raise
        robots.parse([])
    return robots
