"""What one member holds, read and written in plain SQL because every vote passes through here.

Whatever writes runs under the project's lock.
"""

import random
import time
from dataclasses import dataclass
from typing import Any

import orjson
from django.db import connection

from annotation.domain.slots import FIRST_RANK
from annotation.models import Lease, Member

LEASE_SECONDS = 600
# A member holds up to FULL items, and is refilled in one go once only LOW are left.
FULL, LOW = 10, 6
NEWCOMER_ITEMS, NEWCOMER_GOLD_SHARE = 45, 1 / 3

HELD, RETURNED, ANSWERED = Lease.State.values


@dataclass(slots=True)
class Holding:
    """An item as served to one member."""

    item_id: int
    text: str
    raw_data: str | None
    as_gold: bool
    suggested: str | None
    ranking: str | None
    state: str | None = HELD
    position: int = 0
    issued_at: float = 0
    expires_at: float = 0

    @property
    def data(self) -> dict[str, Any]:
        return orjson.loads(self.raw_data) if self.raw_data else {}


@dataclass(slots=True)
class Target:
    """The item that a vote is for, with all that decides what becomes of the vote."""

    holding: Holding
    rank: float
    wanted: int
    vote_count: int
    skip_count: int
    leased_to_others: int
    key_was_used: bool
    voted_before: bool
    live_vote_id: int | None
    live_answer: str | None
    live_unsure: bool | None
    live_note: str | None
    gold_answer: str | None
    removed: bool


_LEASED_TO_OTHERS = """
    (SELECT COUNT(*) FROM annotation_lease other WHERE other.item_id = i.id AND other.member_id <> %(member)s
     AND other.state = 'held' AND other.expires_at > %(now)s AND NOT other.as_gold)
"""

_READ = f"""
    SELECT i.id, i.text, CAST(i.data AS TEXT), COALESCE(l.as_gold, v.on_gold, i.gold_rank IS NOT NULL),
           COALESCE(l.suggested, v.suggested),
           l.ranking, l.state, COALESCE(l.position, 0), COALESCE(l.issued_at, 0), COALESCE(l.expires_at, 0),
           i."rank", i.wanted, i.vote_count, i.skip_count,
           CASE WHEN i.id = %(target)s THEN {_LEASED_TO_OTHERS} END,
           i.id = %(target)s AND EXISTS (SELECT 1 FROM annotation_vote k
                                         WHERE k.item_id = i.id AND +k.member_id = %(member)s AND k.key = %(key)s),
           i.id = %(target)s AND EXISTS (SELECT 1 FROM annotation_vote k
                                         WHERE k.item_id = i.id AND +k.member_id = %(member)s),
           v.id, v.answer, v.unsure, v.note, i.gold_answer, i.removed
    FROM annotation_item i
    LEFT JOIN annotation_lease l ON l.item_id = i.id AND l.member_id = %(member)s
    LEFT JOIN annotation_vote v ON v.item_id = i.id AND v.member_id = %(member)s AND v.ended IS NULL
    WHERE i.id IN (SELECT item_id FROM annotation_lease
                   WHERE member_id = %(member)s AND state = 'held' AND expires_at > %(now)s
                   UNION ALL SELECT %(target)s)
"""
_READ_WITH_MEMBER = f"""
    SELECT m.standing, m.cursor, m.served, m.gold_served,
           CASE WHEN %(capped)s THEN (SELECT COUNT(*) FROM annotation_vote WHERE member_id = %(member)s
                                      AND answer IS NOT NULL AND (ended IS NULL OR ended = 'round')) ELSE 0 END,
           held.*
    FROM annotation_member m LEFT JOIN ({_READ}) held ON 1 = 1 WHERE m.id = %(member)s
"""

