import io
import tracemalloc

import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.formats.opening import open_table
from annotation.formats.writers import FORMATS, Dataset, dataset

FIELDS = {"id": str, "text": str, "labels": tuple}
AWKWARD = [
    "=",
    "'",
    '"',
    ",",
    ";",
    "\t",
    "\n",
    "\r",
    " ",
    "a",
    "é",
    "-1",
    "_x000D_",
    "\x01",
    "<r>",
    "</r>",
    "&",
]
TEXTS = st.lists(st.sampled_from(AWKWARD), max_size=6).map("".join).filter(str.strip)


@pytest.mark.parametrize("format", ["csv", "tsv", "xlsx", "jsonl", "parquet"])
def test_any_text_is_read_back_exactly(tmp_path, format):
    @settings(max_examples=25)
    @given(st.lists(TEXTS, min_size=1, max_size=20))
    def check(texts):
        path = tmp_path / f"out.{format}"
        rows = [(f"i{index}", text, ("yes",)) for index, text in enumerate(texts)]
        path.write_bytes(b"".join(FORMATS[format].write(Dataset(FIELDS, rows))))
        with open_table(path) as table:
            assert [row.cells[1] for row in table.rows] == texts

    check()


@pytest.mark.parametrize("format", FORMATS)
def test_memory_does_not_grow_with_the_rows(format, monkeypatch):
    monkeypatch.setattr(dataset, "BATCH_ROWS", 50)

    def peak(count):
        rows = ((str(number), f"{number} {'word ' * 400}", ("yes",)) for number in range(count))
        tracemalloc.start()
        sum(map(len, FORMATS[format].write(Dataset(FIELDS, rows))))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(1)  # Its libraries load.
    assert peak(1500) < peak(150) + 500_000


def test_parquet_sent_in_pieces_is_one_file(monkeypatch):
    monkeypatch.setattr(dataset, "BATCH_ROWS", 2)
    rows = [("1", "a", None), ("2", "b", None), (None, "c", ()), ("4", "d", ("x", "y")), ("5", "e", ("x",))]
    table = pq.read_table(io.BytesIO(b"".join(FORMATS["parquet"].write(Dataset(FIELDS, rows)))))
    assert table["labels"].to_pylist() == [None, None, [], ["x", "y"], ["x"]]
