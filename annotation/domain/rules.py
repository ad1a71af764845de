"""Automatic rules: who is paused, and on what evidence. Leads and admins never are."""

from math import sqrt
from statistics import quantiles
from typing import Any

from django.core.exceptions import ValidationError

from accounts.limits import DAY, MINUTE, Tally
from annotation import answers
from annotation.domain import audit, gold, labels, members
from annotation.domain.locks import locked
from annotation.models import AuditEntry, Member, Project, Vote
from annotation.models.crowd import Rules
from annotation.models.quality import Scorecard
from annotation.stats.gold import fails_gold
from labelwright.errors import Refused

SETTINGS = ("gold_misses", "hasty_votes", "ignored_waits", "sign_ups_per_hour")
MONTH = 30 * DAY
STRIKE_MINUTES = 10
STRIKES = {
    "hasty_votes": "answered faster than anyone can read {} times in {} minutes",
    "ignored_waits": "kept sending when told to wait, {} times in {} minutes",
}

# Doubt is a running score in the limit store that spares the votes of honest people any query. It rises
# with a wrong gold answer and falls with a right one, as the evidence does where it is weakest: with two labels.
WRONG, RIGHT, MOST_DOUBT = 9, -4, 60
MORE_GOLD_FROM, EXAMINE_FROM = 10, 19
EXTRA_GOLD_A_DAY = 12

LONGEST_RECORD = 200
# A good start must not shelter someone who stops trying, so their latest answers are also judged alone.
# That test is repeated for as long as they work, so it credits them with some right answers.
LATEST, CREDIT = 24, 6
SHORTEST_CONSTANT_RECORD = 6


def of(project: Project) -> Rules:
    return Rules.objects.filter(pk=project.pk).first() or Rules(pk=project.pk)


def configure(*, project: Project, actor: Member | None, **settings: int | None) -> Rules:
    with locked(project):
        rules = of(project)
        changes = {name: value for name, value in settings.items() if getattr(rules, name) != value}
        for name, value in changes.items():
            setattr(rules, name, value)
        try:
            rules.clean_fields(exclude=["project"])
        except ValidationError as error:
            raise Refused(" ".join(error.messages)) from error
        if changes:
            rules.save()
            summary = ", ".join(
                f"{name.replace('_', ' ')} to {value or 'off'}" for name, value in changes.items()
            )
            audit.record(project=project, actor=actor, action="settings", summary=f"Set {summary}")
    return rules


def strike(member: Member, rule: str) -> None:
    """Count an offence against one of STRIKES. A burst is one offence: at most one counts each second."""
    if member.is_lead or Tally("struck", rule, member.pk, seconds=1).add() > 1:
        return
    strikes, most = _strikes(member, rule).add(), getattr(of(member.project), rule)
    if most and strikes >= most:
        _pause(member, rule, STRIKES[rule].format(strikes, STRIKE_MINUTES))


def note_gold(member: Member, *, given: str, known: str) -> None:
    same, total = (Tally("gold answers", member.pk, which, seconds=MONTH).add() for which in (given, None))
    # Being right clears nobody who has only ever given one answer.
    step = WRONG if _misses(given, known) else RIGHT if same < total else 0
    tally = _doubt(member)
    before = tally.read()
    if change := min(max(before + step, 0), MOST_DOUBT) - before:
        tally.add(change)


def extra_gold(member: Member, wanted: int) -> int:
    """How much more gold to serve now, so that a doubt is settled soon one way or the other."""
    if _doubt(member).read() < MORE_GOLD_FROM:
        return 0
    return wanted if Tally("extra gold", member.pk, seconds=DAY).add(wanted) <= EXTRA_GOLD_A_DAY else 0


def after_vote(*, member: Member, vote: Vote, **signal: Any) -> None:
    if vote.on_gold and not member.is_lead and _doubt(member).read() >= EXAMINE_FROM:
        _examine_gold(member)


def gold_standard(project: Project) -> dict[str, Any]:
    """The arguments of `fails_gold` that describe the task.

    How hard it is shows in what the better third of the annotators score. Everyone who has met gold has
    one say, or scripts that got there first would set the bar; and a crowd that is only guessing has none.
    """
    kinds = max(len(gold.per_answer(project)), 2)
    cards = Scorecard.objects.filter(project=project, gold_votes__gt=0, member__standing=Member.Standing.GOOD)
    records = [(score or 0.0, count) for score, count in cards.values_list("gold_accuracy", "gold_votes")]
    above_chance = sum((score - 1 / kinds) * count for score, count in records)
    luck = sqrt(sum(count for _, count in records) * (kinds - 1)) / kinds
    if len(records) < 3 or above_chance < 3 * luck:
        return {"answers": kinds}
    scores = [score for score, _ in records]
    return {"answers": kinds, "crowd_accuracy": quantiles(scores, n=3, method="inclusive")[1]}


def _misses(given: str, known: str) -> bool:
    """Careful people seldom tick exactly the same set of labels, so sharing half of them is no miss."""
    chosen, right = set(answers.decode(given)), set(answers.decode(known))
    return 2 * len(chosen & right) < len(chosen | right)


def _examine_gold(member: Member) -> None:
    project = member.project
    least = of(project).gold_misses
    if least is None:
        return
    record = _gold_record(member)
    missed = [item for item, given, known in record if _misses(given, known)]
    if len(missed) < least:
        return
    bar = gold_standard(project)
    wrong, lately = len(missed), sum(_misses(given, known) for _, given, known in record[:LATEST])
    # Where one label is rare its gold soon runs out, and never choosing it would then look like good work.
    if len(record) >= SHORTEST_CONSTANT_RECORD and len({given for _, given, _ in record}) == 1:
        reason = f"gave the same answer to all {len(record)} gold items, and missed {wrong}"
    elif fails_gold(len(record) - wrong, wrong, **bar):
        reason = f"missed {wrong} of {len(record)} gold items"
    elif len(record) > LATEST and fails_gold(LATEST - lately + CREDIT, lately, **bar):
        reason = f"missed {lately} of their latest {LATEST} gold items"
    else:
        return
    _pause(member, "gold_misses", reason, missed=missed[:LATEST])


def _gold_record(member: Member) -> list[tuple[int, str, str]]:
    """Item, answer given and gold answer, latest first. A lead who reinstated them has weighed the rest."""
    votes = member.votes.filter(
        on_gold=True, ended=None, answer__isnull=False, item__gold_answer__isnull=False
    ).order_by("-pk")
    if last := AuditEntry.objects.filter(subject=member, action="standing").order_by("-pk").first():
        votes = votes.filter(created_at__gt=last.created_at)
    current = labels.of(member.project).current
    rows = votes.values_list("item", "answer", "item__gold_answer")[:LONGEST_RECORD]
    return [(item, current(given or ""), current(known or "")) for item, given, known in rows]


def _pause(member: Member, rule: str, reason: str, **evidence: Any) -> None:
    with locked(member.project):
        # A lead may have excluded them a moment ago.
        if Member.objects.filter(pk=member.pk, standing=Member.Standing.GOOD).exists():
            members.set_standing(
                member=member,
                standing=Member.Standing.PAUSED,
                actor=None,
                reason=reason,
                rule=rule,
                **evidence,
            )
    for tally in (_doubt(member), *(_strikes(member, name) for name in STRIKES)):
        tally.clear()


def _strikes(member: Member, rule: str) -> Tally:
    return Tally("strikes", rule, member.pk, seconds=STRIKE_MINUTES * MINUTE)


def _doubt(member: Member) -> Tally:
    return Tally("doubt", member.pk, seconds=MONTH)
