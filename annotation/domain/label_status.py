"""Proposing, accepting, retiring and merging labels. None of them changes a vote."""

from collections import defaultdict

from django.db.models import Q
from django.utils import timezone

from annotation import answers
from annotation.domain import audit, conventions, label_changes, labels, queue, slots
from annotation.domain.locks import locked
from annotation.models import Item, Label, Member, Project
from labelwright import jobs
from labelwright.errors import Conflict, Forbidden, NotFound, Refused

MAX_WAITING_PROPOSALS = 50
ANSWER_FIELDS = ("imported_answer", "gold_answer", "ruled_answer", "answer")


def takes_proposals(project: Project) -> bool:
    return project.allow_proposals and project.kind != Project.Kind.BINARY


def offered_to(member: Member) -> list[Label]:
    """The active labels, then the member's own proposals."""
    known = labels.of(member.project)
    proposed = (label for label in known.all if label.status == Label.Status.PROPOSED)
    return [*known.active, *(label for label in proposed if label.proposed_by_id == member.pk)]


def propose(*, member: Member, name: str, definition: str = "") -> Label:
    """A label that they can vote with at once. If the name is taken, it is the label that has it."""
    project = member.project
    if not takes_proposals(project):
        raise Forbidden("You cannot propose labels in this project.")
    queue.check_standing(member)
    name = labels.clean_name(name)
    definition = label_changes.clean_text(definition, "A definition", label_changes.MAX_DEFINITION)
    with locked(project):
        known = labels.latest(project)
        if label := known.find(name):
            if label.status == Label.Status.RETIRED:
                raise Conflict(f"A lead has decided against the label “{label.name}”.")
            return label
        if len(offered_to(member)) - len(known.active) >= MAX_WAITING_PROPOSALS:
            raise Conflict(f"You have {MAX_WAITING_PROPOSALS} proposals waiting for a lead already.")
        label = labels.blank(project, len(known.all), name=name, definition=definition)
        label.status, label.proposed_by = Label.Status.PROPOSED, member
        label.save()
        conventions.publish(project=project, actor=None)
    return label


def activate(*, project: Project, label_id: int, actor: Member | None) -> Label:
    """Accept a proposal, or bring a retired label back."""
    with locked(project):
        label = _unmerged(project, label_id)
        if label.status != Label.Status.ACTIVE:
            labels.check_count(project, len(labels.latest(project).active) + 1)
            verb = "Accepted" if label.status == Label.Status.PROPOSED else "Restored"
            label.status, label.retired_at = Label.Status.ACTIVE, None
            _publish(project, label, actor, f"{verb} “{label.name}”")
    return label


def retire(*, project: Project, label_id: int, actor: Member | None) -> Label:
    """Stop offering a label, or decline a proposal. The answers that have it keep it."""
    with locked(project):
        label = _unmerged(project, label_id)
        if label.status != Label.Status.RETIRED:
            label.status, label.retired_at = Label.Status.RETIRED, timezone.now()
            _publish(project, label, actor, f"Retired “{label.name}”")
    return label


def merge(*, project: Project, label_id: int, into: int, actor: Member | None) -> Label:
    """From now on every answer with the label, past or still on its way, counts for the other one."""
    with locked(project):
        label, target = _unmerged(project, label_id), _unmerged(project, into)
        if label == target or target.status != Label.Status.ACTIVE:
            raise Refused(f"Choose another label that is in use to merge “{label.name}” into.")
        label.status, label.merged_into = Label.Status.MERGED, target
        _publish(project, label, actor, f"Merged “{label.name}” into “{target.name}”")
        # Even finding the items takes too long under the lock, if the project is large.
        if Item.objects.filter(project=project)[slots.CHUNK :].exists():
            jobs.enqueue(rewrite_job, scope=project.pk, project_id=project.pk, label_id=label.pk)
        else:
            _rewrite(project, label.pk)
    return label


@jobs.handler("Merging labels")
def rewrite_job(progress: jobs.Progress, *, project_id: int, label_id: int) -> None:
    if project := Project.objects.filter(pk=project_id).first():
        _rewrite(project, label_id)


def _rewrite(project: Project, label_id: int) -> None:
    """Put today's ids into the items' answers."""
    having = {field: answers.containing(field, label_id) for field in ANSWER_FIELDS}
    affected = Item.objects.filter(Q(*having.values(), _connector=Q.OR), project=project)
    for chunk in slots.chunks(affected):
        with locked(project):
            known = labels.latest(project)
            for field, condition in having.items():
                by_answer = defaultdict(list)
                for pk, old in Item.objects.filter(condition, pk__in=chunk).values_list("pk", field):
                    by_answer[old].append(pk)
                for old, ids in by_answer.items():
                    Item.objects.filter(pk__in=ids).update(**{field: known.current(old)})
    slots.order_gold(project)
    slots.reopen(project)


def _unmerged(project: Project, label_id: int) -> Label:
    label = project.labels.exclude(status=Label.Status.MERGED).filter(pk=label_id).first()
    if label is None:
        raise NotFound("There is no such label. It may have been merged into another.")
    return label


def _publish(project: Project, label: Label, actor: Member | None, summary: str) -> None:
    label.save()
    audit.record(project=project, actor=actor, action="convention", summary=summary)
    conventions.publish(project=project, actor=actor)
    slots.order_gold(project)
    slots.reopen(project)
