"""Draws each new item's side, test or training, which it keeps for ever."""

from collections import defaultdict

from django.db import connection

from annotation.domain.importing import bulk, identity
from annotation.domain.importing.drafts import Draft
from annotation.domain.importing.earlier import Earlier
from annotation.models import Import


class Sides:
    """Within each label the test share is kept to within one item, as far as duplicates and groups allow.

    The draw comes from the items' hashes, so one file is split the same way on every site.
    """

    def __init__(self, origin: Import, earlier: Earlier) -> None:
        self.origin = origin
        self.earlier = earlier
        self.owed: dict[str | None, float] = defaultdict(float)  # test items that each label is short of
        self.drawn = {True: identity.Tally(), False: identity.Tally()}

    def draw(self, drafts: list[Draft]) -> None:
        if self.origin.train_only:
            for draft in drafts:
                draft.is_test = False
            return
        groups = {name: identity.digest(b"group\0" + name.encode()) for d in drafts if (name := d.group)}
        sides = self._sides_so_far([draft.fingerprint for draft in drafts], groups)
        share, owed = self.origin.project.test_share, self.owed
        new: dict[bool, list[int]] = {True: [], False: []}
        for draft in drafts:
            label = draft.imported_answer if draft.gold_answer is None else draft.gold_answer
            # A group outranks a duplicate; a run leaves test items with a twin in training out of its score.
            ties = (groups[draft.group], draft.fingerprint) if draft.group else (draft.fingerprint,)
            side = draft.is_test
            for tie in ties:
                side = sides.get(tie) if side is None else side
            if side is None:
                side = (ties[0] & 0xFFFFFFFF) / 2**32 < _chance(owed[label], share)
            draft.is_test = side
            owed[label] += share - side
            for tie in ties:
                if tie not in sides:
                    sides[tie] = side
                    new[side].append(tie)
        for side, hashes in new.items():
            self.drawn[side].add(hashes)

    def _sides_so_far(self, fingerprints: list[int], groups: dict[str, int]) -> dict[int, bool]:
        hashes = [*fingerprints, *groups.values()]
        sides = {
            tie: side
            for side, tally in self.drawn.items()
            for tie, count in zip(hashes, tally.counts(hashes), strict=True)
            if count
        }
        if self.earlier.exist:
            sides |= self._stored("fingerprint", self.earlier.candidates(set(fingerprints) - sides.keys()))
            unplaced = [name for name, tie in groups.items() if tie not in sides]
            sides |= {groups[name]: side for name, side in self._stored("group", unplaced).items()}
        return sides

    def _stored(self, column: str, values: list) -> dict:
        """One probe of the index for each value, however many items share it."""
        if not values:
            return {}
        sql = f"""
            SELECT value, (SELECT is_test FROM annotation_item WHERE project_id = %s AND "{column}" = value LIMIT 1)
            FROM {bulk.values_table(values)}
        """
        with connection.cursor() as cursor:
            cursor.execute(sql, [self.origin.project_id, bulk.as_json(values)])
            return {value: bool(side) for value, side in cursor.fetchall() if side is not None}


def _chance(owed: float, share: float) -> float:
    """Deville's sequential sampling: every item has the chance `share`, whatever its place in the file."""
    if owed >= 0:
        return share / max(1 - owed, share)
    return (owed + share) / (1 + owed) if owed + share > 0 else 0
