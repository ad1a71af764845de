import os

import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.validation import validate_schema
from hypothesis import HealthCheck, Phase, given, settings

from accounts.domain import keys
from accounts.models import User
from labelwright.api_reference import schema
from tests.everywhere.visitors import rolled_back

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 8))


def test_the_schema_is_valid_and_every_call_has_a_summary():
    GENERATOR_STATS.reset()
    generated = SchemaGenerator().get_schema(public=True)

    validate_schema(generated)
    assert not GENERATOR_STATS
    assert [
        path for path, calls in generated["paths"].items() for call in calls.values() if "summary" not in call
    ] == []


@pytest.fixture
def application():
    """As Django's own test client does, keep the test's transaction open across requests."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield WSGIHandler()
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def test_schemathesis_finds_no_server_error(world, application):
    User.objects.filter(pk=world.admin.user_id).update(is_superuser=True)
    headers = {"Authorization": f"Bearer {keys.create(user=world.admin.user, name='fuzz')[1]}"}
    statuses, failures = set(), []

    for result in schemathesis.openapi.from_dict(schema()).get_all_operations():
        operation = result.ok()
        modes = [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]

        @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
        @given(modes[0] | modes[1])
        def attempt(case):
            # Real ids, or nearly every call would end at a 404.
            case.path_parameters = {name: world.ids[name] for name in case.path_parameters or {}}
            with rolled_back():
                statuses.add(case.call(app=application, headers=headers).status_code)

        try:
            attempt()
        except Exception as error:
            failures.append(f"{operation.label}: {error!r} {getattr(error, '__notes__', '')}"[:900])

    assert not failures, "\n".join(failures)
    assert {200, 400} <= statuses
    assert 500 not in statuses
