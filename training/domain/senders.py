"""The record of those who send feedback, and blocking them."""

from contextlib import suppress

from django.db.models import Count, Exists, F, Max, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from annotation.domain import audit, labels, rulings
from annotation.domain.locks import locked
from annotation.models import Item, Member, Project
from labelwright.errors import Conflict, Refused
from training.models.feedback import UNKNOWN_TRUST, Feedback, FeedbackText, Sender

State = FeedbackText.State


def of(project: Project) -> QuerySet[Sender]:
    return Sender.objects.filter(project=project)


def credit(rows: QuerySet[Feedback], *, upheld: bool) -> None:
    """Note a lead's decision, for rows of distinct senders. Trust follows Laplace's rule of succession."""
    accepted, dismissed = F("accepted") + int(upheld), F("dismissed") + int(not upheld)
    Sender.objects.filter(pk__in=rows.values("sender")).update(
        accepted=accepted, dismissed=dismissed, trust=(accepted + 1.0) / (accepted + dismissed + 2.0)
    )


def rerank(texts: QuerySet[FeedbackText], *, of: QuerySet | None = None) -> None:
    """Work out the place in the inbox of the texts, or of those among them `of` certain senders."""
    if of is not None:
        texts = texts.filter(pk__in=Feedback.objects.filter(sender__in=of, upheld=None).values("text"))
    pending = Feedback.objects.filter(text=OuterRef("pk"), upheld=None).values("text")
    texts.update(
        trust=Coalesce(Subquery(pending.annotate(best=Max("sender__trust")).values("best")), UNKNOWN_TRUST),
        senders=Coalesce(Subquery(pending.annotate(n=Count("pk")).values("n")), 0),
    )


def rule(text: FeedbackText, *, project: Project, actor: Member | None) -> None:
    """Rule the text's answer on its item. It keeps one ruling at most, so that a block can take all back."""
    _undo_ruling(text, project, actor)
    if text.item_id and text.answer is not None:
        answer = labels.of(project).current(text.answer)
        text.ruling = rulings.rule_one(project=project, item_id=text.item_id, answer=answer, actor=actor)


def _undo_ruling(text: FeedbackText, project: Project, actor: Member | None) -> bool:
    ruling_id, text.ruling = text.ruling_id, None
    if ruling_id:
        with suppress(Conflict):  # A lead has ruled on the item since, and that stands.
            rulings.undo(project=project, ruling_id=ruling_id, actor=actor)
            return True
    return False


def block(*, sender: Sender, actor: Member | None) -> None:
    """Drop all that they sent and will send. What was accepted on their word alone leaves the training data."""
    project = sender.project
    with locked(project):
        of(project).filter(pk=sender.pk).update(blocked=True)
        others = Feedback.objects.filter(text=OuterRef("pk")).exclude(sender=sender)
        theirs = FeedbackText.objects.filter(pk__in=sender.feedback.values("text"))
        _withdraw(theirs.filter(~Exists(others), state=State.SENT), sender, actor)
        accepted = theirs.filter(
            ~Exists(others.filter(upheld=True, answer=OuterRef("answer"))), answer__isnull=False
        )
        _withdraw(accepted, sender, actor)
        count = _drop(project, sender.feedback.all())
        summary = f"Blocked a sender of feedback, and dropped the {count:,} that they sent"
        audit.record(project=project, actor=actor, action="feedback", summary=summary, sender=sender.pk)


def unblock(*, sender: Sender, actor: Member | None) -> None:
    with locked(sender.project):
        if of(sender.project).filter(pk=sender.pk, blocked=True).update(blocked=False):
            summary = "Unblocked a sender of feedback"
            audit.record(
                project=sender.project, actor=actor, action="feedback", summary=summary, sender=sender.pk
            )


def drop_route(*, project: Project, via: str, actor: Member | None) -> int:
    """Drop all waiting feedback that came through one key or page: the cure for a flood under invented names."""
    with locked(project):
        pending = Feedback.objects.filter(text__project=project, text__state=State.WAITING, upheld=None)
        count = _drop(project, pending.filter(via=via))
        unheard = ~Exists(Feedback.objects.filter(sender=OuterRef("pk")))
        of(project).filter(unheard, blocked=False, accepted=0, dismissed=0).delete()
        summary = f"Dropped {count:,} waiting feedback that came through one key or page"
        audit.record(project=project, actor=actor, action="feedback", summary=summary)
    return count


def _drop(project: Project, rows: QuerySet[Feedback]) -> int:
    count, _ = rows.delete()
    texts, left = FeedbackText.objects.filter(project=project), Feedback.objects.filter(text=OuterRef("pk"))
    texts.filter(~Exists(left)).only("pk").delete()
    waiting = texts.filter(state=State.WAITING)
    rerank(waiting)
    waiting.filter(senders=0, answer__isnull=False).update(state=State.ACCEPTED)
    waiting.filter(senders=0).update(state=State.DISMISSED)
    return count


def _withdraw(texts: QuerySet[FeedbackText], sender: Sender, actor: Member | None) -> None:
    """Go back to what was accepted from others before, or else to nothing."""
    project, unfounded = sender.project, []
    for text in texts:
        undone = _undo_ruling(text, project, actor)
        earlier = text.feedback.filter(upheld=True).exclude(sender=sender).order_by("created_at").last()
        text.answer = earlier.answer if earlier else None
        if earlier is None:
            unfounded += [text.item_id] if text.made_item and text.item_id else []
            text.state = State.DISMISSED if text.state == State.ACCEPTED else text.state
        elif undone:
            with suppress(Refused):  # Its label may have been retired, or its item removed.
                rule(text, project=project, actor=actor)
        text.save(update_fields=["answer", "ruling", "state"])
    items = Item.objects.filter(pk__in=unfounded)
    if items.update(removed=True):
        rulings.known_changed(project, items, gold=items.exclude(gold_answer=None).exists())
