"""Works out what the columns mean from their names and the first rows."""

import re
from dataclasses import fields
from itertools import combinations
from typing import Any

from annotation.formats import names
from annotation.formats.cells import is_true, split_labels
from annotation.formats.mapping import MANY_COLUMNS, ONE_COLUMN, Mapping
from annotation.formats.numbers import decimal_marks, is_number
from annotation.formats.records import SIDES
from annotation.formats.table import FormatError, Table, listed
from annotation.formats.times import day_comes_first

_PER_ANNOTATOR = re.compile(rf"({'|'.join(names.ANNOTATOR)}|ann|judge|vote) ?\w+( label)?")
_MEANINGLESS = re.compile(r"(v|x|c|col|column|field|var|unnamed)? ?\d+")


def guess_mapping(table: Table, **chosen: Any) -> Mapping:
    """A whole mapping. `chosen` fixes fields of it: "" or [] means no such column, and None means guess."""
    chosen = _resolve(table, chosen)
    taken = Mapping(**chosen).used_columns()
    given = {role: value for role, value in table.preset.items() if _is_free(role, value, taken)} | chosen
    if "ignore" in chosen:
        given["ignore"] = list(dict.fromkeys(table.preset.get("ignore", []) + chosen["ignore"]))
    if given.get("label_columns") or given.get("vote_columns"):
        given.setdefault("label", "")
    mapping = Mapping(**given)
    mapping.ignore = mapping.ignore + [name for name in names.REFUSAL_COLUMNS if name in table.columns]
    for role, guess in _GUESSES:
        if role not in given:
            used = mapping.used_columns()
            free = [name for name in table.columns if name not in used]
            setattr(mapping, role, guess(table, free, mapping) or getattr(mapping, role))
    if mapping.time and mapping.day_first is None:
        mapping.day_first = day_comes_first(table.values(mapping.time))
    _check(table, mapping)
    return mapping


def _is_free(role: str, value: Any, taken: set[str]) -> bool:
    return role == "ignore" or not taken.intersection(value if isinstance(value, list) else [str(value)])


def _resolve(table: Table, chosen: dict[str, Any]) -> dict[str, Any]:
    if unknown := chosen.keys() - {each.name for each in fields(Mapping)}:
        raise FormatError(f"A mapping has no field {listed(sorted(unknown))}.")
    resolved = {role: value for role, value in chosen.items() if value is not None}
    for role, value in resolved.items():
        if role in ONE_COLUMN and value:
            resolved[role] = table.find(value)
        elif role in MANY_COLUMNS:
            resolved[role] = [table.find(name) for name in value if name]
    return resolved


def _check(table: Table, mapping: Mapping) -> None:
    answers = {mapping.label, *mapping.label_columns, *mapping.vote_columns}
    if both := answers.intersection(mapping.text):
        raise FormatError(f"The column {listed(both)} cannot be both the text and the label.")
    if mapping.annotator and not mapping.has_labels and table.values(mapping.annotator):
        raise FormatError(
            f"The column “{mapping.annotator}” names annotators, but no column was recognised as their "
            f"label. Choose one of: {listed(table.columns)}."
        )
    if not (mapping.text or mapping.id or mapping.key or set(table.columns) - mapping.used_columns()):
        raise FormatError(f"There is no text to import. The columns are: {listed(table.columns)}.")


def _named(columns: list[str], wanted: tuple[str, ...]) -> list[str]:
    """The columns with one of these names, in the order of the names."""
    return [column for name in wanted for column in columns if names.words(column) == name]


def _mentioning(columns: list[str], wanted: tuple[str, ...]) -> list[str]:
    return [column for name in wanted for column in columns if name in names.words(column).split()]


def _prose(table: Table, column: str) -> float:
    """The mean length of a column that reads like writing, else 0."""
    values = table.values(column)
    if not values or len(set(values)) < len(values) / 20:
        return 0
    # Chinese, Japanese and Thai put no spaces between words.
    wordy = sum(
        len(re.findall(r"[^\W\d]{2,}\W*\s|[\u0e00-\u0e7f\u3040-\u9fff]{2}", cell[:200])) for cell in values
    )
    return sum(map(len, values)) / len(values) if wordy >= 1.5 * len(values) else 0


