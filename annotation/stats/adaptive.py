"""Adaptive overlap: whether an item is worth another vote, from reliabilities stored at the last refresh.

This runs on every vote, so it is a few lines of plain arithmetic.
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

Answer = TypeVar("Answer", bound=Hashable)

ASSUMED_ACCURACY = 0.75
SURE_ENOUGH = 0.82
MOST_VOTES = 7
# This random share of the items gets two votes whatever the first says, so that agreement has a fair sample.
SPOT_CHECKS = 0.1


def in_doubt(votes: Sequence[tuple[Answer, float]], prevalence: Mapping[Answer, float], answers: int) -> bool:
    """`votes` are (answer, its voter's accuracy); `answers` is how many there are to choose from."""
    answers = max(answers, 2)
    rare = 0.2 / answers
    belief = {answer: prevalence.get(answer, rare if prevalence else 1 / answers) for answer, _ in votes}
    if not votes or (len(votes) == 1 and belief[votes[0][0]] <= rare):
        return True
    unvoted = max(1 - sum(belief.values()), 0)
    for answer, accuracy in votes:
        belief[answer] *= max(accuracy / (1 - accuracy) * (answers - 1), 1)
    return max(belief.values()) < SURE_ENOUGH * (sum(belief.values()) + unvoted)
