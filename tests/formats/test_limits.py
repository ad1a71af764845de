import gzip
import io
import tracemalloc

import openpyxl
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


def test_a_stray_cell_far_down_a_sheet_is_refused_before_it_is_loaded(read):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["XFD1048576"] = "text", "stray"
    book.save(buffer)
    with pytest.raises(FormatError, match="column XFD and row 1,048,576"):
        read(buffer.getvalue(), "a.xlsx")
