import gzip
import io
import re
import subprocess
import sys
import tracemalloc
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from annotation.formats import limits
from annotation.formats.opening import open_table
from annotation.formats.table import FormatError
from tests.formats.reading import zipped


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    with pytest.raises(FormatError, match="2,048 MB"), open_table(tmp_path / "big.csv"):
        pass


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped({"a.csv": data})], ids=["gzip", "zip"])
@pytest.mark.parametrize("limit", ["UNPACKED_BYTES", "PACKING_RATIO_FROM_BYTES"])
def test_an_archive_that_unpacks_too_far_is_refused(read, monkeypatch, pack, limit):
    monkeypatch.setattr(limits, limit, limits.MB)
    with pytest.raises(FormatError, match="unpacks to more than"):
        read(pack(b"a" * 3 * limits.MB), "a.bin")


def test_archives_do_not_nest_for_ever(read):
    with pytest.raises(FormatError, match="nested"):
        read(gzip.compress(gzip.compress(gzip.compress(b"text\na"))), "a.gz")


def test_a_cell_past_the_limit_refuses_its_row(read):
    result = read(f"text\n{'x' * limits.CELL_CHARACTERS}\n{'x' * (limits.CELL_CHARACTERS + 1)}\n")
    assert len(result.records) == 1
    assert "1,000,000 characters" in result.refusals[0].reason


@pytest.mark.parametrize(("name", "start"), [("a.csv", "text\n"), ("a.json", '[{"text": "')])
def test_an_endless_row_is_refused_in_bounded_memory(tmp_path, name, start):
    (tmp_path / name).write_text(start + "x" * 60_000_000)
    tracemalloc.start()
    with pytest.raises(FormatError, match="8,000,000"), open_table(tmp_path / name):
        pass
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 50 * limits.MB


@pytest.mark.parametrize("depth", [limits.JSON_DEPTH + 1, 100_000])
def test_deep_json_is_refused(read, depth):
    deep = '{"text": "a", "x": ' + "[" * depth + "]" * depth + "}"
    assert "50 levels" in read('{"text": "fine"}\n' + deep, "a.jsonl").refusals[0].reason
    for content in (deep, f"[{deep}]", '{"a":' * depth + "1" + "}" * depth):
        with pytest.raises(FormatError, match="50 levels"):
            read(content, "a.json")


def test_too_many_columns_are_refused(read):
    with pytest.raises(FormatError, match="2,000 columns"):
        read("text,label" + ",x" * limits.COLUMNS)


def workbook(stray):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active[stray] = "text", "stray"
    book.save(buffer)
    return buffer.getvalue()


def open_document(repeats):
    cell = '<t:table-cell t:number-columns-repeated="{}" o:value-type="string"><x:p>{}</x:p></t:table-cell>'
    names = 'xmlns:office="o" xmlns:table="t" xmlns:text="x"'
    body = (
        f'<t:table t:name="Data"><t:table-row>{cell.format(1, "text")}</t:table-row>'
        f'<t:table-row t:number-rows-repeated="{repeats}">{cell.format(1, "word " * 2000)}</t:table-row></t:table>'
    )
    for short, prefix in [("t:", "table:"), ("o:", "office:"), ("x:", "text:")]:
        body = re.sub(rf"\b{short}", prefix, body)
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {names}>{body}</office:document-content>",
        }
    )


def parquet_repeating(value, rows):
    column, buffer = pa.DictionaryArray.from_arrays([0] * rows, [value]), io.BytesIO()
    pq.write_table(pa.table({"text": column}), buffer, compression="zstd", store_schema=False)
    return buffer.getvalue()


def test_an_open_document_sheet_is_read(read):
    assert len(read(open_document(2), "a.ods").records) == 2


OVERSIZED = {
    "far.xlsx": (lambda: workbook("XFD5000"), "MB of memory"),
    "wide.xlsx": (lambda: workbook("K1000000"), "row 1,000,000 and column 11"),
    "repeats.ods": (lambda: open_document(1_000_000), "MB of memory"),
    "long.parquet": (lambda: parquet_repeating("x" * 7_000_000, 200), "MB of memory"),
    "many.parquet": (lambda: parquet_repeating("x" * 900_000, 100), "500 times its size"),
    "row.csv.gz": (lambda: gzip.compress(b"text\n" + b"x" * 30_000_000, 1), "8,000,000 characters"),
    "zeros.gz": (lambda: gzip.compress(b"0" * 1_000_000) * 1000, "500 times its size"),
    "deep.json": (lambda: b"[" * 5_000_000, "50 levels"),
    "wide.csv": (lambda: b"text,label" + b",x" * 3_000_000, "2,000 columns"),
}
READ_UNDER_A_CAP = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (500 * 2**20,) * 2)
from annotation.formats.opening import FormatError, open_table
for path in sys.argv[1:]:
    try:
        with open_table(path) as table:
            print(sum(1 for _ in table.rows), "rows")
    except FormatError as error:
        print(error)
"""


def test_small_files_that_swell_are_refused_under_a_memory_cap(tmp_path):
    for name, (make, _) in OVERSIZED.items():
        (tmp_path / name).write_bytes(make())
    command = [sys.executable, "-c", READ_UNDER_A_CAP, *(tmp_path / name for name in OVERSIZED)]
    said = subprocess.check_output(command, text=True, cwd=Path(__file__).parents[2]).splitlines()
    for message, (name, (_, expected)) in zip(said, OVERSIZED.items(), strict=True):
        assert expected in message, name


def test_a_reader_is_capped_even_where_its_parent_is_not(read, monkeypatch):
    monkeypatch.setattr(limits, "READER_MEMORY_BYTES", 100 * limits.MB)
    assert len(read(workbook("A2"), "a.xlsx").records) == 1
    with pytest.raises(FormatError, match="100 MB of memory"):
        read(workbook("H1000000"), "a.xlsx")