def _is_categorical(table: Table, column: str) -> bool:
    values = table.values(column)
    return bool(values) and len(set(values)) <= max(3, min(200, len(values) * 0.7))


def _text(table: Table, free: list[str], mapping: Mapping) -> list[str]:
    if exact := _named(free, ("text",)):
        return exact[:1]
    free = [name for name in free if not _named([name], names.LABEL + names.ANNOTATOR + ("id",))]
    prose = sorted((name for name in free if _prose(table, name)), key=lambda name: -_prose(table, name))
    worded = [name for name in free if not all(map(is_number, table.values(name)))]
    if named := _mentioning(prose, ("text",)) or _named(prose, names.TEXT) or prose:
        return named[:1]
    if named := _named(worded, names.TEXT) or _mentioning(worded, ("text",)):
        return named[:1]
    varied = [name for name in worded if not _is_categorical(table, name) and not _named([name], names.ID)]
    return free if len(table.columns) == 1 else varied[:1] if len(table.columns) == 2 else []


def _label(table: Table, free: list[str], mapping: Mapping) -> str:
    if exact := _named(free, names.LABEL[:2]):
        return exact[0]
    if mapping.vote_columns:
        return ""
    categorical = [name for name in free if _is_categorical(table, name) or len(table.sample) < 30]
    if named := _named(categorical, names.LABEL):
        return named[0]
    ending = [name for name in categorical if names.words(name).rpartition(" ")[2] in names.LABEL[:7]]
    if len(ending) == 1:
        return ending[0]
    filled = [name for name in categorical if len(table.values(name)) * 2 > len(table.sample)]
    if filled and all(_MEANINGLESS.fullmatch(names.words(name)) for name in free):
        # With no names to go by, the label is at one end, and sooner a word than a number.
        ends = [filled[-1], filled[0]]
        return min(ends, key=lambda name: all(map(is_number, table.values(name))))
    return filled[0] if mapping.annotator and len(filled) == 1 else ""


def _annotator(table: Table, free: list[str], mapping: Mapping) -> str:
    spellings = tuple(f"{name}{end}" for name in names.ANNOTATOR for end in ("", " id", " name"))
    return "" if mapping.vote_columns else next(iter(_named(free, spellings)), "")


def _vote_columns(table: Table, free: list[str], mapping: Mapping) -> list[str]:
    if mapping.annotator or mapping.has_labels:
        return []
    named = [name for name in free if _PER_ANNOTATOR.fullmatch(names.words(name))]
    named = [name for name in named if not _named([name], ("votes",))]
    if len(named) > 1 and not _annotator(table, named, mapping) and _share_answers(table, named):
        return named
    if not mapping.text or not table.has_header or _named(free, names.LABEL):
        return []
    # Columns named after people show themselves by using the same few words.
    worded = [
        name
        for name in free
        if _is_categorical(table, name)
        and not all(is_number(cell) or is_true(cell) is not None for cell in table.values(name))
    ]
    others = [name for name in free if name not in worded and table.values(name)]
    return worded if len(worded) > max(1, len(others)) and _share_answers(table, worded) else []


def _share_answers(table: Table, columns: list[str]) -> bool:
    answers = [set(map(names.label_key, table.values(name))) for name in columns[:30]]
    pairs = [(one, other) for one, other in combinations(answers, 2) if one and other]
    return bool(pairs) and all(len(a & b) * 2 >= min(len(a), len(b)) for a, b in pairs)


def _label_columns(table: Table, free: list[str], mapping: Mapping) -> list[str]:
    if mapping.label or mapping.vote_columns or not mapping.text:
        return []
    flags = [
        name
        for name in free
        if len(values := table.values(name)) * 2 > len(table.sample)
        and all(is_true(cell) is not None for cell in set(values))
    ]
    return flags if len(flags) > 1 and (mapping.multilabel or len(flags) * 2 > len(free)) else []


def _id(table: Table, free: list[str], mapping: Mapping) -> str:
    for name in _named(free, names.ID):
        if names.words(name) == "id" or _identifies(table, name, mapping):
            return name
    return ""


