import csv
import io
import itertools
import json
from functools import partial

import openpyxl
import pandas as pd
import pytest
from django.core.management import CommandError, call_command

from annotation.domain import exports, imports, labels, members
from annotation.formats.writers import FORMATS, Dataset, excel
from annotation.models import Item, Vote
from annotation.views.downloads import download
from tests.factories import api_client, api_url, make_items, make_member, make_project, make_votes

WHOLE_FORMATS = ["csv", "tsv", "xlsx", "jsonl", "parquet"]
read_excel = partial(pd.read_excel, engine="openpyxl")
TEXTS = [
    'Commas, "quotes"; and\ttabs',
    "Two\nlines\r\nand a lone\rreturn",
    '=HYPERLINK("https://example.org")',
    "'=already quoted",
    "@home -1 +1",
    "-12",
    "007",
    "NA",
    "  padded  ",
    "好吃 😀 \u2028 \x85 naïve",
    "_x0041_ and a bell \x07",
    "<r><t>not XML</t></r>",
    "__label__fake review",
]


@pytest.fixture
def export(project, lead):
    client = api_client(lead)

    def get(**query):
        response = client.get(api_url(project, "export/"), query)
        assert response.status_code == 200, response.json()
        return b"".join(response.streaming_content)

    return get


def lines(content):
    return [json.loads(line) for line in content.decode().splitlines()]


def command(tmp_path, project, format, *flags):
    path = tmp_path / f"out{FORMATS[format].suffixes[0]}"
    call_command("export", project.slug, "--output", str(path), *flags, stderr=io.StringIO())
    return path


def imported_again(path, kind="multiclass"):
    copy = make_project((), name="Copy", kind=kind)
    imports.import_file(project=copy, path=str(path))
    copy.refresh_from_db()
    return copy


def contents(project):
    names = labels.of(project).names
    items = Item.objects.filter(project=project).order_by("pk")
    return [(item.ref, item.text, item.answer and sorted(names(item.answer))) for item in items]


def test_final_labels_are_brought_up_to_date_first(project, annotator, export):
    (voted,) = make_items(project, ["voted"], ref="7")
    make_items(project, ["known", "open"], imported=["mixed", None])
    make_items(project, ["removed"], removed=True)
    make_votes(project, [(annotator, voted, "positive")])
    rows = lines(export(format="jsonl"))
    assert [(row["id"], row["text"], row["labels"], row["source"]) for row in rows] == [
        ("7", "voted", ["positive"], "votes"),
        (None, "known", ["mixed"], "imported"),
        (None, "open", None, None),
    ]
    assert 0.5 < rows[0]["confidence"] <= rows[1]["confidence"] == 1
    assert export().startswith(b"id,text,label,confidence,source,state,votes\r\n7,voted,positive,")
    assert [row["text"] for row in lines(export(format="jsonl", labelled=1, q="N"))] == ["known"]


def test_votes_are_the_live_ones_that_are_no_skip(project, export):
    ann, bob = make_member(project, name="ann"), make_member(project, name="bob")
    (item,) = make_items(project, ["soup"], ref="7", data={"stars": "2"})
    make_votes(project, [(ann, item, "mixed")])
    Vote.objects.update(ended="corrected")
    make_votes(project, [(ann, item, "positive"), (bob, item, None)])
    assert lines(export(format="jsonl", votes=1)) == [
        {"id": "7", "text": "soup", "annotator": "ann", "labels": ["positive"]}
    ]
    members.set_standing(member=ann, standing="excluded", actor=None)
    detailed = lines(export(format="jsonl", details=1))
    assert [(row["annotator"], row["skip"], row["counted"]) for row in detailed] == [
        ("ann", False, False),
        ("bob", True, True),
    ]


