"""Reading the feedback inbox."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Window
from django.db.models.functions import RowNumber

from annotation.domain.importing import identity
from annotation.formats.records import Record
from annotation.models import Item, Project
from training.models.feedback import Feedback, FeedbackText, Sender

PAGE_SIZE = 50
SENDERS_SHOWN = 3
State = FeedbackText.State


@dataclass
class Proposal:
    """One answer to a text, and the senders with the best record among those who gave it."""

    answer: str
    count: int
    senders: list[Sender] = field(default_factory=list)

    @property
    def others(self) -> int:
        return self.count - len(self.senders)


@dataclass
class Entry:
    text: FeedbackText
    proposals: list[Proposal]  # The best supported first.
    predicted: str | None
    is_test: bool
    final: str | None  # The final label of an item with this text.


def waiting(project: Project) -> QuerySet[FeedbackText]:
    return texts(project)


def texts(
    project: Project, *, state: str = State.WAITING, sender: int | None = None, via: str = ""
) -> QuerySet[FeedbackText]:
    found = FeedbackText.objects.filter(project=project, state=state)
    if sender:
        found = found.filter(pk__in=Feedback.objects.filter(sender=sender).values("text"))
    if via:
        found = found.filter(Exists(Feedback.objects.filter(text=OuterRef("pk"), via=via)))
    return found.order_by("-trust", "-senders", "pk") if state == State.WAITING else found.order_by("-pk")


def counts(project: Project) -> dict[str, int]:
    return dict(FeedbackText.objects.filter(project=project).values_list("state").annotate(Count("pk")))


def routes(project: Project) -> list[tuple[str, int]]:
    """The keys and pages that waiting feedback came through, with how much."""
    pending = Feedback.objects.filter(text__project=project, text__state=State.WAITING, upheld=None)
    return list(pending.values_list("via").annotate(n=Count("pk")).order_by("-n")[:20])


def entries(project: Project, chosen: Sequence[FeedbackText]) -> list[Entry]:
    same_answer = [F("text"), F("answer")]
    rows = (
        Feedback.objects.filter(Q(upheld=None) | ~Q(text__state=State.WAITING), text__in=chosen)
        .select_related("sender")
        .annotate(
            place=Window(RowNumber(), partition_by=same_answer, order_by=["-sender__trust", "pk"]),
            supporters=Window(Count("pk"), partition_by=same_answer),
        )
        .filter(place__lte=SENDERS_SHOWN)
        .order_by("-sender__trust", "-supporters", "pk")
    )
    proposals: dict[int, dict[str, Proposal]] = defaultdict(dict)
    predicted: dict[int, str | None] = {}
    for row in rows:
        proposal = proposals[row.text_id].setdefault(row.answer, Proposal(row.answer, row.supporters))
        proposal.senders.append(row.sender)
        predicted.setdefault(row.text_id, row.predicted)
    tested = on_test_side(project, chosen)
    twins = Item.objects.visible(project).filter(fingerprint__in=[text.fingerprint for text in chosen])
    finals = dict(twins.exclude(answer=None).values_list("fingerprint", "answer").distinct())
    return [
        Entry(
            text,
            list(proposals[text.pk].values()),
            predicted.get(text.pk),
            text.pk in tested,
            finals.get(text.fingerprint),
        )
        for text in chosen
    ]


def on_test_side(project: Project, chosen: Sequence[FeedbackText]) -> set[int]:
    """The ids of the texts that repeat a test item, or bear its id."""
    items = Item.objects.filter(project=project, is_test=True)
    keys = {text.pk: identity.key_of_id(text.ref) for text in chosen if text.ref}
    same_id = set(items.filter(key__in=keys.values()).values_list("key", flat=True))
    return {*repeated(items, chosen), *(pk for pk, key in keys.items() if key in same_id)}


def repeated(items: QuerySet[Item], chosen: Sequence[FeedbackText]) -> dict[int, int]:
    """By text, the id of an item that is its duplicate, or that an import would take it for.

    The two differ where a text has rare kinds of space.
    """
    keys = {text.pk: identity.key_of_content(Record(text=text.text, columns=text.columns)) for text in chosen}
    duplicates = items.filter(fingerprint__in=[text.fingerprint for text in chosen]).order_by("-removed")
    by_print = dict(duplicates.values_list("fingerprint", "pk"))
    by_key = dict(items.filter(key__in=keys.values()).values_list("key", "pk"))
    return {
        text.pk: item_id
        for text in chosen
        if (item_id := by_print.get(text.fingerprint) or by_key.get(keys[text.pk]))
    }
