"""A practice round with explanations, then a test with a pass mark, both made of gold items."""

import random
from collections import defaultdict
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from annotation.domain import audit, gold, labels, projects
from annotation.domain.locks import locked
from annotation.models import Item, Member, Project
from annotation.models.quality import Exam, ExamQuestion, GoldNote
from labelwright.errors import Conflict, Refused


@dataclass(frozen=True)
class Status:
    """`stage` is not_needed, not_started, practice, test, passed or failed."""

    stage: str
    questions: list[ExamQuestion]

    @property
    def next(self) -> ExamQuestion | None:
        asking = self.stage in ("practice", "test")
        return next(question for question in self.questions if question.right is None) if asking else None

    @property
    def number(self) -> int:
        """Of the next question, from 1."""
        return 1 + sum(question.right is not None for question in self.questions)

    @property
    def test(self) -> list[ExamQuestion]:
        return [question for question in self.questions if not question.practice]

    @property
    def right(self) -> int:
        return sum(bool(question.right) for question in self.test)

    def reaches(self, pass_mark: float) -> bool:
        return self.right >= pass_mark * len(self.test) - 1e-9


def exam(project: Project) -> Exam:
    return Exam.objects.filter(pk=project.pk).first() or Exam(pk=project.pk)


def configure(
    *, project: Project, actor: Member | None, required: bool | None = None, **settings: Any
) -> Exam:
    rules = exam(project)
    for name, value in settings.items():
        setattr(rules, name, value)
    try:
        rules.clean_fields(exclude=["project"])
    except ValidationError as error:
        raise Refused(" ".join(error.messages)) from error
    required = project.requires_qualification if required is None else required
    needed, have = rules.practice_items + rules.test_items, gold.answerable(project).count()
    if required and have < needed:
        raise Refused(f"The practice round and the test need {needed} gold items, and there are {have}.")
    with locked(project):
        rules.save()
        if required and not project.requires_qualification:  # It is for newcomers.
            project.members.filter(served__gt=0, exam_questions=None).update(qualified=True)
        projects.update(project=project, actor=actor, requires_qualification=required)
        summary = (
            f"Set the qualification to {rules.practice_items} practice items"
            f" and {rules.test_items} test items with a pass mark of {rules.pass_mark:.0%}"
        )
        audit.record(project=project, actor=actor, action="settings", summary=summary)
    return rules


def status(member: Member) -> Status:
    questions = list(member.exam_questions.select_related("item"))
    waiting = [question for question in questions if question.right is None]
    if member.qualified:
        stage = "passed"
    elif not member.project.requires_qualification or member.is_lead:
        stage = "not_needed"
    elif waiting:
        stage = "practice" if waiting[0].practice else "test"
    else:
        stage = "failed" if questions else "not_started"
    return Status(stage, questions)


def start(*, member: Member) -> Status:
    """Draw the member's questions, once."""
    with locked(member.project):
        if status(member).stage == "not_started":
            practice, test = _draw(member)
            ExamQuestion.objects.bulk_create(
                ExamQuestion(member=member, item_id=pk, practice=pk in practice) for pk in (*practice, *test)
            )
    return status(member)


def answer(*, member: Member, number: int, answer: str) -> Status:
    """Answer question `number`. The first answer stands, so sending it twice is harmless."""
    project = member.project
    with locked(project):
        before = status(member)
        if number < before.number:
            return before
        if number > before.number or (question := before.next) is None:
            raise Conflict("That question has not been asked.")
        key = question.item.gold_answer
        # An item that stopped being gold meanwhile, or whose label was retired, is not held against anyone.
        void = key is None or question.item.gold_rank is None
        question.answer, question.right = answer, void or labels.of(project).current(key or "") == answer
        question.save(update_fields=["answer", "right"])
        if number == len(before.questions):
            _mark(member, before)
    return status(member)


def drop_questions(*, project: Project, items: QuerySet[Item]) -> None:
    """Call it under the lock before the items are deleted. Whoever has no other question left is marked now."""
    waiting = ExamQuestion.objects.filter(right=None)
    finished = project.members.filter(pk__in=waiting.filter(item__in=items).values("member")).exclude(
        pk__in=waiting.exclude(item__in=items).values("member")
    )
    for member in finished.filter(qualified=False):
        taken = status(member)
        if all(question.right is None for question in taken.test):
            member.exam_questions.all().delete()  # Nothing was tested, so they start again.
            continue
        for question in taken.questions:
            question.right = question.right is not False  # As with any void question.
        _mark(member, taken)


def lesson(project: Project, question: ExamQuestion) -> dict[str, Any] | None:
    """What an answered practice question teaches. Test questions give nothing away."""
    key = question.item.gold_answer
    if not question.practice or question.right is None or key is None:
        return None
    note = GoldNote.objects.filter(item=question.item).values_list("text", flat=True).first()
    definitions = [
        f"{label.name}: {label.definition}" for label in labels.of(project).of(key) if label.definition
    ]
    return {"right": question.right, "answer": key, "explanation": note or "\n\n".join(definitions)}


def shown_columns(project: Project, question: ExamQuestion) -> dict[str, Any]:
    data = question.item.data or {}
    return {name: data[name] for name in project.shown_columns if name in data}


def waive(*, member: Member, actor: Member) -> None:
    with locked(member.project):
        _set_qualified(member, True, actor, "Let in without passing the test")


def allow_retake(*, member: Member, actor: Member) -> None:
    with locked(member.project):
        member.exam_questions.all().delete()
        _set_qualified(member, False, actor, "Allowed to take the test again")


def _mark(member: Member, taken: Status) -> None:
    passed = taken.reaches(exam(member.project).pass_mark)
    result = f"{'Passed' if passed else 'Failed'} the test with {taken.right} of {len(taken.test)}"
    _set_qualified(member, passed, None, result)


def _set_qualified(member: Member, qualified: bool, actor: Member | None, summary: str) -> None:
    member.qualified = qualified
    member.save(update_fields=["qualified"])
    audit.record(project=member.project, actor=actor, action="qualification", subject=member, summary=summary)


def _draw(member: Member) -> tuple[list[int], list[int]]:
    """Everyone practises on the same items, explained ones first, so that few answers are ever shown."""
    rules = exam(member.project)
    pool = gold.answerable(member.project).order_by("pk").values_list("pk", "gold_answer", "gold_note")
    rows = sorted(pool, key=lambda row: row[2] is None)
    if not rows:
        raise Conflict("The test is not ready yet: the project has no gold items. Please come back later.")
    ordered = _balanced([row for row in rows if row[2]]) + _balanced([row for row in rows if not row[2]])
    practice = ordered[: min(rules.practice_items, max(len(rows) - rules.test_items, 0))]
    rest = [row for row in rows if row[0] not in practice]
    test = _balanced(random.sample(rest, len(rest)))[: rules.test_items]
    return practice, random.sample(test, len(test))


def _balanced(rows: list[Any]) -> list[int]:
    """The ids, taking each answer in turn."""
    by_answer = defaultdict(list)
    for pk, key, _ in rows:
        by_answer[key].append(pk)
    return [pk for turn in zip_longest(*by_answer.values()) for pk in turn if pk]
