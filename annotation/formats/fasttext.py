"""fastText's training files: one example per line, its labels as `__label__x` words."""

import re

from annotation.formats.cells import join_labels
from annotation.formats.table import Row, Table
from annotation.formats.text import TextFile

PREFIX = "__label__"
# The sample data sets of fastText put a comma after the labels.
_LABEL = re.compile(rf"(?<!\S){PREFIX}(\S+)(?:\s+,(?=\s))?\s*")


def recognises(head: str) -> bool:
    lines = [line for line in head.splitlines() if line.strip()][:50]
    labelled = [bool(_LABEL.search(line)) for line in lines]
    return labelled[0] and sum(labelled) * 2 > len(lines)


def read(text: TextFile) -> Table:
    rows = (
        Row(number, [_LABEL.sub("", line).strip(), join_labels(_LABEL.findall(line) or None)])
        for number, line in enumerate(text.lines(), 1)
        if line.strip()
    )
    return Table("fastText", ["text", "label"], rows, text.progress)
