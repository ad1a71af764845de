"""fastText's training format, which has room only for labelled texts, on one line each."""

from collections.abc import Iterator, Sequence

from annotation.formats.fasttext import PREFIX
from annotation.formats.writers.dataset import Dataset


def write(data: Dataset) -> Iterator[bytes]:
    text, labels = map(list(data.fields).index, ("text", "labels"))
    for batch in data.batches():
        yield "".join(_line(row[labels], row[text]) for row in batch if row[labels]).encode()


def _line(labels: Sequence[str], text: str) -> str:
    marks = " ".join(PREFIX + "_".join(name.split()) for name in labels)
    # fastText takes any word with the prefix for a label, wherever it stands.
    words = f" {' '.join(text.split())}".replace(f" {PREFIX}", f" '{PREFIX}")
    return f"{marks}{words}\n"