# The CASE hides its conditions from the planner, which would take them to leave next to no rows, and sort the table.
_CANDIDATES = """
    SELECT * FROM (
        SELECT i.id, i.text, CAST(i.data AS TEXT) AS data, {as_gold} AS as_gold, {suggestion},
               i.{order} AS place
        FROM annotation_item i
        WHERE i.project_id = %(project)s AND {indexed} AND CASE
            WHEN i.origin_id IN (SELECT id FROM annotation_import WHERE project_id = %(project)s AND NOT published)
                THEN FALSE
            WHEN (SELECT v.id FROM annotation_vote v
                  WHERE v.item_id = i.id AND v.member_id = %(member)s AND v.ended IS NULL) IS NOT NULL THEN FALSE
            WHEN (SELECT l.state = 'held' AND l.expires_at > %(now)s FROM annotation_lease l
                  WHERE l.item_id = i.id AND l.member_id = %(member)s) THEN FALSE
            ELSE {condition} END
        ORDER BY i.{order} LIMIT %({limit})s
    ) {limit}
"""
_SUGGESTION = ", ".join(
    f"""(SELECT s.{column} FROM annotation_suggestion s
         WHERE NOT i.is_test AND s.item_id = i.id AND s.source = %(source)s) AS {column}"""
    for column in ("answer", "ranking")
)
_ORDINARY = _CANDIDATES.format(
    as_gold="FALSE",
    indexed='i.slots > 0 AND i."rank" >= %(cursor)s',
    condition=f"i.gold_rank IS NULL AND i.slots > {_LEASED_TO_OTHERS}",
    order='"rank"',
    limit="room",
    suggestion=_SUGGESTION,
)
_GOLD = _CANDIDATES.format(
    as_gold="TRUE",
    indexed="i.gold_rank IS NOT NULL",
    condition="""i.gold_answer IS NOT NULL AND NOT i.removed
                 AND i.id NOT IN (SELECT item_id FROM annotation_examquestion WHERE member_id = %(member)s)""",
    order="gold_rank",
    limit="gold_due",
    suggestion=_SUGGESTION,
)

_LEASE_COLUMNS = (
    "item_id",
    "as_gold",
    "suggested",
    "ranking",
    "state",
    "position",
    "issued_at",
    "expires_at",
)
# A lease that is issued again keeps its first time, since the item may have been in an outbox all along.
_RENEWED = [name for name in _LEASE_COLUMNS if name not in ("item_id", "issued_at")]
_LEASE_ROW = f"(%s{', %s' * len(_LEASE_COLUMNS)})"
_WRITE_LEASES = f"""
    INSERT INTO annotation_lease (member_id, {", ".join(_LEASE_COLUMNS)}) VALUES {{rows}}
    ON CONFLICT (item_id, member_id) DO UPDATE
    SET {", ".join(f"{name} = excluded.{name}" for name in _RENEWED)}
"""


