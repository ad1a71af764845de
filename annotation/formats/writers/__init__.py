"""Each format turns a Dataset into a stream of bytes, holding only a batch of its rows at a time."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from annotation.formats.writers import delimited, excel, fasttext, jsonl, parquet
from annotation.formats.writers.dataset import Dataset

__all__ = ["FORMATS", "Dataset", "Format"]


class Format(NamedTuple):
    title: str
    suffixes: tuple[str, ...]
    content_type: str
    write: Callable[[Dataset], Iterator[bytes]]


FORMATS = {
    "csv": Format("CSV", (".csv",), "text/csv; charset=utf-8", delimited.write),
    "tsv": Format(
        "TSV", (".tsv",), "text/tab-separated-values; charset=utf-8", partial(delimited.write, separator="\t")
    ),
    "xlsx": Format("Excel", (".xlsx",), excel.CONTENT_TYPE, excel.write),
    "jsonl": Format("JSONL", (".jsonl", ".ndjson", ".json"), "application/x-ndjson", jsonl.write),
    "parquet": Format("Parquet", (".parquet",), "application/vnd.apache.parquet", parquet.write),
    "fasttext": Format("fastText", (".txt", ".fasttext", ".ft"), "text/plain; charset=utf-8", fasttext.write),
}
