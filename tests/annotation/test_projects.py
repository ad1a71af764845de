import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from rest_framework.test import APIClient

from accounts.models import User
from annotation.domain import projects, settling, slots
from annotation.models import Item, Project, Vote
from tests.factories import api_client, api_url, make_items, make_member, make_project, make_votes, run_jobs


@pytest.fixture
def site_admin(db):
    client = APIClient()
    client.force_login(User.objects.create_superuser("root"))
    return client


def test_a_site_admin_creates_projects_and_enters_any(site_admin, lead):
    body = {"name": "Spam?", "kind": "binary", "labels": ["spam", "ham"]}

    assert api_client(lead).post("/api/v1/projects/", body).status_code == 403
    created = site_admin.post("/api/v1/projects/", body).json()

    assert (created["slug"], created["labels"]) == ("spam", ["spam", "ham"])
    assert site_admin.get(api_url(lead.project, "members/")).status_code == 200
    assert api_client(lead).get("/api/v1/projects/spam/").status_code == 404


def test_a_refused_project_keeps_what_was_typed(site_admin):
    page = site_admin.post(
        "/new/", {"name": "Mood", "kind": "binary", "labels": "a\nb\nc"}, format="multipart"
    ).text

    assert "has two labels" in page
    assert 'value="Mood"' in page
    assert not Project.objects.exists()


def test_an_overlap_alone_applies_to_all_items_at_once(db):
    project = projects.create(name="Defaults")
    make_items(project, 40)

    answer = (
        api_client(make_member(project, "lead"))
        .patch(api_url(project), {"overlap": 3, "min_seconds": None})
        .json()
    )

    assert (answer["overlap"], answer["overlap_share"], answer["min_seconds"]) == (3, 1, None)
    assert set(Item.objects.values_list("slots", flat=True)) == {3}


def test_a_large_project_changes_the_head_of_its_queue_at_once_and_the_rest_in_a_job(project, monkeypatch):
    monkeypatch.setattr(slots, "CHUNK", 10)
    make_items(project, 35)

    projects.update(project=project, actor=None, overlap=2)

    assert list(Item.objects.order_by("rank").values_list("slots", flat=True)) == [2] * 10 + [1] * 25
    run_jobs()
    assert set(Item.objects.values_list("slots", flat=True)) == {2}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"overlap": 0}, "overlap: Ensure"),
        ({"overlaps": 2}, "no setting overlaps"),
        ({"shown_columns": ["age"]}, "no column age"),
        ({"test_share": 0.2}, "before the first import"),
    ],
)
def test_a_bad_setting_is_refused_with_its_cause(admin, change, message):
    make_items(admin.project, 1)

    assert message in api_client(admin).patch(api_url(admin.project), change).json()["detail"]


def test_saving_the_settings_page_changes_only_what_was_changed(client, admin):
    client.force_login(admin.user)
    form = client.get("/p/reviews/settings/").context["form"]
    shown = {field.name: field.value() for field in form if field.value() not in (None, False)}

    client.post("/p/reviews/settings/", {**shown, "overlap": 2})

    assert admin.project.audit_entries.latest("pk").summary == "Set overlap to 2"


def test_leads_manage_only_annotators_and_a_project_keeps_an_admin(admin, lead, annotator):
    def change(actor, subject, role):
        return (
            api_client(actor)
            .patch(api_url(actor.project, f"members/{subject.pk}/"), {"role": role})
            .status_code
        )

    assert change(lead, annotator, "lead") == change(lead, admin, "annotator") == 403
    assert change(admin, admin, "lead") == 409
    assert change(admin, annotator, "lead") == 200
    assert api_client(lead).post(api_url(lead.project, "invitations/"), {"role": "admin"}).status_code == 403


def test_deleting_a_project_removes_its_rows_and_files_and_no_others(admin):
    project, other = admin.project, make_project(name="Other")
    make_items(other, 2)
    make_votes(project, [(admin, item, "mixed") for item in make_items(project, 3)])
    path = default_storage.save(f"projects/{project.pk}/upload.csv", ContentFile("text"))
    client = api_client(admin)

    assert client.delete(api_url(project)).status_code == 204
    assert client.get("/api/v1/projects/").json() == []
    run_jobs()

    assert (Project.objects.get(), Item.objects.count(), Vote.objects.count()) == (other, 2, 0)
    assert not default_storage.exists(path)


def test_sqlite_finds_an_items_votes_by_the_item_and_not_by_its_project(project):
    plan = Vote.objects.counted(project).filter(item=1).explain()

    assert "vote_order" not in plan or connection.vendor != "sqlite"


def test_sqlite_reads_a_whole_project_in_the_order_in_which_it_is_stored(project):
    plan = Item.objects.visible(project).values("state").explain()

    assert "item_listing" in plan or connection.vendor != "sqlite"


def test_sqlite_writes_a_batch_of_final_labels_without_reading_the_other_items(db):
    sql = settling._WRITE.format(rows=", ".join(["(1, '1', 'settled', 0.5)"] * settling.ROWS_AT_ONCE))
    with connection.cursor() as cursor:
        cursor.execute(f"{connection.ops.explain_prefix} {sql}")

        assert "BLOOM FILTER" not in str(cursor.fetchall())
