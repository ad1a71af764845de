import pytest
from django.apps import apps
from django.contrib.sessions.models import Session
from django.test import Client
from django.utils import timezone

from accounts.domain import keys
from accounts.models import User
from annotation.domain import agreement
from annotation.models import Vote
from labelwright import jobs
from labelwright.jobs.sweep import sweep
from tests.factories import api_client, make_items, make_member, make_project, make_votes, run_jobs
from tests.labelwright import handlers


@pytest.fixture
def root(db, client):
    client.force_login(user := User.objects.create_superuser("root"))
    return user


def test_erasing_an_account_keeps_its_votes_and_leaves_its_name_nowhere(client, root, project, annotator):
    person = make_member(project, "lead", name="marguerite")
    keys.create(user=person.user, name="script")
    make_votes(
        project, [(who, item, "mixed") for item in make_items(project, 5) for who in (person, annotator)]
    )
    person.votes.update(note="Marguerite here")
    project.imports.update(labels_are="votes", labels_by="Marguerite")
    agreement.refresh(project)

    client.post(f"/site/people/{person.user_id}/", {"action": "erase"})
    run_jobs()

    assert Vote.objects.counted(project).count() == 10
    for model in apps.get_models():
        assert "marguerite" not in str(list(model.objects.values())).lower(), model


@pytest.mark.parametrize("action", ["erase", "demote"])
def test_the_site_keeps_an_admin(client, root, action):
    assert "needs an admin" in client.post(f"/site/people/{root.pk}/", {"action": action}).text
    assert User.objects.get().is_superuser


def test_the_status_page_shows_missing_workers_and_failures_and_cancels_jobs(client, root):
    jobs.enqueue(handlers.double, scope=None, number=-1)
    run_jobs()
    waiting = jobs.enqueue(handlers.double, scope=None, number=1)

    page = client.get("/site/").text
    client.post(f"/site/jobs/{waiting.pk}/cancel/")

    assert "No worker is alive for long jobs" in page
    assert "That is negative." in page
    waiting.refresh_from_db()
    assert waiting.state == "cancelled"


def test_a_former_site_admin_keeps_only_the_roles_that_were_their_own(client, root, annotator):
    make_project(name="Other")
    own = api_client(annotator)
    exports = ["/api/v1/projects/reviews/export/", "/api/v1/projects/other/export/"]

    client.post(f"/site/people/{annotator.user_id}/", {"action": "promote"})
    assert [own.get(url).status_code for url in exports] == [200, 200]
    client.post(f"/site/people/{annotator.user_id}/", {"action": "demote"})

    assert [own.get(url).status_code for url in exports] == [403, 404]


def test_an_applications_key_outlives_the_admin_who_made_it(client, root, admin):
    key, _ = keys.create(user=admin.user, name="shop", serving_scope=admin.project_id)

    client.post(f"/site/people/{admin.user_id}/", {"action": "erase"})

    key.refresh_from_db()
    assert key.user == root


def test_sessions_go_when_they_expire_or_their_account_is_erased(client, root, annotator, lead):
    Client().force_login(lead.user)
    Session.objects.exclude(pk=client.session.session_key).update(expire_date=timezone.now())
    Client().force_login(annotator.user)

    client.post(f"/site/people/{annotator.user_id}/", {"action": "erase"})
    sweep(worker="test", queue="quick")

    assert Session.objects.get().pk == client.session.session_key
