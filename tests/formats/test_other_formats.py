import datetime
import gzip
import io
import json

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from annotation.formats import limits
from annotation.formats.table import FormatError, ReadOptions
from tests.formats.reading import read_path, zipped

ROWS = [{"text": "Très bien", "label": "good"}, {"text": "Cold soup", "label": "bad"}]
PAIRS = [("Très bien", ("good",)), ("Cold soup", ("bad",))]
CSV = "text,label\nTrès bien,good\nCold soup,bad\n"
JSONL = "".join(json.dumps(row) + "\n" for row in ROWS)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize("name", ["data.json", "pasted"])
@pytest.mark.parametrize(
    "content",
    [
        JSONL,
        JSONL.replace("\n", "\r\n\r\n"),
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2),
        "".join(json.dumps(row, indent=2) for row in ROWS),
        json.dumps({"count": 2, "results": ROWS}),
        json.dumps({"train": ROWS[:1], "test": ROWS[1:]}, indent=1),
        json.dumps({"text": ["Très bien", "Cold soup"], "label": ["good", "bad"]}),
        *(pd.DataFrame(ROWS).to_json(orient=orient) for orient in ("columns", "split", "index", "table")),
        json.dumps(
            {
                "meta": {"view": {"columns": [{"name": "Text"}, {"name": "Label"}]}},
                "data": [list(row.values()) for row in ROWS],
            }
        ),
    ],
)
def test_json_reads_the_same_in_every_layout(read, content, name):
    assert read(content, name).pairs == PAIRS


def test_json_keeps_values_as_written(read):
    content = (
        '{"id": 12345678901234567890123, "text": 0, "label": true, "user": {"age": 1.50}}\n{"text": "b"}'
    )
    first = read(content, "a.jsonl").records[0]
    assert (first.id, first.text, first.labels) == ("12345678901234567890123", "0", ("true",))
    assert first.columns == {"user.age": "1.50"}


def test_null_labels_differ_from_none_of_these(read):
    content = (
        '{"text": "a", "labels": null}\n{"text": "b", "labels": []}\n{"text": "c", "labels": ["x|y", "z"]}'
    )
    assert [labels for _, labels in read(content, "a.jsonl").pairs] == [None, (), ("x|y", "z")]


def test_a_key_that_first_appears_late_is_not_lost(read):
    content = '{"text": "a"}\n' * 3000 + '{"text": "b", "label": "late"}\n'
    assert read(content, "a.jsonl").pairs[-1] == ("b", ("late",))


def test_a_broken_jsonl_line_is_refused_alone(read):
    result = read('{"text": "broken\n' + JSONL + '{"text": "\\ud83d"}', "a.jsonl")
    assert result.pairs == PAIRS
    assert [refusal.line for refusal in result.refusals] == [1, 4]


def test_a_json_array_gives_line_numbers_across_blocks(read):
    rows = [{"text": f"text {number} " + "x" * 500} for number in range(2000)]
    records = read(json.dumps(rows, indent=1), "a.json").records
    assert [(record.line, record.text) for record in records] == [
        (2 + 3 * number, row["text"]) for number, row in enumerate(rows)
    ]


def test_a_long_array_inside_an_outer_object_is_streamed(read, monkeypatch):
    monkeypatch.setattr(limits, "ROW_CHARACTERS", 1000)
    meta = {"view": {"columns": [{"name": "text"}, {"name": "label"}]}}
    content = json.dumps({"meta": meta, "data": [list(row.values()) for row in ROWS] * 50, "count": 100})
    assert read(content, "rows.json").pairs == PAIRS * 50
    with pytest.raises(FormatError, match="several lists"):
        read(json.dumps({"train": ROWS * 50, "test": ROWS}), "a.json")


@pytest.mark.parametrize("cut", [1, 10])
def test_a_json_array_cut_short_is_refused(read, cut):
    with pytest.raises(FormatError, match=r"never closed|not valid JSON"):
        read(json.dumps(ROWS)[:-cut], "a.json")


