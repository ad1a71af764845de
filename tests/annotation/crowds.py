"""A project with simulated annotators."""

import random

from tests.factories import make_items, make_member, make_votes

NAMES = ["positive", "negative", "mixed"]


def simulate(project, items, accuracies, seed=0):
    """Everyone votes on every item. Returns the items, their true labels and the annotators."""
    rng = random.Random(seed)
    people, made = [make_member(project) for _ in accuracies], make_items(project, items)
    truth = [rng.choice(NAMES) for _ in made]
    make_votes(
        project,
        [
            (person, item, name if rng.random() < accuracy else NAMES[NAMES.index(name) - rng.choice([1, 2])])
            for item, name in zip(made, truth, strict=True)
            for person, accuracy in zip(people, accuracies, strict=True)
        ],
    )
    return made, truth, people
