"""The folder that holds a site's files and, in embedded mode, its database."""

import secrets
from pathlib import Path

from filelock import FileLock


def secret_key(home: Path) -> str:
    path = home / "secret-key"
    if not path.exists():
        # Web and worker may start together, and must end up with the same key.
        with FileLock(home / "secret-key.lock"):
            if not path.exists():
                draft = path.with_suffix(".new")
                draft.touch(mode=0o600)
                draft.write_text(secrets.token_urlsafe(50))
                draft.replace(path)
    return path.read_text().strip()
