"""Finds the item that each row is about."""

from collections import defaultdict
from itertools import compress

from annotation.domain.importing import bulk, drafts, identity
from annotation.domain.importing.drafts import Draft
from annotation.domain.importing.earlier import Earlier
from annotation.formats.mapping import Mapping
from annotation.formats.records import Record
from annotation.models import Import


class Matcher:
    def __init__(self, origin: Import, earlier: Earlier, mapping: Mapping) -> None:
        self.origin = origin
        self.earlier = earlier
        self.mapping = mapping
        self.contents = identity.Tally()
        self.created = identity.Tally()

    def match(self, records: list[Record]) -> tuple[list[int], dict[int, Draft]]:
        """Each record's key, and the stored items that those keys lead to."""
        keys = [identity.key_of_id(each.id) if each.id else identity.key_of_content(each) for each in records]
        nameless = [index for index, record in enumerate(records) if not record.id]
        marks = [self._mark(keys[index], records[index]) for index in nameless]
        occurrences = dict(zip(nameless, self.contents.occurrences(marks), strict=True))
        for index, occurrence in occurrences.items():
            if occurrence:
                keys[index] = identity.key_of_repeat(keys[index], occurrence)
        if self.earlier.exist:
            keys = [_sent_key(record) or key for record, key in zip(records, keys, strict=True)]
        found = self._load([*compress(keys, self.created.counts(keys)), *self.earlier.candidates(keys)])
        if not self.earlier.exist:
            return keys, found
        unmatched = {
            index: occurrence
            for index, occurrence in occurrences.items()
            if keys[index] not in found and (self.mapping.own_export or _only_answers(records[index]))
        }
        for index, item in self._by_text(records, unmatched).items():
            keys[index] = item.key
            found.setdefault(item.key, item)
        return keys, found

    def _mark(self, key: int, record: Record) -> int:
        """Equal rows are one item while each is another person's vote."""
        if self.mapping.annotator and record.votes:
            return identity.digest(f"{key}\0{record.votes[0].annotator.casefold()}".encode())
        return key

    def _load(self, keys: list[int]) -> dict[int, Draft]:
        items = drafts.load(self.origin, key__in=bulk.listed(set(keys))) if keys else []
        return {item.key: item for item in items}

    def _by_text(self, records: list[Record], occurrences: dict[int, int]) -> dict[int, Draft]:
        """A row with just a text and an answer is about the item with that text, whatever else it came with."""
        fingerprints = self.earlier.candidates(
            {identity.fingerprint(records[index].text, records[index].columns) for index in occurrences}
        )
        if not fingerprints:
            return {}
        by_text: dict[bytes | int, list[Draft]] = defaultdict(list)
        for item in sorted(drafts.load(self.origin, fingerprint__in=bulk.listed(fingerprints)), key=_age):
            if item.origin_id != self.origin.pk:
                by_text[_content(item.text, item.data)].append(item)
        return {
            index: items[occurrence]
            for index, occurrence in occurrences.items()
            if occurrence
            < len(items := by_text.get(_content(records[index].text, records[index].columns), []))
        }


def _content(text: str, columns: dict[str, str] | None) -> bytes | int:
    return identity.plain(text) or identity.fingerprint("", columns)


def _age(item: Draft) -> int:
    return item.pk or 0


def _sent_key(record: Record) -> int | None:
    """The item's own key, in a file that we sent out."""
    digits = record.key.removeprefix("-")
    return int(record.key) if digits.isdecimal() and len(digits) < 20 and int(digits) < 2**63 else None


def _only_answers(record: Record) -> bool:
    described = record.key or record.columns or record.group or record.time
    return bool(record.text) and not described and (record.labels is not None or bool(record.votes))
