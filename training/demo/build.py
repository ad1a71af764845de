"""The demo project.

A language model wrote and labelled reviews.csv. The annotators are simulated: each copies that label, with errors.
"""

import csv
import random
from collections.abc import Callable, Iterator
from importlib.resources import files

from django.db import transaction

from annotation.domain import agreement, conventions, imports, projects
from annotation.formats.records import Record, Vote
from annotation.models import Label, Project
from labelwright import jobs
from training.demo import convention
from training.domain import runs

# How often each is right on an easy review and on a hard one.
CAREFUL = {
    "Amara (simulated)": (0.98, 0.80),
    "Bence (simulated)": (0.96, 0.70),
    "Chloé (simulated)": (0.97, 0.75),
    "Dev (simulated)": (0.93, 0.62),
}
TROLL = "Eli (simulated)"
GOLD, LEFT_TO_LABEL = 24, 80


def ensure(*, note: Callable[[str], None]) -> Project:
    project = Project.objects.filter(is_demo=True).first()
    if project is None:
        note("Setting up the demo…")
        project = _create()
        agreement.refresh(project)
    if not runs.of(project).finished().exists():
        # Keywords need no download, so the demo starts at once and offline.
        run = runs.start(project=project, actor=None, here=True, model="keywords")
        assert run.job
        jobs.run_here(run.job)
    return project


@transaction.atomic
def _create() -> Project:
    project = projects.create(
        name="Restaurant reviews",
        question=convention.QUESTION,
        guidance=convention.GUIDANCE,
        overlap_share=1,
        is_demo=True,
    )
    Label.objects.bulk_create(
        Label(project=project, name=name, position=position, colour=position, **meaning)
        for position, (name, meaning) in enumerate(convention.LABELS.items())
    )
    conventions.publish(project=project, actor=None)
    imports.import_records(project=project, name="reviews.csv", records=_records(random.Random(0)))
    return project


def _records(generator: random.Random) -> Iterator[Record]:
    with files(__package__).joinpath("reviews.csv").open(encoding="utf-8") as file:
        reviews = list(csv.DictReader(file))
    gold = [review for review in reviews[LEFT_TO_LABEL:] if review["hard"] == "0"][:GOLD]
    for number, review in enumerate(reviews, start=1):
        record = Record(line=number, id=f"review-{number}", text=review["text"])
        if review in gold:
            record.gold = (review["label"],)
            record.votes = _votes(review, [*CAREFUL, TROLL], generator)
        elif number > LEFT_TO_LABEL:
            record.votes = _votes(review, generator.sample([*CAREFUL, TROLL], 3), generator)
        yield record


def _votes(review: dict[str, str], annotators: list[str], generator: random.Random) -> tuple[Vote, ...]:
    def vote(annotator: str) -> Vote:
        if annotator == TROLL:
            label, seconds = generator.choice(list(convention.LABELS)), generator.uniform(0.4, 0.9)
        else:
            right = generator.random() < CAREFUL[annotator][int(review["hard"])]
            # An honest slip lands on a neighbouring feeling, not on the opposite one.
            slip = generator.choice(["positive", "negative"]) if review["label"] == "mixed" else "mixed"
            label, seconds = (
                review["label"] if right else slip,
                len(review["text"]) / generator.uniform(12, 28),
            )
        return Vote(annotator=annotator, labels=(label,), seconds=round(seconds, 1))

    return tuple(map(vote, annotators))
