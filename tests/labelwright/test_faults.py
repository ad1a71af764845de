from django.conf import settings

from tests import faults


def test_nothing_is_lost_when_each_kind_of_process_is_killed(request):
    """The suite runs once on each database, and this follows it."""
    site = request.getfixturevalue("site" if settings.EMBEDDED else "team_site")

    outcome = faults.run(site, kills=5)

    assert outcome["votes"] > 10
    assert outcome["files"] > 1
