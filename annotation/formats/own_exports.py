"""Our own exports. Their columns are fixed, so that those an item brought along cannot mislead a guess."""

from annotation.formats.table import Table

_OF_LABELS = ["confidence", "source", "state", "votes"]
_OF_VOTES = ["annotator", "skip", "counted", "voted_at", "seconds", "convention", "unsure", "note"]


def recognises(table: Table) -> bool:
    if table.columns[:3] not in (["id", "text", "label"], ["id", "text", "labels"]):
        return False
    rest = table.columns[3:]
    return rest[:2] == _OF_LABELS[:2] or rest[:3] == _OF_VOTES[:3] or _lacks_text(table)


def _lacks_text(table: Table) -> bool:
    return len(table.columns) > 4 and not table.values("text")


def adapt(table: Table) -> Table:
    columns = table.columns
    has_votes = columns[3] == "annotator"
    ours = [
        name
        for name, found in zip(_OF_VOTES if has_votes else _OF_LABELS, columns[3:], strict=False)
        if name == found
    ]
    table.preset = {
        "text": [] if _lacks_text(table) else ["text"],
        "id": "id",
        "label": columns[2],
        "annotator": "annotator" if has_votes else "",
        "skip": "skip" if "skip" in ours else "",
        "status": "counted" if "counted" in ours else "",
        "seconds": "seconds" if "seconds" in ours else "",
        "group": "group" if "group" in columns[-2:] else "",
        "time": "time"
        if columns[-1] == "time" and all("+00:00" in cell for cell in table.values("time"))
        else "",
        "ignore": ["text", *ours],
        "separator": "|",
        "decimal_marks": {},
        "own_export": True,
    }
    return table
