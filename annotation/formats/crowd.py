"""What the result files of crowd platforms have in common."""

from typing import Any

from annotation.formats import names
from annotation.formats.cells import split_labels
from annotation.formats.table import Table, listed

_SIDE_QUESTIONS = ("confidence", "comment", "comments", "feedback", "why", "how")
_READ_FIRST = {"title", "headline", "subject", "context", "premise", "prompt", "question", "query"}


def crowd_preset(table: Table, *, inputs: list[str], answers: list[str]) -> dict[str, Any]:
    """Which inputs are the text and which answer is the label. Nothing but the inputs describes the item."""
    own = {name: names.words(name).partition(" ")[2] for name in inputs + answers}
    key = next((name for name in inputs if name.lower().endswith(names.ITEM_KEY_COLUMN)), "")
    shown = [name for name in inputs if name != key and own[name].rpartition(" ")[2] != "id"]
    # Platforms write their columns in no fixed order, and the joined text must not depend on it.
    shown.sort(key=lambda name: (_READ_FIRST.isdisjoint(own[name].split()), own[name]))
    text = [name for name in shown if own[name] == "text"] or shown
    preset = {"key": key, "text": text, "ignore": [name for name in table.columns if name not in inputs]}

    def rank(name: str) -> tuple[bool, ...]:
        values = table.values(name)
        labels = {label for cell in values for label in split_labels(cell) or ()}
        free_text = len(labels) > max(20, len(values) / 2)
        words = own[name].split()
        named = any(word in names.LABEL for word in words)
        optional = len(values) * 2 < len(table.sample)
        return not labels, not named, free_text, optional, any(word in _SIDE_QUESTIONS for word in words)

    if answers:
        preset["label"] = min(answers, key=rank)
    if len(answers) > 1:
        table.notes.append(f"Workers answered several questions; one is the label: {listed(answers)}.")
    return preset
