"""An import's refused rows as a CSV file that can be corrected and imported again."""

import csv
import io
from collections.abc import Iterator
from itertools import chain

from annotation.formats.cells import escape_formula
from annotation.formats.names import REFUSAL_COLUMNS
from annotation.models import Import


def csv_lines(origin: Import) -> Iterator[str]:
    yield "\ufeff"  # so that Excel reads it as UTF-8
    rows = origin.refused_rows.order_by("pk").values_list("line", "reason", "cells").iterator(500)
    header = [*REFUSAL_COLUMNS, *origin.report.get("columns", [])]
    for row in chain([header], ([str(line), reason, *cells] for line, reason, cells in rows)):
        line = io.StringIO()
        csv.writer(line).writerow(map(escape_formula, row))
        yield line.getvalue()