def test_excel_reads_the_sheet_with_the_table_or_the_chosen_one(read):
    rows = [[], ["Reviews"], [], ["Text", "Label"], *(list(row.values()) for row in ROWS)]
    content = workbook(
        Empty=[], Cover=[["Made by Ann"], ["Do not edit"]], March=rows, April=[["text"], ["later"]]
    )
    result = read(content, "a.xlsx")
    assert (result.pairs, result.records[0].line) == (PAIRS, 5)
    assert result.table.sheets == ["Empty", "Cover", "March", "April"]
    assert read(content, "a.xlsx", ReadOptions(sheet="april")).pairs == [("later", None)]
    with pytest.raises(FormatError, match="Empty, Cover, March, April"):
        read(content, "a.xlsx", ReadOptions(sheet="May"))


def test_excel_numbers_and_dates_read_as_typed(read):
    content = workbook(Data=[["id", "text", "label", "day"], [7, "'=kept", 1, datetime.date(2024, 1, 31)]])
    (record,) = read(content, "a.xlsx").records
    assert (record.id, record.text, record.labels) == ("7", "'=kept", ("1",))
    assert record.columns == {"day": "2024-01-31"}


def test_parquet_gives_lists_and_hugging_face_class_names(tmp_path):
    features = {"info": {"features": {"label": {"names": ["bad", "good"], "_type": "ClassLabel"}}}}
    table = pa.table({"text": ["Très bien", "Cold soup", "Hidden"], "label": [1, 0, -1]})
    pq.write_table(
        table.replace_schema_metadata({"huggingface": json.dumps(features)}), tmp_path / "a.parquet"
    )
    assert read_path(tmp_path / "a.parquet").pairs == [*PAIRS, ("Hidden", None)]
    pq.write_table(pa.table({"text": list("abc"), "labels": [["x", "y"], [], None]}), tmp_path / "b")
    assert read_path(tmp_path / "b").pairs == [("a", ("x", "y")), ("b", ()), ("c", None)]


def test_fasttext_labels_may_stand_anywhere(read):
    result = read(
        "__label__a __label__b first, text\nsecond __label__a\n__label__2 , third\nbare\n", "train.txt"
    )
    assert result.pairs == [
        ("first, text", ("a", "b")),
        ("second", ("a",)),
        ("third", ("2",)),
        ("bare", None),
    ]
    assert result.mapping.multilabel


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv.gz", gzip.compress(CSV.encode())),
        ("a.gz", gzip.compress(JSONL.encode())),
        ("a.zip", zipped({"d/a.csv": CSV, "d/README.md": "About", "__MACOSX/d/._a.csv": "\0"})),
        ("a.zip", zipped({"train.csv.zip": zipped({"train.csv": CSV})})),
        ("a.zip", zipped({"a.xlsx": workbook(Data=[line.split(",") for line in CSV.splitlines()])})),
    ],
    ids=range(5),
)
def test_archives_are_opened(read, name, content):
    assert read(content, name).pairs == PAIRS


def test_a_kaggle_zip_gives_its_training_file_and_offers_the_rest(read):
    content = zipped(
        {"train.csv": CSV, "test.csv": "text\n" + "later\n" * 50, "sample_submission.csv": "id\n1"}
    )
    result = read(content, "a.zip")
    assert result.pairs == PAIRS
    assert "test.csv" in result.table.notes[0]
    assert len(read(content, "a.zip", ReadOptions(sheet="test.csv")).records) == 50


def test_a_folder_per_label_reads_the_same_zipped_or_not(read, tmp_path):
    files = {"set/a good/1.txt": "Très bien\n", "set/bad/1.txt": "Cold\nsoup", "set/bad/.DS_Store": "x"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    expected = [("Très bien", ("a good",)), ("Cold\nsoup", ("bad",))]
    assert read_path(tmp_path / "set").pairs == read(zipped(files), "a.zip").pairs == expected


@pytest.mark.parametrize(
    "content", [gzip.compress(CSV.encode())[:-9], zipped({"a.csv": CSV})[:-30]], ids="gz"
)
def test_a_damaged_archive_is_named(read, content):
    with pytest.raises(FormatError, match="damaged"):
        read(content, "a.bin")
