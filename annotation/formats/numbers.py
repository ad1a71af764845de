"""Numbers as spreadsheets write them (1.234,5 or 1,234.5), rewritten as programs read them."""

import re
import unicodedata

_STYLES = {
    ".": re.compile(r"[-+]?(\d+|[1-9]\d{0,2}([, ']\d{3})+)(\.\d+)?([eE][-+]?\d+)?"),
    ",": re.compile(r"[-+]?(\d+|[1-9]\d{0,2}([. ']\d{3})+)(,\d+)?([eE][-+]?\d+)?"),
}


def _plain_characters(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).strip().replace("−", "-")


def is_number(cell: str) -> bool:
    return any(style.fullmatch(_plain_characters(cell)) for style in _STYLES.values())


def decimal_marks(values: list[str]) -> str:
    """The decimal marks that fit a column of numbers: both if its values are like 12 or 1,234."""
    numbers = [_plain_characters(cell) for cell in values if is_number(cell)]
    if len(numbers) * 2 <= len(values):
        return ""
    return "".join(mark for mark, style in _STYLES.items() if all(map(style.fullmatch, numbers)))


def plain_number(cell: str, mark: str) -> str:
    number = cell if cell.isascii() else _plain_characters(cell)
    if number.isdecimal() or not _STYLES[mark].fullmatch(number):
        return number if number.isdecimal() else cell
    return re.sub("[., ']", lambda found: "." if found[0] == mark else "", number)
