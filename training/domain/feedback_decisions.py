"""What a lead does with feedback. This is its only way into the items, and so into training."""

from collections import Counter
from collections.abc import Mapping, Sequence

from annotation.answers import decode
from annotation.domain import audit, imports, labels, rulings, slots
from annotation.domain.importing import identity
from annotation.domain.locks import locked
from annotation.formats.records import Record
from annotation.models import Item, Member, Project
from training.domain import feedback_twins, inbox, senders
from training.models.feedback import Feedback, FeedbackText

MAX_AT_ONCE = 200
State = FeedbackText.State


def accept(*, project: Project, answers: Mapping[int, str], actor: Member | None) -> Counter[str]:
    """Give each text, by id, the answer that the lead saw. Returns how many went into each state."""
    known = labels.of(project)
    with locked(project):
        chosen = _waiting(project, list(answers))
        for text in chosen:
            text.answer = labels.answer_of(project, map(known.with_id, decode(answers[text.pk])))
            rulings.check_answer(project, text.answer)
        _judge(project, chosen)
        for text in _bring_in(project, chosen, State.ACCEPTED, actor):
            senders.rule(text, project=project, actor=actor)
        return _close(project, chosen, actor)


def send_to_annotators(*, project: Project, ids: Sequence[int], actor: Member | None) -> Counter[str]:
    """The texts join the queue without the senders' labels, so that the votes on them are independent."""
    with locked(project):
        chosen = _waiting(project, ids)
        there = _bring_in(project, chosen, State.SENT, actor)
        slots.ask_for_more(
            project, Item.objects.filter(pk__in=[text.item_id for text in there if text.item_id])
        )
        return _close(project, chosen, actor)


def dismiss(*, project: Project, ids: Sequence[int], actor: Member | None) -> Counter[str]:
    """An answer that was accepted for the text earlier stands."""
    with locked(project):
        chosen = _waiting(project, ids)
        _judge(project, chosen)
        for text in chosen:
            text.state = State.DISMISSED if text.answer is None else State.ACCEPTED
        return _close(project, chosen, actor, Counter({State.DISMISSED: len(chosen)}))


def in_words(outcome: Counter[str]) -> str:
    phrases = {
        State.ACCEPTED: "accepted for training",
        State.SENT: "sent to the annotators",
        State.DISMISSED: "dismissed",
        State.TEST: "kept out, being on the test side",
    }
    parts = [f"{n:,} text{'s' * (n != 1)} {phrases[State(state)]}" for state, n in outcome.items() if n]
    return ", ".join(parts) or "Nothing was waiting"


def _waiting(project: Project, ids: Sequence[int]) -> list[FeedbackText]:
    """Those that someone else has decided meanwhile are passed over."""
    return list(inbox.waiting(project).filter(pk__in=ids))


def _judge(project: Project, chosen: Sequence[FeedbackText]) -> None:
    """Credit those who gave each text's `answer`, and count it against the others."""
    known, right = labels.of(project), {text.pk: text.answer for text in chosen}
    pending = Feedback.objects.filter(text__in=chosen, upheld=None)
    for text_id, answer in pending.values_list("text", "answer").distinct():
        upheld = known.current(answer) == right[text_id]
        rows = pending.filter(text=text_id, answer=answer)
        senders.credit(rows, upheld=upheld)
        rows.update(upheld=upheld)
    senders.rerank(inbox.waiting(project), of=Feedback.objects.filter(text__in=chosen).values("sender"))


def _bring_in(
    project: Project, chosen: Sequence[FeedbackText], state: str, actor: Member | None
) -> list[FeedbackText]:
    """Give each text an item on the training side, if it may have one. Returns those whose item was there."""
    tested = inbox.on_test_side(project, chosen)
    for text in chosen:
        text.state = State.TEST if text.pk in tested else state
    usable = [text for text in chosen if text.state == state]
    items = Item.objects.filter(project=project, origin__published=True)
    before = inbox.repeated(items, usable)
    items.filter(pk__in=before.values(), removed=True).update(removed=False)
    if new := [text for text in usable if text.pk not in before]:
        records = _records(project, new, labelled=state == State.ACCEPTED)
        name = feedback_twins.IMPORT_NAME
        imports.import_records(
            project=project, name=name, records=records, actor=actor, train_only=True, append=True
        )
    after = inbox.repeated(items, usable) | before
    for text in usable:
        text.item_id = after.get(text.pk)
        if text.item_id is None:  # The import refused it, as it does an item that was erased.
            text.state, text.answer = State.DISMISSED, None
        elif text.pk not in before:
            text.made_item = True
    return [text for text in usable if text.pk in before]


def _records(project: Project, new: Sequence[FeedbackText], *, labelled: bool) -> list[Record]:
    keys = [identity.key_of_id(text.ref) for text in new]
    taken = set(Item.objects.filter(project=project, key__in=keys).values_list("key", flat=True))
    records = []
    for line, (text, key) in enumerate(zip(new, keys, strict=True), start=1):
        names = tuple(labels.of(project).names(text.answer or "")) if labelled else None
        # An id that another text has must not lead the import to that item.
        ref = "" if key in taken else text.ref
        taken.add(key)
        records.append(Record(line, [text.text], text.text, text.columns, id=ref, labels=names))
    return records


def _close(
    project: Project,
    chosen: Sequence[FeedbackText],
    actor: Member | None,
    outcome: Counter[str] | None = None,
) -> Counter[str]:
    FeedbackText.objects.bulk_update(chosen, ["state", "answer", "item", "ruling", "made_item"])
    outcome = outcome or Counter(text.state for text in chosen)
    if chosen:
        audit.record(
            project=project, actor=actor, action="feedback", summary=f"Feedback: {in_words(outcome)}"
        )
    return outcome
