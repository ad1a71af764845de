"""What changed between two versions of the convention, in a form that people can read."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Any, Literal, NamedTuple

from annotation.domain import conventions, labels
from annotation.models import Convention, Project

NEW = "New label"
TITLES = {
    "name": "Name",
    "group": "Group",
    "definition": "Definition",
    "examples": "Examples",
    "counter_examples": "Counter-examples",
}
# Of a long unchanged passage only the ends are shown, or a change would be hard to find.
CONTEXT_WORDS = 20
# A word with the space after it. Chinese and Japanese have no spaces, so each character stands alone.
_TOKEN = re.compile(r"(?:[^\W\u2e80-\u9fff]+|\S)\s*")


class Piece(NamedTuple):
    kind: Literal["same", "removed", "added"]
    text: str


@dataclass
class Part:
    title: str
    lines: list[list[Piece]]


@dataclass
class Change:
    subject: str
    summary: str
    parts: list[Part] = field(default_factory=list)
    label_id: int | None = None


def between(project: Project, old_version: int, new_version: int) -> list[Change]:
    old, new = conventions.get(project, old_version), conventions.get(project, new_version)
    before, after = by_id(old), by_id(new)
    changes = []
    if old.guidance != new.guidance:
        changes.append(Change("Guidance", "Changed", [Part("", [words(old.guidance, new.guidance)])]))
    for pk, label in after.items():
        if pk not in before:
            changes.append(Change(label["name"], NEW, list(_parts({"name": label["name"]}, label)), pk))
        elif parts := list(_parts(before[pk], label)):
            changes.append(Change(label["name"], "Changed", parts, pk))
    for pk, label in before.items():
        if pk not in after:
            heir = labels.of(project).by_id[pk]
            fate = "Retired" if heir.pk == pk else f"Merged into “{heir.name}”"
            changes.append(Change(label["name"], fate, [], pk))
    if reordered(before, after):
        changes.append(Change("Order of the labels", "Changed, and their keys with it"))
    return changes


def by_id(version: Convention) -> dict[int, dict[str, Any]]:
    return {label["id"]: label for label in version.labels}


def reordered(before: Collection[int], after: Collection[int]) -> bool:
    return [pk for pk in before if pk in after] != [pk for pk in after if pk in before]


def words(old: str, new: str) -> list[Piece]:
    # The space makes a last word equal to the same word with more after it.
    before, after = _TOKEN.findall(f"{old} "), _TOKEN.findall(f"{new} ")
    pieces = []
    for kind, run in _runs(before, after):
        long = kind == "same" and len(run) > 3 * CONTEXT_WORDS
        pieces.append(
            Piece(kind, "".join([*run[:CONTEXT_WORDS], "[…] ", *run[-CONTEXT_WORDS:]] if long else run))
        )
    return pieces


def _parts(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[Part]:
    for name, title in TITLES.items():
        before, after = old.get(name), new[name]
        if (before or None) == (after or None):
            continue
        if isinstance(after, list):
            runs = _runs(before or [], after)
            yield Part(title, [[Piece(kind, text)] for kind, run in runs if kind != "same" for text in run])
        else:
            yield Part(title, [words(before or "", after)])


def _runs(before: Sequence[str], after: Sequence[str]) -> Iterator[tuple[Any, Sequence[str]]]:
    for action, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if start < end:
            yield "same" if action == "equal" else "removed", before[start:end]
        if action != "equal" and new_start < new_end:
            yield "added", after[new_start:new_end]
