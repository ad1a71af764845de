import csv
import gzip
import io
import json
import random
import zipfile
from contextlib import suppress
from datetime import UTC

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotation.formats.cells import escape_formula, join_labels, split_labels, unescape_formula
from annotation.formats.masking import mask
from annotation.formats.names import tidy
from annotation.formats.numbers import decimal_marks, plain_number
from annotation.formats.table import FormatError
from annotation.formats.times import parse_time
from tests.formats.reading import SAMPLES, zipped

seeded = settings(
    derandomize=True,
    max_examples=100,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
awkward = st.text("ab1 ,;|\t\n\r\"'=+-@[]{}#é中🎉", max_size=12)
label_names = awkward.map(tidy).filter(bool)
label_sets = st.none() | st.lists(label_names, unique=True, max_size=3).map(tuple)
examples = st.lists(st.tuples(awkward.filter(str.strip), label_sets), min_size=1, max_size=6)


@seeded
@given(awkward)
def test_escaping_is_exactly_undone_and_leaves_no_formula(cell):
    escaped = escape_formula(cell)
    assert unescape_formula(escaped) == cell
    assert not escaped.lstrip(" ").startswith(("=", "+", "@"))
    assert not escaped.startswith(("\t", "\r"))


@seeded
@given(label_sets)
def test_joined_labels_split_back(labels):
    assert split_labels(join_labels(labels)) == labels


@seeded
@given(examples, st.sampled_from(",;"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_any_written_csv_reads_back(read, rows, delimiter, encoding):
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter=delimiter)
    writer.writerow(["text", "label"])
    writer.writerows([escape_formula(text), escape_formula(join_labels(labels))] for text, labels in rows)
    assert read(buffer.getvalue().encode(encoding), separator="|").pairs == rows


@seeded
@given(examples, st.booleans())
def test_any_written_json_reads_back(read, rows, as_lines):
    records = [json.dumps({"text": text, "labels": labels}, ensure_ascii=False) for text, labels in rows]
    assert read("\n".join(records) if as_lines else f"[{','.join(records)}]", "a.json").pairs == rows


@seeded
@given(st.lists(st.text('ab ,"', min_size=1, max_size=6).filter(str.strip), min_size=1, max_size=8))
def test_no_tsv_row_is_swallowed_whatever_its_quotes(read, texts):
    result = read("id\ttext\tlabel\n" + "".join(f"1\t{text}\tx\n" for text in texts), "a.tsv")
    assert sorted(row.line for row in result.records + result.refusals) == list(range(2, len(texts) + 2))


@settings(seeded, max_examples=250)
@given(
    st.sampled_from([b"", b"text,label\n", b'{"text":', b"[", b"PK\x03\x04", b"\x1f\x8b", b"\xff\xfe"]),
    st.binary(max_size=40) | awkward.map(str.encode),
    st.sampled_from(["a.csv", "a.json", "a.jsonl", "a.xlsx", "a"]),
)
def test_any_bytes_give_storable_records_or_a_format_error(read, start, rest, name):
    read_or_refuse(read, start + rest, name)


def read_or_refuse(read, content, name):
    """Whatever a file holds, it gives a message or records that both databases can store."""
    with suppress(FormatError):
        result = read(content, name)
        for record in result.records:
            voted = [word for vote in record.votes for word in (vote.annotator, *vote.labels)]
            kept = [record.text, record.id, *record.columns, *record.columns.values(), *(record.labels or ())]
            assert b"\0" not in "".join(kept + voted).encode()
        for refusal in result.refusals:
            assert b"\0" not in "".join([refusal.reason, *refusal.cells]).encode()


def doccano_files():
    with zipfile.ZipFile(SAMPLES / "doccano" / "doccano-multi-csv.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


WHOLE_FILES = {
    "title.csv": b'Report\n\nid;text;label;mass\n;;;kg\n1;"a\nb";x|y;1,5\n2;c;[];2\n3;d;x;3\n',
    "wide.tsv": b"text\trater1\trater2\tsplit\na\tx\ty\ttest\nb\ty\tx\ttrain\n",
    "own.csv": b"id,text,label,annotator,skip,counted,time\n1,a,x,ann,false,true,2024-01-01T00:00:00+00:00\n",
    "fast.txt": b"__label__a , one two\nthree __label__b __label__c\n",
    "split.json": b'{"columns": ["text", "label"], "index": [0, 1], "data": [["a", "x"], ["b", ["y"]]]}',
    "lines.jsonl": b'{"text": "a", "user": {"id": 1}, "labels": ["x"]}\n{"text": "b", "labels": null}\n',
    "studio.csv": (SAMPLES / "label-studio" / "labelstudio-multi.csv").read_bytes()[:900],
    "turk.csv": b"HITId,AssignmentId,WorkerId,Input.text,Answer.q.a.on,Answer.taskAnswers\n"
    b'1,2,w,&amp;&#0;,true,"[{""label"":{""labels"":[""x""]}}]"\n',
    "toloka.tsv": b"INPUT:text\tOUTPUT:label\tGOLDEN:label\tASSIGNMENT:worker_id\na\tx\tx\tw\n\t\t\t\nb\ty\t\tw\n",
    "folders.zip": zipped({"good/é.txt": "one", "bad/b.txt": "two"}),
    "table.csv.gz": gzip.compress(b"text,label\na,x\n", mtime=0),
}
SPLICES = [b"", *(bytes([byte]) for byte in b'\0\xff\n\r\t,;"[]{}:|0'), b"\\ud800", b"null"]


def damaged(content, chance):
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(content) + 1)
        content = content[:at] + chance.choice(SPLICES) + content[at + chance.choice([0, 1, 1, 1, 9]) :]
    return content


@pytest.mark.parametrize("name", WHOLE_FILES)
def test_a_damaged_file_of_any_format_is_read_or_refused(read, name):
    chance = random.Random(name)
    for _ in range(60):
        read_or_refuse(read, damaged(WHOLE_FILES[name], chance), name)


def test_a_damaged_doccano_export_is_read_or_refused(read):
    chance, files = random.Random(0), doccano_files()
    for _ in range(40):
        read_or_refuse(
            read, zipped({name: damaged(data[:200], chance) for name, data in files.items()}), "a.zip"
        )


JSON_KEYS = [
    "text",
    "label",
    "id",
    "data",
    "columns",
    "annotations",
    "result",
    "value",
    "choices",
    "taxonomy",
]
json_values = st.recursive(
    st.sampled_from([None, True, 1, 1.5, "", "a", "\0", "\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(JSON_KEYS), inner, max_size=3)
    ),
    max_leaves=8,
)


@seeded
@given(json_values)
def test_json_of_any_shape_is_read_or_refused(read, value):
    answers = [value, {"result": value}, {"completed_by": value, "result": [{"value": value}]}]
    answers.append({"result": [{"from_name": value, "value": {"choices": value}}]})
    tasks = [{"data": {"text": "a"}, "annotations": [answer]} for answer in answers]
    for document in (value, tasks):
        read_or_refuse(read, json.dumps(document), "a.json")


@seeded
@given(
    st.lists(st.sampled_from([*"0129/.-: T+²٣", "2024", "31", "Jan", "PST", "9" * 20]), max_size=9).map(
        "".join
    )
)
def test_any_cell_is_a_time_or_a_value_error(cell):
    with suppress(ValueError):
        assert parse_time(cell, None).tzinfo == UTC


@seeded
@given(st.decimals(-(10**9), 10**9, places=2), st.sampled_from([",.", ".,", " ,", "'."]))
def test_a_number_reads_back_in_any_style(number, style):
    cell = f"{number:,f}".translate(str.maketrans(",.", style))
    assert plain_number(cell, decimal_marks([cell])) == f"{number:f}"


@seeded
@given(awkward, st.sampled_from(["ann.lee@example.org", "+44 20 7946 0958", "(202) 555-0143"]), awkward)
def test_masking_finds_an_address_whatever_surrounds_it(before, private, after):
    assert private[-8:] not in mask(f"{before} see {private} now {after}")
