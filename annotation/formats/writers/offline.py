"""A workbook in which someone labels without the server: the items, then the convention."""

from collections.abc import Iterator, Sequence
from typing import Any

from annotation.formats.writers import excel
from annotation.formats.writers.dataset import Dataset


def write(
    items: Dataset, labels: Dataset, instructions: Sequence[str], *, multilabel: bool
) -> Iterator[bytes]:
    """`labels` has a row for each label, with its name first."""

    def fill(book: Any) -> None:
        sheet = excel.add_sheet(book, title="Items", data=items, wrap=True)
        convention = excel.add_sheet(book, title="Labels", data=labels, wrap=True)
        lines = Dataset({"text": str}, [[line] for line in instructions])
        excel.add_sheet(book, title="Instructions", data=lines, wrap=True)
        column = items.header().index("label")
        choices = {
            "validate": "list",
            "source": f"=Labels!$A$2:$A${convention.dim_rowmax + 1}",
            # Several labels are typed into one cell, which no list can foresee.
            "show_error": not multilabel,
            "error_message": "Choose one of the labels on the sheet Labels.",
        }
        sheet.data_validation(1, column, sheet.dim_rowmax, column, choices)

    return excel.workbook(fill)
