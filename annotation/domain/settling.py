"""From votes to the final labels of items without a known answer. This loads scipy."""

from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from django.db import connection

from annotation import answers
from annotation.domain import slots, tables
from annotation.domain.locks import locked
from annotation.domain.tables import ANSWER, Ballots
from annotation.models import Item, Project, Vote
from annotation.stats.consensus import consensus
from annotation.stats.majority import Consensus, majority
from annotation.stats.table import UNKNOWN, Bools, Ints, VoteTable

OPEN, PROVISIONAL, DISPUTED, SETTLED = Item.State.values
DISPUTED_BELOW = 0.65
UNSURE_BELOW = 0.5
# Every vote moves every confidence a little; rewriting all items for that would hold up the annotators.
WORTH_WRITING = 0.015
LISTED = 500
ROWS_AT_ONCE = 2000

# Without the LIMIT, SQLite overrates the number of rows, and reads all items to build a filter for them.
_WRITE = f"""
    WITH final (id, answer, state, confidence) AS (SELECT * FROM (VALUES {{rows}}) given LIMIT {ROWS_AT_ONCE})
    UPDATE annotation_item SET answer = final.answer, state = final.state,
        confidence = CAST(final.confidence AS DOUBLE PRECISION),
        source = CASE WHEN final.answer IS NOT NULL THEN 'votes' END
    FROM final WHERE annotation_item.id = final.id
        AND ruled_answer IS NULL AND gold_answer IS NULL AND imported_answer IS NULL
"""


def settle(project: Project) -> dict[str, Any]:
    """Store what the votes now say, and return the most doubtful items for the review queue."""
    ballots = _load(project, answer=ANSWER, state="U12", confidence=float, wanted=int)
    item, votes = ballots.item, ballots.table
    result, answer = _decide(project, ballots, votes)
    cast = votes.votes_per_item
    opinions = np.bincount(votes.tally.item, minlength=votes.n_items)
    short = cast < np.minimum(item["wanted"], _most_expected(project))
    state = np.select(
        [cast == 0, result.split, short, (opinions > 1) & (result.confidence < DISPUTED_BELOW)],
        [OPEN, DISPUTED, PROVISIONAL, DISPUTED],
        SETTLED,
    )
    confidence = np.where(answer == UNKNOWN, np.nan, result.confidence.round(3))
    moved = ~np.isclose(confidence, item["confidence"], rtol=0, atol=WORTH_WRITING, equal_nan=True)
    free = _free(ballots)
    rows = np.flatnonzero(
        free & (moved | (answer != item["answer"]) | (state != item["state"]) | _merged(project, ballots))
    )
    for start in range(0, len(rows), ROWS_AT_ONCE):
        part = rows[start : start + ROWS_AT_ONCE]
        texts = [None if code == UNKNOWN else ballots.codes.answers[code] for code in answer[part].tolist()]
        sure = [None if np.isnan(value) else value for value in confidence[part].tolist()]
        finals = zip(item["pk"][part].tolist(), texts, state[part].tolist(), sure, strict=True)
        with locked(project), connection.cursor() as cursor:
            sql = _WRITE.format(rows=", ".join(["(%s, %s, %s, %s)"] * len(part)))
            cursor.execute(sql, [value for final in finals for value in final])

    def listing(chosen: Bools) -> dict[str, Any]:
        found = np.flatnonzero(chosen & free)
        order = np.argsort(np.where(result.decided, confidence, -opinions)[found], kind="stable")[:LISTED]
        return {"count": len(found), "items": item["pk"][found[order]].tolist()}

    disputed = state == DISPUTED
    return {
        "disputed": listing(disputed),
        "doubtful": listing(~disputed & (result.overruled | (confidence < UNSURE_BELOW))),
    }


def without(project: Project, member_ids: Collection[int]) -> dict[str, int]:
    """What would become of the final labels if these members' votes stopped counting."""
    ballots = _load(project)
    theirs = np.isin(ballots.vote["member_id"], list(member_ids))
    (_, before), (_, after) = (
        _decide(project, ballots, votes) for votes in (ballots.table, ballots.table.where(~theirs))
    )
    differs = _free(ballots) & (before != after)
    return {
        "votes": int(theirs.sum()),
        "changed": int((differs & (before != UNKNOWN) & (after != UNKNOWN)).sum()),
        "lost": int((differs & (after == UNKNOWN)).sum()),
        "gained": int((differs & (before == UNKNOWN)).sum()),
    }


def _load(project: Project, **item: Any) -> Ballots:
    return tables.load(
        project, Vote.objects.counted(project), vote={}, item={"imported_answer": ANSWER, **item}
    )


def _free(ballots: Ballots) -> Bools:
    return (ballots.anchors == UNKNOWN) & (ballots.item["imported_answer"] == UNKNOWN)


def _merged(project: Project, ballots: Ballots) -> Bools:
    """Items whose stored answer names a label that has been merged since, which its code does not show."""
    old = ballots.codes.keys() - {None, *ballots.codes.answers}
    found = Item.objects.filter(project=project, answer__in=old).values_list("pk", flat=True)
    return np.isin(ballots.item["pk"], list(found))


def _decide(project: Project, ballots: Ballots, votes: VoteTable) -> tuple[Consensus, Ints]:
    """The consensus, and each item's answer as a code."""
    # Members without votes would only cost time.
    people, annotator = np.unique(votes.annotator, return_inverse=True)
    votes = replace(votes, annotator=annotator, n_annotators=len(people))
    plain = project.consensus == Project.Consensus.MAJORITY
    result = majority(votes) if plain else consensus(votes, ballots.anchors)
    if not project.is_multilabel:
        return result, result.label
    ids = np.array([label.pk for label in ballots.codes.labels], dtype=int)[result.labels.indices].tolist()
    bounds = result.labels.indptr.tolist()
    codes = [ballots.codes[answers.encode(ids[start:end])] for start, end in pairwise(bounds)]
    return result, np.where(result.decided, np.array(codes, dtype=int), UNKNOWN)


def _most_expected(project: Project) -> float:
    most = slots.most_votes_expected(project)
    if most is None and project.adaptive_overlap:  # Doubt asks for votes that a small team cannot give.
        return max(project.overlap, slots.team(project).count())
    return most or np.inf