def execute(sql: str, parameters: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchall() if cursor.description else []


class Holdings:
    """Read in one statement, which also brings the member's standing and cursor up to date."""

    def __init__(self, member: Member, *, target: int = 0, key: str | None = None) -> None:
        self.member = member
        self.now = time.time()
        self.held: list[Holding] = []
        self.target: Target | None = None
        self._changed: dict[int, Holding] = {}

        # Counting a member's votes takes time, so it is done only where they have a cap.
        capped = "votes_in_all" in member.limit_overrides
        rows = execute(
            _READ_WITH_MEMBER,
            {"member": member.pk, "now": self.now, "target": target, "key": key, "capped": capped},
        )
        member.standing, member.cursor, member.served, member.gold_served, self.votes_given = rows[0][:5]
        for row in rows:
            if row[5] is None:
                continue
            holding = Holding(*row[5:15])
            holding.as_gold = bool(holding.as_gold)
            details = Target(holding, *row[15:])
            # Without a lease or a vote, the item is none of this member's business.
            if holding.item_id == target and (holding.state or details.voted_before):
                self.target = details
            if holding.state == HELD and holding.expires_at > self.now:
                if (
                    details.live_vote_id or details.removed
                ):  # A file brought their vote, or a lead removed the item.
                    self.set_state(holding, ANSWERED if details.live_vote_id else RETURNED)
                else:
                    self.held.append(holding)
        self.held.sort(key=lambda holding: holding.position)

    def set_state(self, holding: Holding, state: str) -> None:
        holding.state = state
        holding.expires_at = self.now + LEASE_SECONDS if state == HELD else self.now
        self._changed[holding.item_id] = holding
        self.held = [other for other in self.held if other is not holding]
        if state == HELD:
            self.held.insert(0, holding)
            holding.position = min(other.position for other in self.held) - 1

    def refill(self, *, most: int = FULL) -> None:
        """Top up to `most` items and keep the leases from expiring. Call `save` afterwards."""
        if len(self.held) <= LOW and len(self.held) < most:
            self._take(most - len(self.held))
        for holding in self.held:
            if holding.expires_at < self.now + LEASE_SECONDS / 2:
                holding.expires_at = self.now + LEASE_SECONDS
                self._changed[holding.item_id] = holding

    def save(self) -> None:
        if self._changed:
            values = [
                value
                for holding in self._changed.values()
                for value in (self.member.pk, *(getattr(holding, name) for name in _LEASE_COLUMNS))
            ]
            execute(_WRITE_LEASES.format(rows=", ".join([_LEASE_ROW] * len(self._changed))), values)
            self._changed.clear()

    def any_work(self) -> bool:
        """Only reads, so it needs no lock."""
        return bool(self.held or self._candidates(1, gold_due=0))

    def _candidates(self, room: int, *, gold_due: int) -> list[Any]:
        member = self.member
        return execute(
            f"{_ORDINARY} UNION ALL {_GOLD}" if gold_due else _ORDINARY,
            {
                "project": member.project_id,
                "member": member.pk,
                "now": self.now,
                # The cursor only saves time. With empty hands we search everything, so nothing is stranded.
                "cursor": member.cursor if self.held else FIRST_RANK,
                "room": room,
                "gold_due": gold_due,
                "source": member.project.suggestion_source or None,
            },
        )

    def _take(self, room: int) -> None:
        member = self.member
        gold_due = self._gold_due(room)
        rows = sorted(self._candidates(room, gold_due=gold_due), key=lambda row: row[-1])
        ordinary = [row for row in rows if not row[3]]
        if not ordinary:
            return  # Gold on its own would be recognised.
        gold = [row for row in rows if row[3]][: min(len(ordinary), room - 1)]
        taken = ordinary[: room - len(gold)]
        member.cursor = taken[-1][-1]
        if all(row[4] is None for row in taken):  # A suggestion on gold alone would give it away.
            gold = [(*row[:4], None, None, row[-1]) for row in gold]
        if gold:
            # All are shuffled, or asking twice would show which ones had moved.
            taken = random.sample(taken + gold, len(taken) + len(gold))
        first = self.held[-1].position + 1 if self.held else 0
        for position, (item_id, text, data, as_gold, suggested, ranking, _) in enumerate(taken, first):
            self.held.append(
                Holding(item_id, text, data, bool(as_gold), suggested, ranking, HELD, position, self.now)
            )
        member.served += len(taken)
        # Gold that was due but could not be had is written off, so that new gold does not come in a rush.
        member.gold_served += gold_due
        execute(
            "UPDATE annotation_member SET cursor = %s, served = %s, gold_served = %s WHERE id = %s",
            [member.cursor, member.served, member.gold_served, member.pk],
        )

    def _gold_due(self, room: int) -> int:
        share = self.member.project.gold_share
        if not share or self.member.is_lead:  # Leads can look the answers up.
            return 0
        served = self.member.served + room
        early = min(served, NEWCOMER_ITEMS)
        due = early * max(share, NEWCOMER_GOLD_SHARE) + (served - early) * share
        return max(0, min(int(due + random.random()) - self.member.gold_served, room // 2))
