"""Turns a file's label names into answers. New labels stay out of sight until the import is published."""

import re

from django.db import transaction

from annotation import answers
from annotation.domain import conventions, labels
from annotation.formats import limits
from annotation.formats.names import label_key
from annotation.formats.records import Labels, Unusable
from annotation.formats.table import listed
from annotation.models import Import, Label, Project
from annotation.models.labels import COLOURS
from labelwright.errors import Refused

_FEW_LABELS = 50


class Vocabulary:
    def __init__(self, origin: Import, *, made_here: bool) -> None:
        self.origin, self.project = origin, origin.project
        self.known = labels.of(self.project)
        self.by_key = {label_key(label.name): self.known.by_id[label.pk] for label in self.known.all}
        undone = self.project.imports.filter(undone_at__isnull=False).values_list("report", flat=True)
        self.revivable = {pk for report in undone for pk in report.get("label_ids", ())}
        # In suggestions, and in a file that was made from the convention, an unknown label is a slip.
        chooses = made_here or origin.labels_are == Import.LabelsAre.SUGGESTIONS
        is_full = self.project.kind == Project.Kind.BINARY and len(self.known.active) == 2
        self.is_closed = is_full or (chooses and bool(self.known.active))
        self.new: dict[int, Label] = {}
        self.multilabel = self.project.is_multilabel
        self._answers: dict[Labels, str] = {}

    def answer(self, names: Labels) -> str:
        if (answer := self._answers.get(names)) is None:
            if len({label_key(name) for name in names}) != 1 and not self.multilabel:
                if not self.origin.decides_kind:
                    raise Unusable(f"The row has {len(names)} labels, and the project takes one per item.")
                self.multilabel = True
            found = [self._find(name) for name in names]
            answer = answers.encode(self._adopt(label).pk for label in found)
            if len(self._answers) < 100_000:
                self._answers[names] = answer
        return answer

    def same(self, stored: str | None, answer: str | None) -> bool:
        """Whether a stored answer, whose labels may since have been merged, means this one."""
        if stored == answer or stored is None or answer is None:
            return stored == answer
        merged = self.known.by_id
        return answer == answers.encode(
            merged[pk].pk if pk in merged else pk for pk in answers.decode(stored)
        )

    def _find(self, name: str) -> Label:
        label = self.known.find(name) or self.by_key.get(label_key(name))
        if label and label.status == Label.Status.RETIRED and label.pk not in self.revivable:
            raise Unusable(f"The label “{label.name}” has been retired.")
        if label:
            return label
        try:
            if self.is_closed:
                return self.known.named(name)
            return Label(project=self.project, name=labels.clean_name(name))
        except Refused as error:
            raise Unusable(str(error)) from None

    def _adopt(self, label: Label) -> Label:
        if label.pk is None:
            label = self.by_key.setdefault(label_key(label.name), label)
        if label.pk is None:
            label.pk = _reserve_id(self.project)
        elif label.status != Label.Status.RETIRED:
            return label
        self.new[label.pk] = label
        if len(self.new) > limits.LABELS_UNASKED:
            self._query(f"more than {limits.LABELS_UNASKED}")
        labels.check_count(self.project, len(self.known.active) + len(self.new))
        return label

    def check_plausible(self, rows: int) -> None:
        if len(self.new) > max(_FEW_LABELS, 0.8 * rows):
            self._query(f"{len(self.new):,}")

    def _query(self, amount: str) -> None:
        if not self.origin.many_labels:
            examples = listed([label.name for label in self.new.values()][:3])
            raise Refused(
                f"The label column has {amount} distinct values, such as {examples}. Is it the right column? "
                "If it is, allow many labels (--many-labels).",
                code="many_labels",
            )

    def publish(self) -> list[int]:
        """Make the new labels real, under the project's lock, and return their ids."""
        project = self.project
        project.refresh_from_db(fields=["labels_stamp"])
        if self.multilabel and not project.is_multilabel:
            project.kind = Project.Kind.MULTILABEL
            project.save(update_fields=["kind"])
        if not self.new:
            return []
        known = labels.of(project)
        fresh = sorted((label for label in self.new.values() if label.pk not in known.by_id), key=_in_order)
        for position, label in enumerate(fresh, start=len(known.all)):
            label.position, label.colour = position, position % COLOURS
            if namesake := known.find(label.name):  # someone added it while the file was being read
                label.status, label.merged_into_id = Label.Status.MERGED, namesake.pk
        Label.objects.bulk_create(fresh)
        revived = project.labels.filter(pk__in=self.new, status=Label.Status.RETIRED)
        revived.update(status=Label.Status.ACTIVE, retired_at=None)
        labels.check_count(project, project.labels.filter(status=Label.Status.ACTIVE).count())
        conventions.publish(project=project, actor=self.origin.created_by)
        return list(self.new)


@transaction.atomic
def _reserve_id(project: Project) -> int:
    """Neither database hands out the id of a deleted row again."""
    placeholder = Label.objects.create(project=project, name="")
    pk = placeholder.pk
    placeholder.delete()
    return pk


def _in_order(label: Label) -> list[str]:
    return [
        part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", label.name.casefold())
    ]
