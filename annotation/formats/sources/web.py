"""A file at a URL."""

import http.client
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from annotation.formats import limits
from annotation.formats.opening import check_file_size
from annotation.formats.table import FormatError

AGENT = "Labelwright"
TIMEOUT_SECONDS = 30


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def shown(url: str) -> str:
    """The address without the password or token that it may carry."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


@contextmanager
def fetching(url: str, *handlers: Any) -> Iterator[http.client.HTTPResponse]:
    try:
        parts = urlsplit(url)
        bare = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
        request = urllib.request.Request(
            quote(bare, safe="%/:=&?~#+!$,;'@()*[]"), headers={"User-Agent": AGENT}
        )
        passwords = urllib.request.HTTPPasswordMgrWithDefaultRealm()
        if parts.username:
            site = parts.netloc.rpartition("@")[2]
            passwords.add_password(None, site, unquote(parts.username), unquote(parts.password or ""))
        opener = urllib.request.build_opener(urllib.request.HTTPBasicAuthHandler(passwords), *handlers)
        with opener.open(request, timeout=TIMEOUT_SECONDS) as response:
            yield response
    except FormatError:
        raise
    except urllib.error.HTTPError as error:
        raise FormatError(f"{shown(url)} answered {error.code} {error.reason}.") from error
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise FormatError(f"The address cannot be fetched: {getattr(error, 'reason', error)}.") from error


def download(url: str, target: Path) -> str:
    """Returns the file's name."""
    with fetching(url) as response, target.open("wb") as file:
        check_file_size(response.length or 0)
        while block := response.read(limits.MB):
            file.write(block)
            check_file_size(file.tell())
        if response.length:
            raise FormatError(f"The download of {shown(url)} broke off before its end.")
        return (
            response.headers.get_filename() or unquote(PurePosixPath(urlsplit(url).path).name) or shown(url)
        )
