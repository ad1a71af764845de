import json

import pytest

from annotation.models import Item, Vote
from tests.annotation.importing.looking import counts, items, votes
from tests.factories import make_member, make_project
from tests.formats.reading import NUMBERED, SAMPLES

MTURK = "HITId,AssignmentId,WorkerId,AssignmentStatus,Input.text,Answer.mood.label,Approve,Reject\n"


def test_rows_that_share_an_id_are_one_item(project, bring, any_batches):
    content = (
        "id,text,annotator,label\n1,One,ann,positive\n2,Two,ann,mixed\n1,One,Bob,negative\n2,Two,bob,mixed\n"
    )
    assert counts(bring(content)) == (4, 0, 0)
    assert counts(bring(content)) == (0, 4, 0)
    assert votes(project) == [
        *(("1", "Bob", "negative"), ("1", "ann", "positive")),
        *(("2", "Bob", "mixed"), ("2", "ann", "mixed")),
    ]
    assert list(Item.objects.values_list("vote_count", "slots", "imported_answer")) == [(2, 0, None)] * 2


def test_without_ids_equal_texts_are_one_item_until_someone_votes_again(project, bring, any_batches):
    bring("text,annotator,label\nOk,ann,positive\nNo,ann,negative\nOk,bob,mixed\nOk,ann,mixed\n")
    assert list(Item.objects.order_by("pk").values_list("text", "vote_count")) == [
        ("Ok", 2),
        ("No", 1),
        ("Ok", 1),
    ]


def test_someones_last_row_is_their_live_vote(project, bring, any_batches):
    content = "id,text,annotator,label\n" + "".join(
        f"1,One,ann,{label}\n" for label in ("mixed", "positive") * 2
    )
    bring(content)
    assert counts(bring(content)) == (0, 4, 0)
    assert (votes(project), Vote.objects.count()) == ([("1", "ann", "positive")], 4)


def test_a_later_file_corrects_a_vote_and_the_earlier_one_cannot_bring_it_back(project, bring):
    ann = make_member(project, name="ann")
    first = "id,text,annotator,label\n1,One,ann,positive\n"
    bring(first)
    bring("id,label\n1,negative\n", labels_are="votes", labels_by="Ann")
    assert counts(bring(first)) == (0, 1, 0)
    assert (votes(project), ann.votes.count()) == ([("1", "ann", "negative")], 2)


def test_votes_may_come_before_their_texts(project, bring):
    bring("item,annotator,label\n7,ann,positive\n")
    assert counts(bring("item,text\n7,Seven\n")) == (1, 0, 0)
    assert [text for text, _ in items(project)] == ["Seven"]


def test_rejected_assignments_do_not_count_even_if_they_once_did(project, bring):
    early = MTURK + "H1,A1,W1,Submitted,Hi,positive\nH1,A2,W2,Submitted,Hi,mixed\nH1,A3,W3,Rejected,Hi,junk\n"
    assert counts(bring(early)) == (2, 0, 1)
    assert bring(early.replace("W2,Submitted", "W2,Rejected")).report["withdrawn"] == 1
    assert counts(bring(early)) == (0, 2, 1)
    assert votes(project) == [("H1", "W1", "positive")]
    assert (Item.objects.get().vote_count, Vote.objects.get(ended=None).key) == (1, "A1")
    assert not project.members.filter(name="W3").exists()


def test_an_assignment_without_an_answer_is_a_skip(project, bring):
    report = bring(MTURK + "H1,A1,W1,Submitted,Hi,mixed\nH1,A2,W2,Submitted,Hi,\n").report
    assert (report["votes"], report["skips"], votes(project)[1]) == (1, 1, ("H1", "W2", None))


def test_toloka_gold_rows_become_gold(project, bring):
    rows = [
        "INPUT:text,OUTPUT:a,GOLDEN:a,ASSIGNMENT:task_id,ASSIGNMENT:worker_id",
        "A,mixed,,1,w",
        "B,mixed,positive,2,w",
    ]
    bring("\n".join(rows).replace(",", "\t"), "results.tsv")
    assert items(project, "gold_answer") == [("A", None), ("B", "positive")]
    assert list(Vote.objects.order_by("pk").values_list("on_gold", flat=True)) == [False, True]


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*/*")), ids=lambda path: path.name)
def test_other_tools_exports_arrive_vote_for_vote(bring, path):
    multi = "multi" in path.name
    project = make_project([], kind="multilabel" if multi else "multiclass")
    expected = json.loads((SAMPLES / "expected.json").read_text())["multi" if multi else "single"]["votes"]
    bring(path.read_bytes(), path.name, into=project)
    assert [(item, NUMBERED.get(who, who), answer) for item, who, answer in votes(project)] == [
        (item, who, "|".join(sorted(labels)) or None)
        for item, given in expected.items()
        for who, labels in given.items()
        if labels or (labels == [] and path.suffixes == [".json"])
    ]
    assert len(items(project)) == 12