@pytest.mark.parametrize("format", WHOLE_FORMATS)
def test_an_export_imports_again_to_the_same_texts_and_labels(db, tmp_path, format):
    project = make_project(["=sum", "a, b", "1"], kind="multilabel")
    answers = [["=sum"], ["a, b", "1"], [], None, ["1"]]
    for index, text in enumerate(TEXTS):
        make_items(project, [text], imported=[answers[index % 5]], ref=f"-0{index}")
    copy = imported_again(command(tmp_path, project, format), "multilabel")
    assert contents(copy) == contents(project)
    assert copy.columns == []


@pytest.mark.parametrize("format", WHOLE_FORMATS)
@pytest.mark.parametrize("flag", ["--votes", "--details"])
def test_votes_import_again_as_the_same_votes(project, tmp_path, format, flag):
    people = [make_member(project, name=name) for name in ("ann", "@bob")]
    items = make_items(project, TEXTS)
    make_votes(project, [(member, item, "mixed") for item in items for member in people])
    copy = imported_again(command(tmp_path, project, format, flag))
    before, after = (
        sorted(Vote.objects.filter(project=each).values_list("item__text", "member__name"))
        for each in (project, copy)
    )
    assert before == after
    assert copy.columns == []


@pytest.mark.parametrize("format", WHOLE_FORMATS)
def test_own_columns_go_out_too_and_never_pass_for_ours(db, tmp_path, format):
    data = {"stars": "2", "source": "=web", "Label": "old", "annotator": "x", "rater1": "a", "rater2": "a"}
    project = make_project(columns=list(data))
    make_items(project, ["soup", "bread"], imported=["mixed", "positive"], data=data, group="shop 1")
    copy = imported_again(command(tmp_path, project, format))
    assert contents(copy) == contents(project)
    item = Item.objects.filter(project=copy)[0]
    assert (sorted(item.data.values()), item.group) == (sorted(data.values()), "shop 1")


@pytest.mark.parametrize("format", ["csv", "xlsx", "jsonl", "parquet"])
def test_pandas_reads_it(project, export, format):
    texts = ["good, good", "two\nlines", "好吃"]
    make_items(project, texts, imported=["positive", None, "mixed"])
    read = {"csv": pd.read_csv, "xlsx": read_excel, "parquet": pd.read_parquet}
    frame = read.get(format, lambda file: pd.read_json(file, lines=True))(io.BytesIO(export(format=format)))
    assert frame["text"].tolist() == texts
    assert frame["confidence"].sum() == 2


@pytest.mark.parametrize("format", FORMATS)
def test_an_empty_project_gives_an_empty_file(export, format):
    content = export(format=format)
    read = {"csv": pd.read_csv, "tsv": pd.read_table, "xlsx": read_excel, "parquet": pd.read_parquet}
    assert read[format](io.BytesIO(content)).shape == (0, 7) if format in read else content == b""


def test_no_cell_runs_as_a_formula(db, tmp_path):
    project = make_project(["=label"], columns=["=column"])
    make_items(
        project, ["=1+1", "@x", "+1", " -x"], imported=["=label"] * 4, ref="=id", data={"=column": "=2"}
    )
    with command(tmp_path, project, "csv").open(newline="") as file:
        assert not [
            cell for row in csv.reader(file) for cell in row if cell.strip().startswith(tuple("=@+-"))
        ]
    sheet = openpyxl.load_workbook(command(tmp_path, project, "xlsx")).active
    assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}
    assert sheet["B2"].value == "=1+1"


def test_fasttext_gets_one_line_per_labelled_text(db, tmp_path):
    project = make_project(["too slow", "cold"], kind="multilabel")
    make_items(project, ["a\n__label__b", "open"], imported=[["too slow", "cold"], None])
    assert (
        command(tmp_path, project, "fasttext").read_text()
        == "__label__too_slow __label__cold a '__label__b\n"
    )


def test_what_excel_cannot_hold_is_refused_and_an_older_file_kept(project, lead, tmp_path, monkeypatch):
    make_items(project, ["short", "long " * 7000])
    (tmp_path / "out.xlsx").write_text("older")
    with pytest.raises(CommandError, match="32,767 characters"):
        command(tmp_path, project, "xlsx")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["older"]
    monkeypatch.setattr(excel, "MAX_ROWS", 1)
    assert "would be 2" in api_client(lead).get(api_url(project, "export/?format=xlsx")).json()["detail"]