def _identifies(table: Table, column: str, mapping: Mapping) -> bool:
    values = table.values(column)
    if not values or any(" " in cell for cell in values):
        return False
    if not mapping.annotator:
        return len(set(values)) == len(values)
    return all(_determines(table, column, text) for text in mapping.text)


def _determines(table: Table, column: str, other: str) -> bool:
    one, two = table.columns.index(column), table.columns.index(other)
    pairs = {(row.cells[one], row.cells[two]) for row in table.sample}
    return len(pairs) == len({first for first, _ in pairs})


def own_id(table: Table, tool_id: str) -> str:
    """The id that the team gave its rows, if another tool's export kept it, else that tool's own number."""
    if tool_id not in table.columns:
        return ""
    for name in _named([column for column in table.columns if column != tool_id], names.ID):
        if _determines(table, name, tool_id) and _determines(table, tool_id, name):
            return name
    return tool_id


def _split(table: Table, free: list[str], mapping: Mapping) -> str:
    for name in _named(free, ("split",)):
        if set(map(names.fold, table.values(name))) <= SIDES.keys():
            return name
    return ""


def _answer_cells(table: Table, mapping: Mapping) -> set[str]:
    return {cell for name in (mapping.label, *mapping.vote_columns) if name for cell in table.values(name)}


def _separator(table: Table, free: list[str], mapping: Mapping) -> str:
    """`,` or `;` join labels only where the parts also stand alone, or the user said there are several."""
    cells = {names.fold(cell) for cell in _answer_cells(table, mapping) if cell[0] not in "[{"}
    if any("|" in cell for cell in cells):
        return "|"
    for separator in ";,":
        parts = {part.strip() for cell in cells if separator in cell for part in cell.split(separator)}
        if parts and (mapping.multilabel or len(parts & cells) * 3 >= len(parts) * 2):
            return separator
    return "|"


def _multilabel(table: Table, free: list[str], mapping: Mapping) -> bool:
    if mapping.label_columns:
        indexes = [table.columns.index(name) for name in mapping.label_columns]
        return any(sum(bool(is_true(row.cells[index])) for index in indexes) != 1 for row in table.sample)
    return any(len(split_labels(cell, mapping.separator) or ()) > 1 for cell in _answer_cells(table, mapping))


def _gold(table: Table, free: list[str], mapping: Mapping) -> str:
    name = mapping.label.replace("OUTPUT:", "GOLDEN:")
    return name if name != mapping.label and name in table.columns else ""


def _decimal_marks(table: Table, free: list[str], mapping: Mapping) -> dict[str, str]:
    fitting = {name: marks for name in free if (marks := decimal_marks(table.values(name)))}
    shown = {marks for marks in fitting.values() if len(marks) == 1}
    usual = mapping.decimal_mark or (shown.pop() if len(shown) == 1 else "")
    result = {}
    for name, marks in fitting.items():
        example = next((cell for cell in table.values(name) if "," in cell), "")
        if len(marks) == 1 or usual or not example:
            result[name] = marks if len(marks) == 1 else usual or "."
        else:
            table.notes.append(
                f"In “{name}”, the comma in {example} could mark decimals or thousands, so the column is kept "
                "as text. Give the decimal mark to read it as numbers."
            )
    return result


def _called(*wanted: str, votes_only: bool = False) -> Any:
    def guess(table: Table, free: list[str], mapping: Mapping) -> str:
        return next(iter(_named(free, wanted)), "") if mapping.annotator or not votes_only else ""

    return guess


_GUESSES: list[tuple[str, Any]] = [
    ("key", _called(names.words(names.ITEM_KEY_COLUMN))),
    ("text", _text),
    ("annotator", _annotator),
    ("id", _id),
    ("split", _split),
    ("skip", _called("skip", "skipped", votes_only=True)),
    ("seconds", _called("seconds", votes_only=True)),
    ("vote_columns", _vote_columns),
    ("label", _label),
    ("label_columns", _label_columns),
    ("gold", _gold),
    ("separator", _separator),
    ("multilabel", _multilabel),
    ("decimal_marks", _decimal_marks),
]
