"""The approve/reject file for a crowd platform's results, from the workers' scorecards."""

from collections.abc import Iterable, Iterator
from tempfile import NamedTemporaryFile

from django.core.files import File

from annotation.domain import agreement, audit, rules, scorecards
from annotation.formats.names import fold
from annotation.formats.opening import open_table
from annotation.formats.table import FormatError, Row, Table
from annotation.formats.writers import FORMATS, crowd
from annotation.models import Member, Project
from annotation.stats.gold import fails_gold
from labelwright.errors import Conflict, Refused

FLAGGED = {"leave": "Leave them out, for me to decide", "reject": "Reject", "approve": "Approve"}
_WAITING = ("", "submitted")


def write(
    *, project: Project, actor: Member | None, results: File, flagged: str = "leave"
) -> tuple[Iterable[bytes], str]:
    """The file and its format, with a verdict for each assignment of `results` that still awaits one.

    Disagreeing with peers is no proof of bad work, so `flagged` says what becomes of those who only do that.
    """
    with NamedTemporaryFile() as copy:
        copy.writelines(results.chunks())
        copy.flush()
        try:
            with open_table(copy.name, name=results.name or "results") as table:
                platform, waiting = table.format, list(dict(_assignments(table)).items())
        except FormatError as error:
            raise Refused(str(error)) from error
    if not waiting:
        raise Conflict("Every assignment in this file has been approved or rejected already.")
    reasons = _reasons(project, flagged)
    if not any(fold(worker) in reasons for _, (_, worker) in waiting):
        raise Conflict("None of these workers has a vote here. Import the results first.")
    verdicts = [
        crowd.Verdict(assignment, task, worker, not reason, reason)
        for assignment, (task, worker) in waiting
        if (reason := reasons.get(fold(worker))) is not None
    ]
    approved = sum(verdict.approved for verdict in verdicts)
    summary = (
        f"Wrote a review file: {approved:,} approved, {len(verdicts) - approved:,} rejected,"
        f" {len(waiting) - len(verdicts):,} left undecided"
    )
    audit.record(project=project, actor=actor, action="batch", summary=summary)
    if platform == "Toloka":
        return crowd.toloka_review(verdicts), "tsv"
    return FORMATS["csv"].write(crowd.mturk_review(verdicts)), "csv"


def _assignments(table: Table) -> Iterator[tuple[str, tuple[str, str]]]:
    roles = table.preset
    if table.format not in ("Mechanical Turk", "Toloka") or not (roles["assignment"] and roles["annotator"]):
        raise Refused(
            "This is no Mechanical Turk, Turkle or Toloka result file with assignment and worker ids."
        )
    for row in table.rows:
        if isinstance(row, Row):
            cells = dict(zip(table.columns, row.cells, strict=True))
            assignment, task, worker, status = (
                cells.get(roles[role], "").strip() for role in ("assignment", "id", "annotator", "status")
            )
            if assignment and status.lower() in _WAITING:
                yield assignment, (task, worker)


def _reasons(project: Project, flagged: str) -> dict[str, str | None]:
    """By worker: why they are rejected, "" if they are approved, None if that is left to the lead."""
    agreement.refresh(project)
    standard = rules.gold_standard(project)
    reasons: dict[str, str | None] = {}
    for card in scorecards.of(project):
        right = round((card.gold_accuracy or 0) * card.gold_votes)
        wrong = card.gold_votes - right
        reason: str | None = ""
        if fails_gold(right, wrong, **standard):
            reason = f"You missed {wrong} of {card.gold_votes} check questions with a known answer."
        elif card.member.standing == Member.Standing.EXCLUDED:
            reason = "On review, your answers did not follow the instructions."
        elif card.flag and flagged != "approve":
            reason = "Your answers were far from those of the other workers." if flagged == "reject" else None
        reasons[fold(card.member.name)] = reason
    return reasons
