"""Taking an end user's correction. It is untrusted: nothing here touches an item, a label or a model."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django.utils.crypto import salted_hmac

from annotation import answers
from annotation.domain import rulings
from annotation.domain.importing import identity
from annotation.domain.locks import locked
from annotation.formats.cells import to_cell
from annotation.models import Item, Project
from labelwright.errors import Refused
from training.domain import predicting
from training.models.feedback import Feedback, FeedbackText, Sender
from training.models.runs import Run

MAX_TEXT, MAX_CELL = 20_000, 1000
PUBLIC_PAGE = "The public page"
State = FeedbackText.State


def visitor(project: Project, address: str) -> str:
    """A name for whoever is at an address, from which the address cannot be read."""
    return f"visitor-{salted_hmac(project.secret, address, algorithm='sha256').hexdigest()[:10]}"


def receive(
    *,
    project: Project,
    sender: str,
    text: str,
    answer: str,
    via: str,
    row: Mapping[str, Any] | None = None,
    ref: str = "",
    run: Run | None = None,
    is_visitor: bool = False,
) -> None:
    """A sender has one word on a text, their latest. What a blocked sender says is dropped unannounced."""
    rulings.check_answer(project, answer)
    columns = _columns(project, row or {})
    text = _text(project, text, columns)
    said = {"answer": answer, "via": via, **_prediction(project, run, text, columns)}
    with locked(project):
        person, _ = Sender.objects.get_or_create(project=project, is_visitor=is_visitor, name=sender)
        if person.blocked:
            return
        about, _ = FeedbackText.objects.get_or_create(
            project=project,
            fingerprint=identity.fingerprint(text, columns),
            defaults={"text": text, "columns": columns, "ref": ref},
        )
        earlier = about.feedback.filter(sender=person).first()
        if earlier and earlier.answer == answer:
            return
        # Only an answer that no lead has seen brings a decided text back.
        same = about.feedback.filter(answer=answer)
        if about.state == State.WAITING:
            _rank(about, person, again=earlier is not None and earlier.upheld is None)
        elif about.state in (State.ACCEPTED, State.DISMISSED) and not same.exists():
            about.state, about.senders = State.WAITING, 0
            _rank(about, person, again=False)
        elif same.filter(upheld=False).exists():
            said["upheld"] = False
        Feedback(pk=earlier.pk if earlier else None, text=about, sender=person, **said).save()


def _rank(about: FeedbackText, sender: Sender, *, again: bool) -> None:
    about.trust = max(about.trust, sender.trust) if about.senders else sender.trust
    about.senders += not again
    about.save(update_fields=["state", "trust", "senders"])


def _text(project: Project, text: str, columns: dict[str, str]) -> str:
    """Feedback takes the form of the items. In a table, a text would hide that its row is a test item's."""
    first = Item.objects.filter(project=project).order_by("pk").values_list("text", flat=True).first()
    text = text if text.strip() and first != "" else ""
    if not text and (first or not columns):
        raise Refused(f"Feedback needs the {'row' if first == '' else 'text'} that it is about.")
    return text


def _columns(project: Project, row: Mapping[str, Any]) -> dict[str, str]:
    """Only the columns that the project has, so that feedback cannot add any."""
    cells = {name: to_cell(row.get(name)).replace("\0", "").strip() for name in project.columns}
    if long := [name for name, cell in cells.items() if len(cell) > MAX_CELL]:
        raise Refused(f"The cell “{long[0]}” is longer than the limit of {MAX_CELL:,} characters.")
    return {name: cell for name, cell in cells.items() if cell}


def _prediction(project: Project, run: Run | None, text: str, columns: dict[str, str]) -> dict[str, Any]:
    """Predictions are not stored, so the one that is being corrected is made again."""
    with suppress(Refused):  # Feedback is welcome even when no model can answer.
        predictor = predicting.live(project)
        if run in (None, predictor.run):
            (chosen,) = predictor.answer([text], [columns]).label_ids
            abstained = not chosen and not project.is_multilabel
            return {"run": predictor.run, "predicted": None if abstained else answers.encode(chosen)}
    return {"run": run}
