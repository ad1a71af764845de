import csv
import io
import json
from contextlib import suppress

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotation.formats.cells import escape_formula, join_labels, split_labels, unescape_formula
from annotation.formats.names import tidy
from annotation.formats.table import FormatError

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
    st.sampled_from(
        [b"", b"text,label\n", b'{"text":', b"[", b"PK\x03\x04", b"\x1f\x8b", b"PAR1\x15", b"\xff\xfe"]
    ),
    st.binary(max_size=40) | awkward.map(str.encode),
    st.sampled_from(["a.csv", "a.json", "a.jsonl", "a.xlsx", "a"]),
)
def test_any_bytes_give_storable_records_or_a_format_error(read, start, rest, name):
    with suppress(FormatError):
        for record in read(start + rest, name).records:
            assert b"\0" not in record.text.encode()
