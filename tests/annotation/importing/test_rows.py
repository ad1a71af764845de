import pytest

from annotation.domain import imports
from annotation.domain.importing import identity
from annotation.formats.records import Record
from annotation.models import Item, Suggestion
from labelwright.errors import Refused
from tests.annotation.importing.looking import counts, items, label_names, named, reasons
from tests.factories import make_project


def test_labelled_rows_are_settled_and_the_rest_wait_in_the_queue(project, bring):
    bring("text,label,city\nGreat,positive,Oslo\nHmm,,\n")
    assert list(Item.objects.order_by("pk").values_list("state", "source", "slots", "data")) == [
        ("settled", "imported", 0, {"city": "Oslo"}),
        ("open", None, 1, None),
    ]
    assert (items(project), project.columns) == ([("Great", "positive"), ("Hmm", None)], ["city"])


def test_texts_and_ids_are_stored_exactly(project, bring):
    texts = ["back\\slash \\N\ttab", ' "quoted"\r\nlines ', "NA", "nul\0here", "é🎉" * 100_000]
    ids = ["007", "", "1234567890123456789", "\\N", "x"]
    rows = "".join(
        '{},"{}"\n'.format(ref, text.replace('"', '""')) for ref, text in zip(ids, texts, strict=True)
    )
    bring("id,text\n" + rows)
    stored = list(Item.objects.order_by("pk").values_list("ref", "text"))
    assert stored == [(ref, text.replace("\0", "")) for ref, text in zip(ids, texts, strict=True)]


def test_spellings_of_a_label_are_one_label(project, bring):
    bring("text,label\na,Slow\nb,slow \nc,SLOW\nd,POSITIVE\ne,1\nf,1.0\n")
    assert [label for _, label in items(project)] == ["Slow"] * 3 + ["positive", "1", "1"]
    assert label_names(project) == ["positive", "negative", "mixed", "1", "Slow"]


def test_the_same_file_twice_doubles_nothing_and_says_so(project, bring, any_batches):
    content = "text,label\nThanks,positive\nOther,\nLate,negative\nThanks,positive\n"
    assert counts(bring(content)) == (4, 0, 0)
    again = bring(content.replace("\n", "\r\n").encode("utf-16"))
    assert (counts(again), len(items(project))) == ((0, 4, 0), 4)
    assert "nothing was doubled" in imports.report_of(again).summary()
    assert counts(bring(content + "Thanks,positive\n")) == (1, 4, 0)


def test_a_table_saved_by_another_program_is_still_the_same_rows(bring):
    bring("island,mass,label\nDream,3500,mixed\n")
    assert counts(bring("Mass;Island;Label\n3500.0;Dream;Mixed\n")) == (0, 1, 0)


def test_a_changed_text_is_reported_and_replaced_only_on_request(project, bring):
    bring("id,text,label\n1,Old,positive\n2,Same,positive\n")
    today = "id,text,label\n1,New,positive\n2,Same,negative\n3,Third,\n"
    first = bring(today)
    assert (counts(first), first.report["changed"]) == ((1, 0, 2), 2)
    assert [reason[:21] for _, reason in reasons(first)] == ["The text has changed:", "The label has changed"]
    assert items(project)[:2] == [("Old", "positive"), ("Same", "positive")]
    assert counts(bring(today, replace=True)) == (2, 1, 0)
    assert items(project) == [("New", "positive"), ("Same", "negative"), ("Third", None)]


def test_every_row_is_accounted_for(project, bring, any_batches):
    origin = bring("id,text,label\n1,a,\n2,,mixed\n3,c,a|b\n1,a,\n1,z,\n4,too,many,cells\n")
    assert counts(origin) == (1, 1, 4)
    assert [line for line, _ in reasons(origin)] == [3, 4, 6, 7]
    assert label_names(project) == ["positive", "negative", "mixed"]


def test_labels_reach_items_that_are_already_there(project, bring):
    bring("id,text\n1,One\n2,Two\n")
    assert counts(bring("id,label\n1,positive\n9,negative\n")) == (1, 0, 1)
    assert items(project) == [("One", "positive"), ("Two", None)]
    assert list(Item.objects.order_by("pk").values_list("slots", flat=True)) == [0, 1]


