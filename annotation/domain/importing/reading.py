"""Opens what an import is to read, as a table with its mapping."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.core.files.storage import default_storage

from annotation.domain import labels, slots
from annotation.domain.importing import bulk
from annotation.formats.cells import split_labels, to_cell
from annotation.formats.guess import guess_mapping
from annotation.formats.header import name_columns
from annotation.formats.mapping import Mapping
from annotation.formats.names import words
from annotation.formats.opening import open_table
from annotation.formats.table import FormatError, ReadOptions, Row, Rows, Table, listed
from annotation.models import Import, Item, Project
from labelwright.errors import Refused


@contextmanager
def opened(origin: Import, path: str = "") -> Iterator[Table]:
    """`path` is a file on this host, for a command that does its own job."""
    if not (path or origin.upload or origin.copied_from):
        raise Refused("The file is no longer kept. Upload it again.")
    try:
        with (
            nullcontext(_table_of_items(origin.copied_from))
            if origin.copied_from
            else open_table(
                path or default_storage.path(origin.upload),
                name=origin.name,
                options=ReadOptions(**origin.reading),
            )
        ) as table:
            yield table
    except FormatError as error:
        raise Refused(str(error)) from error


def mapping_for(origin: Import, table: Table) -> Mapping:
    chosen = dict(origin.chosen)
    if origin.project.is_multilabel:
        chosen["multilabel"] = True
    has_commas = any({",", ";"} & set(label.name) for label in labels.of(origin.project).active)
    if has_commas or not (origin.project.is_multilabel or origin.decides_kind):
        chosen.setdefault("separator", table.preset.get("separator", "|"))
    if origin.labels_are == Import.LabelsAre.SUGGESTIONS:
        for role, names in [("confidence", ("confidence", "probability")), ("label", ("prediction",))]:
            if found := [column for column in table.columns if words(column) in names]:
                chosen.setdefault(role, found[0])
    mapping = guess_mapping(table, **chosen)
    if origin.labels_are == Import.LabelsAre.FINAL and _answers_another_question(origin, table, mapping):
        unused = listed([mapping.label] if mapping.label else mapping.label_columns or mapping.vote_columns)
        table.notes.append(f"Not taken as labels, because they are none of this project's: {unused}.")
        mapping = guess_mapping(table, **chosen | {"label": "", "label_columns": [], "vote_columns": []})
    table.notes[:] = dict.fromkeys(table.notes)
    if origin.labels_are != Import.LabelsAre.FINAL:
        kind = origin.get_labels_are_display().lower()
        if mapping.has_votes:
            raise Refused(f"The file says who voted what, so its labels cannot be {kind}.")
        if not mapping.has_labels:
            raise Refused(f"No column was recognised as the {kind}. Choose one of: {listed(table.columns)}.")
    return mapping


def _answers_another_question(origin: Import, table: Table, mapping: Mapping) -> bool:
    """Whether a column such as `category` was only guessed to be the label, and holds none of the project's."""
    known = labels.of(origin.project)
    told = (
        {"label", "label_columns", "vote_columns"} & origin.chosen.keys() or table.preset or mapping.annotator
    )
    if told or not known.active or words(mapping.label) in ("label", "labels"):
        return False
    cells = {cell for name in (mapping.label, *mapping.vote_columns) if name for cell in table.values(name)}
    names = [name for cell in cells for name in split_labels(cell, mapping.separator) or ()]
    names += mapping.label_columns
    return bool(names) and not any(map(known.find, names))


def _table_of_items(project: Project) -> Table:
    """Another project's items, without its answers: they belong to another question."""
    items = Item.objects.visible(project)
    total, line = items.count(), 0

    def rows() -> Rows:
        nonlocal line
        for chunk in slots.chunks(items):
            chosen = Item.objects.filter(pk__in=bulk.listed(chunk)).order_by("pk")
            for *own, data in chosen.values_list("ref", "text", "group", "time", "data"):
                line += 1
                yield Row(line, [to_cell(cell) for cell in (*own, *map((data or {}).get, project.columns))])

    columns = name_columns(["item id", "item text", "item group", "item time", *project.columns])
    table = Table("project", columns, rows(), lambda: line / max(total, 1))
    has_text = bool(table.values("item text"))
    table.preset = {
        **dict.fromkeys(("label", "annotator", "split", "key"), ""),
        **{"id": "item id", "group": "item group", "time": "item time"},
        **{
            "text": ["item text"] * has_text,
            "ignore": ["item text"],
            "vote_columns": [],
            "label_columns": [],
        },
    }
    return table
