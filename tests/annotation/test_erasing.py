import pytest
from django.core.files.base import ContentFile

from annotation.domain import erasing, imports, label_changes, labels, qualification
from annotation.models import Item
from annotation.models.imports import RefusedRow
from labelwright import jobs
from tests.factories import answer, make_items, make_member

SECRET = "Zebulon Quixote, of 12 Yarrow Lane, found it lovely"


def erase(project, *items):
    erasing.erase(project=project, item_ids=[item.pk for item in items], actor=None, runs=[])
    project.refresh_from_db()


def upload(project, rows, **settings):
    content = ContentFile(f"id,text,label\n{rows}\n".encode())
    origin = imports.create(project=project, name="daily.csv", file=content, **settings)
    jobs.run_here(imports.start(origin=origin, here=True))


def test_a_broken_row_that_holds_the_text_is_emptied(project):
    good = "".join(f"g{number},soup {number},mixed\n" for number in range(20))
    upload(project, f'{good}s,"{SECRET}",mixed\nt,{SECRET},mixed\nu,too,many,cells,here')
    assert RefusedRow.objects.count() == 2
    erase(project, Item.objects.get(ref="s"))
    assert [row.cells[:2] for row in RefusedRow.objects.order_by("pk")] == [[], ["u", "too"]]


def test_an_example_made_of_a_text_since_replaced_goes_too(project):
    upload(project, f's,"{SECRET}",mixed')
    project.refresh_from_db()
    label_changes.add_example(project=project, label=labels.of(project).active[0], text=SECRET, actor=None)
    upload(project, "s,Rewritten,mixed", replace=True)
    erase(project, Item.objects.get())
    assert "Zebulon" not in str([*project.labels.values(), *project.conventions.values()])


def test_the_admin_is_told_of_a_removed_duplicate(client, project):
    (item,) = make_items(project, [SECRET], fingerprint=1)
    (twin,) = make_items(project, [SECRET], fingerprint=1, removed=True)
    client.force_login(make_member(project, "admin").user)
    form = {"action": "erase", "everything": 1, "filters": "q=zebulon"}
    html = client.post("/p/reviews/items/act/", form).text
    assert f'<a href="/p/reviews/items/{twin.pk}/">item {twin.pk}</a>.' in html
    assert f"item {item.pk}</a>" not in html


@pytest.mark.parametrize(
    ("given", "stage"),
    [(["mixed", "mixed"], "passed"), (["mixed", "positive"], "failed"), ([], "not_started")],
)
def test_erasing_someones_last_question_is_not_held_against_them(project, annotator, given, stage):
    make_items(project, 3, gold=["mixed"] * 3)
    qualification.configure(project=project, actor=None, required=True, practice_items=0, test_items=3)
    annotator.refresh_from_db()
    questions = qualification.start(member=annotator).questions
    for number, name in enumerate(given, 1):
        qualification.answer(member=annotator, number=number, answer=answer(project, name))
    erase(project, *(question.item for question in questions[len(given) :]))
    annotator.refresh_from_db()
    assert qualification.status(annotator).stage == stage