def test_gold_finds_known_items_by_their_text_and_adds_new_ones(project, bring):
    bring("id,text,city\n1,One,Oslo\n2,Two,Rome\n")
    assert counts(bring("text,label\nTwo,negative\nThree,mixed\n", labels_are="gold")) == (2, 0, 0)
    assert (
        items(project)
        == items(project, "gold_answer")
        == [("One", None), ("Two", "negative"), ("Three", "mixed")]
    )
    assert Item.objects.filter(source="gold", slots=0, gold_rank__isnull=False).count() == 2


def test_suggestions_are_never_labels_and_add_none(project, bring):
    bring("id,text\n1,One\n2,Two\n")
    content = "id,prediction,probability\n1,positive,0.8\n2,made up,0.9\n"
    assert counts(bring(content, labels_are="suggestions", labels_by="llm")) == (1, 0, 1)
    assert counts(bring(content, labels_are="suggestions", labels_by="llm")) == (0, 1, 1)
    (stored,) = Suggestion.objects.all()
    assert (stored.source, named(project, stored.answer), stored.confidence) == ("llm", "positive", 0.8)
    assert items(project) == [("One", None), ("Two", None)]


def test_a_guessed_column_that_holds_none_of_the_projects_labels_is_not_the_label(project, bring):
    assert "category" in bring("text,category\nOne,shoes\nTwo,hats\n").report["notes"][0]
    bring("text,category\nThree,mixed\n")
    assert items(project) == [("One", None), ("Two", None), ("Three", "mixed")]


def test_a_binary_project_refuses_a_third_label(bring):
    binary = make_project(["spam", "ham"], kind="binary")
    assert counts(bring("text,label\na,spam\nb,eggs\n", into=binary)) == (1, 0, 1)


def test_none_of_these_differs_from_no_label(bring):
    multi = make_project(["a, b"], kind="multilabel")
    bring('text,label\none,[]\ntwo,\nthree,"a, b"\n', into=multi)
    assert items(multi) == [("one", ""), ("two", None), ("three", "a, b")]


@pytest.mark.parametrize("rows", [60, 3000])
def test_a_column_of_distinct_values_as_the_label_is_queried(project, bring, rows):
    content = "text,label\n" + "".join(f"Text {number},value {number}\n" for number in range(rows))
    with pytest.raises(Refused, match="Is it the right column"):
        bring(content)
    assert (items(project), len(label_names(project))) == ([], 3)


def test_many_labels_can_be_confirmed(project, bring):
    bring(
        "text,label\n" + "".join(f"Text {number},value {number}\n" for number in range(60)), many_labels=True
    )
    assert len(label_names(project)) == 63


def test_masking_leaves_no_trace(project, bring):
    origin = bring("text,from\nCall +44 20 7946 0958,jo@example.org\nbad,jo@example.org,row\n", mask=True)
    assert list(Item.objects.values_list("text", "data")) == [("Call [phone]", {"from": "[email]"})]
    assert origin.refused_rows.get().cells == ["bad", "[email]", "row"]


def test_records_made_in_memory_can_join_one_import(project):
    for ref in "ab":
        records = [Record(text=f"Text {ref}", id=ref, labels=("positive",))]
        origin = imports.import_records(project=project, name="Feedback", records=records, append=True)
    assert (project.imports.count(), counts(origin), origin.items.count()) == (1, (2, 0, 0), 2)
    assert Item.objects.get(key=identity.key_of_id("b")).text == "Text b"


def test_the_hashes_that_stored_items_depend_on_never_change():
    record = Record(text="Très  bien", columns={"City": "Oslo"})
    hashes = identity.key_of_id("7"), identity.key_of_content(record), identity.fingerprint("Très bien!")
    assert (*hashes, identity.key_of_repeat(1, 1)) == (
        1867580021972200026,
        -3940784108393566815,
        2197608528451387221,
        -7709471788289879665,
    )


def test_adding_rows_takes_as_many_queries_whatever_their_number(
    project, bring, django_assert_max_num_queries
):
    bring("text\nfirst\n")
    with django_assert_max_num_queries(70):
        bring("text,label\n" + "".join(f"Text {number},positive\n" for number in range(2000)))


def test_a_column_spelled_another_way_is_the_same_column(project, bring):
    bring("island,body_mass,label\nDream,3500,mixed\n")
    origin = bring("Island,Body mass,label\nDream,3500,mixed\nBiscoe,4100,mixed\n")
    assert (counts(origin), origin.project.columns) == ((1, 1, 0), ["island", "body_mass"])
    assert Item.objects.latest("pk").data == {"island": "Biscoe", "body_mass": "4100"}
