"""doccano's exports: a zip with one file per member, or a single file when they labelled together."""

from collections.abc import Callable

from annotation.formats.archives import Member
from annotation.formats.guess import own_id
from annotation.formats.table import FormatError, Refusal, Row, Rows, Table


def recognises(table: Table) -> bool:
    return {"id", "text", "label", "Comments"} <= set(table.columns) and not table.preset


def adapt(table: Table) -> Table:
    separator = "#" if table.format == "CSV" else ""
    table.format = "doccano"
    table.preset = {"id": own_id(table, "id"), "ignore": ["id", "Comments"], "separator": separator}
    return table


def merge(members: list[Member], read: Callable[[Member], Table]) -> Table:
    """One table of votes. Only a file's name says whose they are, and an empty label is no vote."""
    first = read(members[0])
    if [member.path.stem for member in members] == ["all"]:
        return adapt(first)
    current, done = first, 0

    def rows() -> Rows:
        nonlocal current, done
        for done, member in enumerate(members):
            current = read(member) if done else first
            if set(current.columns) != set(first.columns):
                raise FormatError(f"{member.name} has other columns than {members[0].name}.")
            order = [current.columns.index(name) for name in first.columns]
            label = current.columns.index("label")
            for row in current.rows:
                if isinstance(row, Refusal):
                    yield row._replace(reason=f"In {member.name}: {row.reason}")
                    continue
                voted = row.cells[label] not in ("", "[]")
                if not voted:
                    row.cells[label] = ""
                yield Row(row.line, [*(row.cells[index] for index in order), member.path.stem * voted])

    columns = [*first.columns, "doccano member"]
    table = adapt(Table(first.format, columns, rows(), lambda: (done + current.progress()) / len(members)))
    table.preset["annotator"] = "doccano member"
    table.notes.append("doccano does not export skips: an empty label counts as not seen.")
    return table
