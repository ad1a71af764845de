"""Writes an import's rows, a batch at a time, where nobody sees them yet."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from annotation.domain.importing import bulk, drafts, identity, turns
from annotation.domain.importing.ballots import Ballots
from annotation.domain.importing.drafts import Draft
from annotation.domain.importing.earlier import Earlier
from annotation.domain.importing.matching import Matcher
from annotation.domain.importing.report import Report
from annotation.domain.importing.sides import Sides
from annotation.domain.importing.vocabulary import Vocabulary
from annotation.formats.mapping import Mapping
from annotation.formats.names import column_key
from annotation.formats.records import Record, Unusable, Vote, refusal
from annotation.formats.table import Refusal
from annotation.models import Import, Item, Suggestion
from annotation.models.erasures import ErasedItem
from annotation.models.imports import ImportChange, RefusedRow

Part = ImportChange.Part
_FIRST_BATCH, _LARGEST_BATCH, _BATCH_CHARACTERS = 10_000, 60_000, 12_000_000


class _Changed(Unusable):
    """The row disagrees with what is stored, and would be taken if replacing were asked for."""


class Loader:
    def __init__(self, origin: Import, mapping: Mapping) -> None:
        self.origin, self.mapping = origin, mapping
        self.earlier = Earlier(origin)
        self.needs_text = bool(mapping.text) or self.earlier.have_text
        self.report = Report()
        self.columns: dict[str, str] = {}  # of the items' data, in order
        self.vocabulary = Vocabulary(origin, made_here=bool(mapping.key))
        self.erased = ErasedItem.objects.filter(project=origin.project)
        self.matcher = Matcher(origin, self.earlier, mapping)
        self.sides = Sides(origin, self.earlier)
        self.ballots = Ballots(origin, self.vocabulary, answers_leases=bool(mapping.key))

    def load(self, rows: Iterable[Record | Refusal]) -> None:
        for batch in _batches(rows):
            self._load_batch(batch)
        self.vocabulary.check_plausible(self.report.rows)

    def _load_batch(self, batch: list[Record | Refusal]) -> None:
        self.new: list[Draft] = []
        self.changes: list[tuple[Draft, str, Any]] = []
        refused: list[tuple[Refusal, Draft | None]] = [
            (row, None) for row in batch if isinstance(row, Refusal)
        ]
        records = [row for row in batch if isinstance(row, Record)]
        if self.origin.labels_are == Import.LabelsAre.VOTES:
            for record in records:
                if record.labels is not None:
                    record.votes, record.labels = (Vote(self.origin.labels_by, record.labels),), None
        self._respell_columns(records)
        self.earlier.count_rows(len(records))
        keys, self.items = self.matcher.match(records)
        votes = [vote for record in records for vote in record.votes]
        if votes:
            self.ballots.begin(votes, list(self.items.values()))
        self.suggested = self._suggestions_so_far()
        erased = self._erased_among(keys)
        for record, key in zip(records, keys, strict=True):
            if key in erased:
                refused.append((Refusal(record.line, "This item was erased for good.", []), None))
                continue
            try:
                if self._take(record, key):
                    self.report.added += 1
                else:
                    self.report.known += 1
            except Unusable as problem:
                self.report.changed += isinstance(problem, _Changed)
                row = refusal(record.line, str(problem), record.cells, masked=self.mapping.mask)
                refused.append((row, self.items.get(key)))
        self.report.refused += len(refused)
        self.report.items += len(self.new)
        self.sides.draw(self.new)
        self.matcher.created.add([item.key for item in self.new])
        columns = drafts.as_columns(self.origin, self.new)  # before the lock, which annotators wait for
        with turns.writing(self.origin):
            bulk.insert(Item, columns, project_id=self.origin.project_id, origin_id=self.origin.pk)
            if votes or self.changes or refused:
                drafts.fetch_ids(self.origin, self.new)
            if votes:
                self.ballots.store()
            self._store_changes()
            self._store_refusals(sorted(refused, key=lambda pair: pair[0].line))

    def _respell_columns(self, records: list[Record]) -> None:
        """`Body mass` in today's file is the `body_mass` of earlier ones, not a second column."""
        known = self.origin.project.columns
        if not known:
            return
        present = {name for record in records for name in record.columns}
        absent = {column_key(name): name for name in known if name not in present}
        for name in sorted(present.difference(known)):
            if usual := absent.pop(column_key(name), None):
                for record in records:
                    if name in record.columns:
                        record.columns[usual] = record.columns.pop(name)

    def _erased_among(self, keys: list[int]) -> set[int]:
        if not self.erased.exists():
            return set()
        return set(self.erased.filter(key__in=bulk.listed(keys)).values_list("key", flat=True))

    def _take(self, record: Record, key: int) -> bool:
        """Whether the row brings anything new. A row that is refused must have changed nothing."""
        item = self.items.get(key)
        if record.votes and record.votes[0].rejected:
            self._reject(item, record.votes[0])
        new_content = self._check(record, item)
        answer = self.vocabulary.answer
        label = None if record.labels is None else answer(record.labels)
        if item is None and not record.votes and record.gold is None and self.origin.labels_are == "final":
            self._create(record, key).imported_answer = label
            self.report.answers += label is not None
            return True
        gold = None if record.gold is None else answer(record.gold)
        votes = [(vote, None if vote.skip else answer(vote.labels)) for vote in record.votes]
        if item and self.origin.labels_are == Import.LabelsAre.FINAL:
            self._check_label(item, label)
        added = item is None or new_content
        if item is None:
            item = self._create(record, key)
        elif new_content:
            self._replace(item, record)
        if gold is not None and item.gold_answer is None:
            added |= self._set_answer(item, Part.GOLD, gold)
        if label is not None:
            added |= self._take_label(item, label, record)
        for vote, given in votes:
            if self.ballots.add(item, vote, given):
                added = True
                self.report.skips += vote.skip
                self.report.votes += not vote.skip
        return added

    def _check(self, record: Record, item: Draft | None) -> bool:
        """Whether the item is to take the row's content."""
        if item is None:
            if record.key and self.earlier.exist:
                raise Unusable("The item that this row was made for is not in the project.")
            if self.needs_text and not record.text:
                raise Unusable("The text is empty." if self.mapping.text else "No item has this id.")
            return False
        if not record.id or record.key or not (record.text or record.columns):
            return False
        if not (item.text or item.data):
            return bool(record.text)
        if record.text:
            same = record.text == item.text or identity.plain(record.text) == identity.plain(item.text)
        else:
            stored = item.data or {}
            same = bool(item.text) or all(
                stored.get(name, cell) == cell for name, cell in record.columns.items()
            )
        if not same:
            self._check_replaceable(item, "text" if record.text else "row")
        return not same

    def _check_label(self, item: Draft, label: str | None) -> None:
        known = item.imported_answer
        if label is not None and known is not None and not self.vocabulary.same(known, label):
            self._check_replaceable(item, "label")

    def _check_replaceable(self, item: Draft, what: str) -> None:
        if item.origin_id == self.origin.pk:
            raise Unusable(f"An earlier row has this id, with another {what}.")
        if not self.origin.replace:
            raise _Changed(f"The {what} has changed: this item is already there with another {what}.")

    def _reject(self, item: Draft | None, vote: Vote) -> None:
        with suppress(Unusable):
            if item and (vote_id := self.ballots.to_withdraw(item, vote)):
                self.changes.append((item, Part.ENDED_VOTE, vote_id))
                self.report.withdrawn += 1
        raise Unusable("The assignment was rejected or never finished, so it does not count.")

    def _create(self, record: Record, key: int) -> Draft:
        text, columns = record.text, record.columns
        item = self.items[key] = Draft(key, text, columns, None, self.origin.pk, ref=record.id)
        item.fingerprint = identity.fingerprint(text, columns) if text or columns else key
        item.group, item.time = record.group or None, record.time
        item.is_test = record.split == "test" if record.split else None
        if columns:
            self.columns |= columns
        self.new.append(item)
        return item

    def _replace(self, item: Draft, record: Record) -> None:
        if item.text or item.data:
            self.report.replaced += 1
        else:
            self.report.texts += 1
        item.text, item.data = record.text, (item.data or {}) | record.columns
        self.columns |= record.columns
        content = [item.text, identity.fingerprint(item.text, item.data), item.data or None]
        self.changes.append((item, Part.CONTENT, content))

    def _take_label(self, item: Draft, label: str, record: Record) -> bool:
        same = self.vocabulary.same
        if self.origin.labels_are == Import.LabelsAre.GOLD:
            return self._set_answer(item, Part.GOLD, label)
        if self.origin.labels_are == Import.LabelsAre.FINAL:
            # One of our own exports, coming back, must not turn the team's consensus into imported labels.
            if self.mapping.own_export and same(item.answer, label):
                return False
            self.report.replaced += item.imported_answer is not None and not same(item.imported_answer, label)
            return self._set_answer(item, Part.IMPORTED, label)
        if same(self.suggested.get(item.key), label):
            return False
        self.suggested[item.key] = label
        confidence = record.confidence if (record.confidence or 0) <= 1 else None
        self.changes.append((item, Part.SUGGESTION, [label, confidence, self.origin.pk]))
        self.report.answers += 1
        return True

    def _set_answer(self, item: Draft, part: str, answer: str) -> bool:
        if self.vocabulary.same(getattr(item, part), answer):
            return False
        setattr(item, part, answer)
        if item.pk:
            self.changes.append((item, part, answer))
        self.report.answers += 1
        return True

    def _suggestions_so_far(self) -> dict[int, str]:
        if self.origin.labels_are != Import.LabelsAre.SUGGESTIONS:
            return {}
        keys = {item.pk: item.key for item in self.items.values() if item.pk}
        stored = Suggestion.objects.filter(item__in=bulk.listed(keys), source=self.origin.labels_by)
        return {keys[item_id]: answer for item_id, answer in stored.values_list("item", "answer")}

    def _store_changes(self) -> None:
        columns: dict[str, list[Any]] = {
            "item_id": [item.pk for item, _, _ in self.changes],
            "part": [str(part) for _, part, _ in self.changes],
            "new": [bulk.as_json(new) for _, _, new in self.changes],
        }
        bulk.insert(ImportChange, columns, origin_id=self.origin.pk)

    def _store_refusals(self, refused: list[tuple[Refusal, Draft | None]]) -> None:
        columns: dict[str, list[Any]] = {
            "line": [row.line for row, _ in refused],
            "reason": [row.reason for row, _ in refused],
            "cells": [bulk.as_json(row.cells) for row, _ in refused],
            "item_id": [item and item.pk for _, item in refused],
        }
        bulk.insert(RefusedRow, columns, origin_id=self.origin.pk)


def _batches(rows: Iterable[Record | Refusal]) -> Iterator[list[Record | Refusal]]:
    """Batches grow: every commit rewrites much of the indexes, which costs more the larger they are."""
    batch: list[Record | Refusal] = []
    size = done = 0
    wanted = _FIRST_BATCH
    for row in rows:
        batch.append(row)
        size += sum(map(len, row.cells)) + 30 * len(row.cells)
        if len(batch) == wanted or size > _BATCH_CHARACTERS:
            yield batch
            done += len(batch)
            batch, size, wanted = [], 0, min(max(_FIRST_BATCH, done // 3), _LARGEST_BATCH)
    if batch:
        yield batch
