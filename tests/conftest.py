import os
import shutil
from urllib.parse import urlsplit

import pytest
from django.conf import settings as django_settings
from django.core.cache import cache
from hypothesis import settings as hypothesis_settings
from redis import from_url as redis_client

from accounts import limits
from tests import factories
from tests.servers import Postgres, Redis
from tests.site import Site

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"CI skips nothing: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def _fresh_counters_and_files(request):
    yield
    if {"db", "transactional_db"} & set(request.fixturenames) or request.node.get_closest_marker("django_db"):
        limits.limiter().storage.reset()
        cache.clear()
        shutil.rmtree(django_settings.MEDIA_ROOT, ignore_errors=True)


@pytest.fixture
def project(db):
    return factories.make_project()


@pytest.fixture
def annotator(project):
    return factories.make_member(project, "annotator")


@pytest.fixture
def lead(project):
    return factories.make_member(project, "lead")


@pytest.fixture
def admin(project):
    return factories.make_member(project, "admin")


@pytest.fixture
def site(tmp_path):
    """A site in its own processes, on the same kind of database as the other tests. Nothing is started yet."""
    redis = django_settings.REDIS_URL
    if redis:  # Its own Redis database, or its workers would be handed the other tests' messages.
        redis = urlsplit(redis)._replace(path=f"/{int(urlsplit(redis).path.strip('/') or 0) + 1}").geturl()
        redis_client(redis).flushdb()
    with Site(tmp_path / "home", postgres=django_settings.DATABASE_URL, redis=redis) as running:
        yield running


@pytest.fixture
def team_site(tmp_path):
    """A site on PostgreSQL and Redis servers of its own, `site.postgres` and `site.redis`, which a test may kill."""
    for server in (Postgres, Redis):
        if not server.path():
            pytest.skip(f"{server.program} is not installed")
    with (
        Postgres() as postgres,
        Redis() as redis,
        Site(tmp_path / "team", postgres=postgres.url, redis=redis.url) as site,
    ):
        site.postgres, site.redis = postgres, redis
        yield site
