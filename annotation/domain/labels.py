"""Reading a project's labels, and adding to them."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from django.db.models import Q

from annotation import answers
from annotation.domain import conventions
from annotation.domain.locks import locked
from annotation.models import Label, Member, Project
from annotation.models.labels import COLOURS
from labelwright.errors import Refused

MAX_LABELS = 1000
MAX_NAME = 200


def fold(name: str) -> str:
    """Names that differ only in case or spacing are one label."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


class LabelSet:
    """A project's labels, shared between requests: read only. Every look-up follows merges."""

    def __init__(self, labels: Sequence[Label]) -> None:
        self.all = labels
        self.active = [label for label in labels if label.status == Label.Status.ACTIVE]
        self.by_id = {label.pk: label for label in labels}
        for label in labels:
            while target := self.by_id[label.pk].merged_into_id:
                self.by_id[label.pk] = self.by_id[target]
        self._by_name = {fold(name): self.by_id[label.pk] for label in labels for name in label.former_names}
        for label in sorted(labels, key=lambda label: label.status != Label.Status.MERGED):
            self._by_name[fold(label.name)] = self.by_id[label.pk]

    def find(self, name: str) -> Label | None:
        """By its name, or one that it used to have."""
        return self._by_name.get(fold(name))

    def named(self, name: str) -> Label:
        if label := self.find(name):
            return label
        known = ", ".join(label.name for label in self.active[:20]) + ("…" if len(self.active) > 20 else "")
        raise Refused(f"There is no label “{name[:MAX_NAME]}”. The labels are: {known or 'none yet'}.")

    def with_id(self, label_id: int) -> Label:
        if label_id not in self.by_id:
            raise Refused(f"There is no label with the id {label_id}.")
        return self.by_id[label_id]

    def of(self, answer: str) -> list[Label]:
        found = {self.by_id[label_id] for label_id in answers.decode(answer)}
        return sorted(found, key=lambda label: (label.position, label.pk))

    def names(self, answer: str) -> list[str]:
        return [label.name for label in self.of(answer)]

    def current(self, answer: str) -> str:
        """The same answer in today's ids."""
        return answers.encode(label.pk for label in self.of(answer))

    def containing(self, field: str, label_ids: Iterable[int]) -> Q:
        """Rows whose answer in `field` has any of the labels, also under the id of one merged into it."""
        wanted = {self.with_id(label_id) for label_id in label_ids}
        ids = [label_id for label_id, label in self.by_id.items() if label in wanted]
        # One pattern, because SQLite refuses a condition with a thousand branches.
        return Q((f"{field}__regex", f"(^|,)({'|'.join(map(str, ids))})(,|$)"))


def of(project: Project) -> LabelSet:
    """The labels as of when `project` was loaded, or later."""
    return _load(project.pk, project.labels_stamp)


def latest(project: Project) -> LabelSet:
    project.refresh_from_db(fields=["labels_stamp"])
    return of(project)


@lru_cache(maxsize=64)
def _load(project_id: int, stamp: str) -> LabelSet:
    return LabelSet(list(Label.objects.filter(project_id=project_id)))


def answer_of(project: Project, labels: Iterable[Label]) -> str:
    """The answer that these labels make, if the project's kind allows it."""
    ids = {label.pk for label in labels}
    if len(ids) != 1 and not project.is_multilabel:
        raise Refused(f"This project takes exactly one label per item, not {len(ids)}.")
    return answers.encode(ids)


def answer_named(project: Project, names: Iterable[str]) -> str:
    return answer_of(project, map(of(project).named, names))


def clean_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME:
        raise Refused(f"A label's name must have 1 to {MAX_NAME} characters, not {len(name):,}.")
    if "|" in name:
        raise Refused(f"“{name}” cannot be a label's name, because | separates labels in files.")
    return name


def ensure(*, project: Project, names: Iterable[str], actor: Member | None = None) -> LabelSet:
    """Add the labels that the project lacks, as one new version of its convention."""
    with locked(project):
        known = latest(project)
        new: dict[str, str] = {}
        for name in names:
            if not known.find(name):
                new.setdefault(fold(name), clean_name(name))
        if not new:
            return known
        check_count(project, len(known.active) + len(new))
        Label.objects.bulk_create(
            blank(project, position, name=name)
            for position, name in enumerate(new.values(), start=len(known.all))
        )
        conventions.publish(project=project, actor=actor)
        return of(project)


def blank(project: Project, position: int, **fields: Any) -> Label:
    return Label(project=project, position=position, colour=position % COLOURS, **fields)


def check_count(project: Project, active: int) -> None:
    if project.kind == Project.Kind.BINARY and active > 2:
        raise Refused(f"A binary project has two labels, and this would make {active}.")
    if active > MAX_LABELS:
        raise Refused(f"A project can have {MAX_LABELS:,} labels, and this would make {active:,}.")
