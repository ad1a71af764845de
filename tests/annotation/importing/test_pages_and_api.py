import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.domain import members
from annotation.models import Import, Item
from tests.annotation.importing.looking import counts, items
from tests.factories import api_client, api_url, make_project, run_jobs
from tests.formats.reading import zipped

CSV = b"note,mood\nThe soup was <b>cold</b> again,negative\nWhat a lovely evening here,positive\n,=1+1\n"
LIST = "/p/reviews/imports/"


@pytest.fixture
def signed_in(client, lead):
    client.force_login(lead.user)
    return client


def test_a_preview_is_corrected_before_anything_is_stored(project, signed_in):
    url = signed_in.post(LIST, {"file": SimpleUploadedFile("march.csv", CSV)}).url
    page = signed_in.get(url)
    assert (page.context["preview"].mapping.label, Item.objects.count()) == ("", 0)
    assert "&lt;b&gt;cold" in page.text
    roles = {"column0": "text", "column1": "label"}
    preview = signed_in.post(url, roles, follow=True).context["preview"]
    assert [(label.name, label.is_new) for label in preview.labels] == [
        ("negative", False),
        ("positive", False),
    ]
    assert preview.refusals == [(4, "The text is empty.")]
    assert "No worker is running" in signed_in.post(url, roles | {"start": ""}, follow=True).text
    run_jobs()
    assert [label for _, label in items(project)] == ["negative", "positive"]
    assert "The text is empty." in signed_in.get(url).text
    download = b"".join(signed_in.get(url + "refused.csv").streaming_content).decode("utf-8-sig")
    assert download.splitlines() == ["refused_line,refused_because,note,mood", "4,The text is empty.,,'=1+1"]


def test_a_corrected_download_of_refused_rows_imports(project, bring):
    bring("refused_line,refused_because,text,label\n4,The text is empty.,Now filled,mixed\n")
    assert list(Item.objects.values_list("text", "data")) == [("Now filled", None)]


def test_another_sheet_can_be_chosen(project, signed_in):
    file = SimpleUploadedFile("a.zip", zipped({"train.csv": "text\nOne\n", "test.csv": "id,text\n1,Two\n"}))
    url = signed_in.post(LIST, {"file": file}).url
    signed_in.post(url, {"sheet": "test.csv", "column0": "text", "start": ""})
    run_jobs()
    assert items(project) == [("Two", None)]


def test_pasted_lines_are_imported_and_undone(project, signed_in):
    url = signed_in.post(LIST, {"pasted": "Très bien, merci\r\nCold, and late\r\n"}).url
    signed_in.post(url, {"start": ""})
    run_jobs()
    assert items(project) == [("Très bien, merci", None), ("Cold, and late", None)]
    assert "2 items" in signed_in.get(url + "undo/").text
    assert "was undone" in signed_in.post(url + "undo/", follow=True).text
    assert items(project) == []


def test_an_unreadable_file_is_explained_and_can_be_discarded(project, signed_in):
    page = signed_in.post(LIST, {"file": SimpleUploadedFile("a.csv", b"%PDF-1.7")}, follow=True)
    assert "The file is a PDF" in page.text
    signed_in.post(page.request["PATH_INFO"] + "discard/")
    assert not Import.objects.exists()


def test_a_project_starts_from_the_items_of_one_that_the_lead_may_read(project, lead, signed_in, bring):
    other = make_project(name="Other")
    bring("id,text,label,user,city\n1,One,mixed,u1,Oslo\n", into=other, group="user")
    members.add(project=other, user=lead.user, role="annotator", actor=None)
    assert signed_in.post(LIST, {"other": other.pk}).status_code == 200
    assert api_client(lead).post(api_url(project, "imports/"), {"from_project": "other"}).status_code == 400
    members.add(project=other, user=lead.user, role="lead", actor=None)
    signed_in.post(signed_in.post(LIST, {"other": other.pk}).url, {"start": ""})
    run_jobs()
    copied = Item.objects.visible(project).values_list("ref", "text", "answer", "group", "data")
    assert list(copied) == [("1", "One", None, "u1", {"city": "Oslo"})]


def test_imports_are_for_the_projects_leads_alone(project, annotator, client, signed_in, bring):
    foreign = bring("text\nOne\n", into=make_project(name="Other"))
    assert signed_in.get(f"{LIST}{foreign.pk}/refused.csv").status_code == 404
    client.force_login(annotator.user)
    assert client.get(LIST).status_code == 403
    assert api_client(annotator).post(api_url(project, "imports/"), {"rows": ["a"]}).status_code == 403


def test_the_api_takes_rows_and_reports(project, lead):
    api = api_client(lead)
    started = api.post(api_url(project, "imports/"), {"rows": ["One", {"text": "Two", "labels": ["mixed"]}]})
    assert (started.status_code, started.json()["state"]) == (202, "running")
    run_jobs()
    url = api_url(project, f"imports/{started.json()['id']}/")
    assert api.get(url).json()["report"]["added"] == 2
    assert items(project) == [("One", None), ("Two", "mixed")]
    assert api.post(url + "start/").status_code == 409
    assert api.post(url + "undo/").json()["state"] == "undone"
    assert [each["state"] for each in api.get(api_url(project, "imports/")).json()] == ["undone"]


def test_the_api_previews_corrects_and_starts_a_file(project, lead):
    api = api_client(lead)
    body = {"file": SimpleUploadedFile("a.csv", CSV), "preview": True, "label": "nope"}
    made = api.post(api_url(project, "imports/"), body, format="multipart").json()
    assert "no column “nope”" in made["preview"]["problem"]
    url = api_url(project, f"imports/{made['id']}/")
    assert api.patch(url, {"label": "2"}).json()["preview"]["mapping"]["label"] == "mood"
    api.post(url + "start/")
    run_jobs()
    assert counts(Import.objects.get()) == (2, 0, 1)


def test_a_failed_import_says_why_and_can_be_tried_again(project, lead):
    api = api_client(lead)
    made = api.post(
        api_url(project, "imports/"), {"rows": [{"text": "One", "x": "mixed"}], "label": "y"}
    ).json()
    run_jobs()
    url = api_url(project, f"imports/{made['id']}/")
    assert "no column “y”" in api.get(url).json()["error"]
    api.patch(url, {"label": "x"})
    api.post(url + "start/")
    run_jobs()
    assert items(project) == [("One", "mixed")]
