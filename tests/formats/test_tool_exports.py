import json

import pytest

from tests.formats.reading import NUMBERED, SAMPLES, read_path

MTURK = "HITId,AssignmentId,WorkerId,AssignmentStatus,WorkTimeInSeconds,Input.text,{},Approve,Reject\n"


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*/*")), ids=lambda path: path.name)
def test_label_studio_and_doccano_reproduce_every_vote(path):
    kind = "multi" if "multi" in path.name else "single"
    expected = json.loads((SAMPLES / "expected.json").read_text())[kind]["votes"]
    keeps_skips = path.suffixes == [".json"]
    result = read_path(path)
    assert sorted(
        (item, NUMBERED.get(who, who), sorted(labels), skip) for item, who, labels, skip in result.votes
    ) == [
        (item, who, sorted(labels), not labels)
        for item, votes in expected.items()
        for who, labels in votes.items()
        if labels or (labels == [] and keeps_skips)
    ]
    assert {record.id for record in result.records} == expected.keys()
    assert (result.refusals, result.mapping.multilabel) == ([], kind == "multi")
    assert not any(record.columns or record.labels for record in result.records)


@pytest.mark.parametrize(
    ("columns", "cells", "labels"),
    [
        ("Answer.the 情感.label", "good", ("good",)),
        ("Answer.topic.labels", '"[""good"",""slow""]"', ("good", "slow")),
        ("Answer.mood.bad.on,Answer.mood.good.on", "false,true", ("good",)),
        ("Answer.taskAnswers", '"[{""mood"":{""label"":""good""}}]"', ("good",)),
        ("Answer.taskAnswers", '"[{""comments"":""hi"",""mood"":{""bad"":false,""good"":true}}]"', ("good",)),
    ],
)
def test_mturk_answers_come_in_every_form(read, columns, cells, labels):
    result = read(MTURK.format(columns) + f"H1,A1,W1,Approved,12,Fish &amp; chips &#128512;,{cells}\n")
    (record,) = result.records
    assert (record.id, record.text, record.columns) == ("H1", "Fish & chips 😀", {})
    assert record.votes == (("W1", labels, False, 12, "A1", False),)


def test_mturk_marks_rejected_assignments(read):
    rows = "H1,A1,W1,Rejected,1,Hi,x\nH1,A2,W2,Submitted,9,Hi,y\n"
    result = read(MTURK.format("Answer.mood") + rows)
    assert [record.votes[0].rejected for record in result.records] == [True, False]


def test_another_mturk_question_can_be_chosen(read):
    result = read(MTURK.format("Answer.a.label,Answer.b.label") + "H1,A1,W1,Approved,1,Hi,x,y\n", label="b")
    assert (result.votes, result.records[0].columns) == ([("H1", "W1", ("y",), False)], {})


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_crowd_files_are_recognised_after_a_database_changed_the_case_of_their_columns(read, case):
    mturk = case(MTURK.format("Answer.mood.label")) + "1,A1,w,Approved,1,Hi,x\n"
    toloka = case("INPUT:text,OUTPUT:mood,ASSIGNMENT:task_id,ASSIGNMENT:worker_id\n") + "Hi,x,1,w\n"
    assert read(mturk).votes == read(toloka).votes == [("1", "w", ("x",), False)]


def test_turkle_names_its_workers(read):
    header = "HITId,AssignmentId,WorkerId,Input.labelwright_item,Input.text,Answer.label,Turkle.Username\n"
    result = read(header + "1,1,3,k1,Hi,good,ann\n")
    assert (result.votes, result.records[0].key) == ([("1", "ann", ("good",), False)], "k1")


def test_toloka_pages_gold_rows_and_blank_lines(read):
    rows = [
        "INPUT:text|OUTPUT:mood|GOLDEN:mood|ASSIGNMENT:task_id|ASSIGNMENT:assignment_id|ASSIGNMENT:worker_id"
        "|ASSIGNMENT:status",
        '"One\n\n""two"""|good||t1|page1|w1|APPROVED',
        "Three|good|bad|t2|page1|w1|APPROVED",
        "||||||",
        "",
        "Three|bad|bad|t2|page2|w2|REJECTED",
    ]
    result = read("\n".join(rows).replace("|", "\t"), "results.tsv")
    assert [(each.id, each.text, each.gold, each.votes[0].rejected) for each in result.records] == [
        ("t1", 'One\n\n"two"', None, False),
        ("t2", "Three", ("bad",), False),
        ("t2", "Three", ("bad",), True),
    ]