def test_the_command_writes_csv_to_standard_output(project, capfd, tmp_path):
    make_items(project, ["café"], imported=["mixed"])
    call_command("export", "reviews")
    assert capfd.readouterr().out.splitlines()[1] == ",café,mixed,1.0,imported,settled,0"
    with pytest.raises(CommandError, match="Cannot write"):
        command(tmp_path / "missing", project, "csv")


def test_the_page_downloads_what_was_chosen(client, project, lead, annotator):
    soup, bread = make_items(project, ["soup", "bread"])
    make_votes(project, [(annotator, soup, "mixed"), (annotator, bread, "mixed")])
    client.force_login(lead.user)
    assert '<input type="hidden" name="q" value="soup">' in client.get("/p/reviews/export/?q=soup").text
    response = client.get("/p/reviews/export/file/?q=soup&content=votes&format=jsonl")
    assert response["Content-Disposition"] == 'attachment; filename="reviews-votes.jsonl"'
    assert [row["text"] for row in lines(b"".join(response.streaming_content))] == ["soup"]


def test_a_broken_download_lets_go_of_its_rows():
    rows = (("1", "soup") for _ in itertools.count())
    response = download(Dataset({"id": str, "text": str}, rows), "csv", "endless")
    assert b"soup" in next(response.streaming_content)
    for close in response._resource_closers:  # `response.close()` would also close the test's connection.
        close()
    assert next(rows, None) is None


@pytest.mark.parametrize("format", WHOLE_FORMATS)
@pytest.mark.parametrize("flags", [(), ("--votes",)])
def test_awkward_ids_and_labels_come_back(db, tmp_path, format, flags):
    names = ["NA", "None", "null", "a/b", "[x]", "a, b", "a;b", "007", "-1", "true", "'=q", "skip", "1e5"]
    refs = ["NA", "007", "7", "7.0", "1e5", "=1", "'=1", "true", "2024-01-31", "9" * 25, "a,b", "Total", "é"]
    project = make_project(names)
    ann = make_member(project, name="ann")
    for ref, name in zip(refs, names, strict=True):
        make_votes(project, [(ann, *make_items(project, [f"text {ref}"], ref=ref), name)])
    copy = imported_again(command(tmp_path, project, format, *flags))
    back = lines(command(tmp_path, copy, "jsonl").read_bytes())
    assert [(row["id"], *row["labels"]) for row in back] == list(zip(refs, names, strict=True))


@pytest.mark.parametrize("group", [None, "shop 1"])
def test_an_own_column_called_group_is_not_the_group(db, tmp_path, group):
    project = make_project(columns=["group"])
    make_items(project, ["soup"], imported=["mixed"], data={"group": "A"}, group=group)
    item = Item.objects.get(project=imported_again(command(tmp_path, project, "csv")))
    assert (item.data, item.group) == ({"original_group": "A"}, group)


def test_a_column_that_is_filled_late_gets_a_value_at_the_top(project, annotator, export, monkeypatch):
    early = make_items(project, ["a", "b", "c"])
    make_items(project, ["twin", "twin"], imported=[None, "mixed"], fingerprint=0)
    late = make_items(project, ["named"], ref="7")
    make_items(project, ["last"], imported=["mixed"])

    def texts(**query):
        return " ".join(row["text"] for row in lines(export(format="jsonl", **query)))

    assert texts() == "a b c twin twin named last"
    monkeypatch.setattr(exports, "SAMPLED_ROWS", 3)
    assert texts() == "twin twin named a b c last"
    assert pd.read_parquet(io.BytesIO(export(format="parquet")))["text"][0] == "a"
    make_votes(project, [(annotator, item, "mixed") for item in early + late])
    assert texts(votes=1) == texts(details=1) == "named a b c"
