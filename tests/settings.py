"""Tests never touch a real site: they take their servers from TEST_DATABASE_URL and TEST_REDIS_URL only."""

import atexit
import os
import shutil
import tempfile

os.environ["LABELWRIGHT_HOME"] = tempfile.mkdtemp(prefix="labelwright-tests-")
atexit.register(shutil.rmtree, os.environ["LABELWRIGHT_HOME"], ignore_errors=True)
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
os.environ["REDIS_URL"] = os.environ.get("TEST_REDIS_URL", "")
os.environ.pop("LABELWRIGHT_URL", None)
# Playwright keeps an event loop running in the tests' thread.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"

from labelwright.settings import *  # noqa: F403
from labelwright.settings import DATABASES, EMBEDDED, HOME

DATABASES["default"]["CONN_MAX_AGE"] = 0
# SQLite in memory locks differently from a file.
DATABASES["default"]["TEST"] = {
    "NAME": str(HOME / "test.sqlite3") if EMBEDDED else f"labelwright_test_{os.getpid()}"
}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
