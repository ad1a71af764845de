"""Links to hand to someone else."""

from urllib.parse import urljoin

from django.conf import settings
from django.http import HttpRequest

ADDRESS_FILE = settings.HOME / "address"


def remember_address(url: str) -> None:
    ADDRESS_FILE.write_text(url)


def absolute(path: str, request: HttpRequest | None = None) -> str:
    if request and not settings.SITE_URL:
        return request.build_absolute_uri(path)
    last_served = ADDRESS_FILE.read_text() if ADDRESS_FILE.exists() else "http://127.0.0.1:8000"
    return urljoin(settings.SITE_URL or last_served, path)
