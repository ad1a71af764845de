"""Whether someone keeps failing gold: Wald's sequential test, so it may be asked after every answer."""

from math import log

HONEST_SKILL = 0.7
ENOUGH_EVIDENCE = 3.7


def fails_gold(right: int, wrong: int, *, answers: int, crowd_accuracy: float | None = None) -> bool:
    """Whether guessing explains this record forty times better than honest work does.

    `answers` is the number of different answers in the gold. Gold is served balanced among them, so
    answering blindly scores 1 / answers however rare a label is. On a hard task, pass the other annotators'
    `crowd_accuracy` on gold: nobody is then expected to do better than they do.
    """
    guessing = 1 / max(answers, 2)
    honest = guessing + HONEST_SKILL * (1 - guessing)
    if crowd_accuracy is not None:
        honest = min(honest, max(crowd_accuracy, guessing + 0.1))
    return wrong * log((1 - guessing) / (1 - honest)) + right * log(guessing / honest) > ENOUGH_EVIDENCE
