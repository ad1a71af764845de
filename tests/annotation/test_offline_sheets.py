import io

import openpyxl
import pytest

from annotation.domain import imports, labels, members, offline, projects
from annotation.models import Item, Vote
from tests.factories import api_client, api_url, make_items, make_member, make_project, make_votes


def sheet_for(lead, name, **options):
    response = api_client(lead).post(api_url(lead.project, "export/sheets/"), {"annotator": name, **options})
    assert response.status_code == 200, response.json()
    return openpyxl.load_workbook(io.BytesIO(b"".join(response.streaming_content)))


def texts(book):
    return {row[0] for row in book["Items"].iter_rows(min_row=2, values_only=True)}


def send_back(project, book, tmp_path, answers):
    for text, label, *_ in book["Items"].iter_rows(min_row=2):
        label.value = answers.get(text.value)
    book.save(path := tmp_path / "returned.xlsx")
    return imports.report_of(imports.import_file(project=project, path=str(path)))


def test_a_sheet_comes_back_as_that_persons_votes(project, lead, tmp_path):
    ann = make_member(project, name="Ann")
    make_items(project, ["=soup", "twin", "twin", "passed by"])
    book = sheet_for(lead, "ann", size=10)
    report = send_back(project, book, tmp_path, {"=soup": "Positive ", "twin": "mixed"})
    votes = [
        (vote.member, vote.item.text, *labels.of(project).names(vote.answer)) for vote in Vote.objects.all()
    ]
    assert sorted(votes, key=str) == [
        (ann, "=soup", "positive"),
        (ann, "twin", "mixed"),
        (ann, "twin", "mixed"),
    ]
    assert (report.refused, Item.objects.count()) == (0, 4)
    assert [member.held for member in offline.handed_out(project)] == [1]
    assert send_back(project, book, tmp_path, {"=soup": "positive"}).votes == 0


def test_a_mistyped_label_does_not_become_a_new_one(project, lead, tmp_path):
    make_items(project, ["soup", "bread"])
    report = send_back(project, sheet_for(lead, "ann"), tmp_path, {"soup": "postive", "bread": "mixed"})
    project.refresh_from_db()
    assert (report.votes, report.refused, len(labels.of(project).all)) == (1, 1, 3)


def test_it_shows_nobody_elses_answers_and_hides_gold(db):
    project = make_project(overlap=2, columns=["old label"])
    lead, bob = make_member(project, "lead"), make_member(project, name="bob")
    make_votes(
        project, [(bob, item, "mixed") for item in make_items(project, 20, data={"old label": "mixed"})]
    )
    make_items(project, ["check one", "check two"], gold=["positive", "negative"], ref="gold")
    book = sheet_for(lead, "Outside Olga", size=12)
    header, *rows = book["Items"].values
    assert header == ("text", "label", "annotator", "labelwright_item")
    assert {row[1:3] for row in rows} == {(None, "Outside Olga")}
    assert len(rows) == 12
    assert {"check one", "check two"} <= texts(book)
    assert [row[0] for row in book["Labels"].values] == ["label", "positive", "negative", "mixed"]


def test_shares_are_equal_and_held_until_given_back(client, project, lead):
    ann, _, online = (make_member(project, name=name) for name in ("ann", "bob", "online"))
    make_items(project, 12)
    anns, bobs = texts(sheet_for(lead, "ann")), texts(sheet_for(lead, "bob"))

    def queue():
        return {item["text"] for item in api_client(online).post(api_url(project, "queue/")).json()["items"]}

    assert (len(anns), len(bobs), len(queue()), len(anns | bobs | queue())) == (4, 4, 4, 12)
    client.force_login(lead.user)
    assert client.get("/p/reviews/export/").text.count("Return them now") == 2
    client.post(f"/p/reviews/export/sheets/{ann.pk}/return/")
    assert anns <= queue()


@pytest.mark.parametrize(("name", "problem"), [("new", "No item is waiting"), ("ann", "ann is excluded")])
def test_a_refusal_adds_no_member(project, lead, name, problem):
    members.set_standing(member=make_member(project, name="ann"), standing="excluded", actor=None)
    assert (
        problem
        in api_client(lead).post(api_url(project, "export/sheets/"), {"annotator": name}).json()["detail"]
    )
    assert project.members.count() == 2


def test_rows_without_text_show_only_the_columns_that_annotators_may_see(db):
    project = make_project(columns=["mass", "old label"])
    lead = make_member(project, "lead")
    make_items(project, [""], data={"mass": "3500", "old label": "mixed"})
    refusal = api_client(lead).post(api_url(project, "export/sheets/"), {"annotator": "ann"})
    assert "choose the columns" in refusal.json()["detail"]
    projects.update(project=project, actor=None, shown_columns=["mass"])
    assert [row[4:] for row in sheet_for(lead, "ann")["Items"].values] == [("mass",), ("3500",)]
