"""Who answers without regard to the item?

An honest person knows the answer some share of the time, and otherwise guesses by habit (as in MACE,
Hovy et al. 2013); a troll only guesses. The two accounts are compared on known answers and on the other
votes. Saying "no" where nearly everything is "no" fits both, so a rare label puts nobody under suspicion.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from annotation.stats.one_coin import one_coin
from annotation.stats.table import UNKNOWN, Bools, Floats, Ints, VoteTable, incidence, sum_by

SKILLS = np.array([0.35, 0.5, 0.65, 0.8, 0.92])
# How common each is among honest people: it takes a long record to pass as barely better than a guesser.
SKILL_SHARES = np.array([0.04, 0.12, 0.28, 0.28, 0.28])
MIN_CHECKED = 10
MIN_TELLING = 5
CONSTANT_SHARE = 0.95
ITERATIONS = 10


@dataclass(frozen=True)
class Suspicion:
    """One entry per annotator."""

    flagged: Bools
    constant: Bools
    top_share: Floats  # of their favourite answer, known items aside
    checked: Floats  # votes that could be compared with a known answer or a trusted vote
    accuracy: Floats  # the expected share of those that are right
    by_chance: Floats  # the share that the same answers would get in a random order

    def kind(self, annotator: int) -> str:
        """constant, contrary or random; empty for someone who is not flagged."""
        if not self.flagged[annotator]:
            return ""
        if self.constant[annotator]:
            return "constant"
        return "contrary" if self.accuracy[annotator] < 0.6 * self.by_chance[annotator] else "random"


def find_trolls(
    votes: VoteTable, anchors: Ints, *, gold: Ints | None = None, counted: Bools | bool = True
) -> Suspicion:
    """`gold` is the part of the anchors that was not picked for being hard; by default, all of them."""
    on_gold = (anchors if gold is None else gold)[votes.item] != UNKNOWN
    on_anchor = anchors[votes.item] != UNKNOWN
    matches_anchor = (anchors[votes.item] == votes.answer).astype(float)
    # Trolls who collude look reliable to each other, so gold chooses the first jury.
    trusted = (against(votes.where(on_gold), matches_anchor[on_gold], SKILLS) <= 0) & counted
    for _ in range(2):
        model = one_coin(votes, anchors, ITERATIONS, trusted)
        jurors = votes.per_item(trusted[votes.annotator])[votes.item] - trusted[votes.annotator]
        compared = on_anchor | (jurors > 0)
        checked, support = votes.where(compared), np.where(on_anchor, matches_anchor, model.support)[compared]
        count = checked.per_annotator(np.ones(len(checked)))
        accuracy = checked.per_annotator(support) / np.maximum(count, 1)
        by_chance = checked.per_annotator(model.prevalence[checked.answer]) / np.maximum(count, 1)
        usual = np.average(accuracy, weights=count * trusted + 1e-9) if len(count) else 0
        # Where the task is so hard that the whole crowd knows little, less is asked of each person.
        guessing = 1 / max(votes.n_answers, 2)
        evidence = against(
            checked, support, SKILLS * np.clip((usual - guessing) / (1 - guessing) / 0.5, 0.2, 1)
        )
        trusted = (evidence <= 0) & counted
    # The answer that each item most likely has, or UNKNOWN where that is in doubt.
    likely, sure = anchors.copy(), (model.posterior > 0.5) & (anchors[votes.tally.item] == UNKNOWN)
    likely[votes.tally.item[sure]] = votes.tally.answer[sure]
    uncommon = (likely != UNKNOWN) & (likely != model.prevalence.argmax())
    telling = checked.per_annotator(uncommon[checked.item])
    # A short record, or one with few items off the commonest answer, must be more damning.
    needed = np.interp(np.minimum(count, 2.5 * telling), [MIN_CHECKED, 35], [2.5, 0])
    far_behind = accuracy + 1.5 / np.sqrt(np.maximum(count, 1)) < usual - 0.2
    needed[accuracy > usual - 0.08] = 6  # and so must one that is as often right as the rest
    guesses = ((evidence > needed) & (telling >= MIN_TELLING)) | (far_behind & (evidence > 0))
    top_share, missed = sameness(votes.where(~on_anchor), likely)
    constant = (top_share >= CONSTANT_SHARE) & (missed >= MIN_TELLING) & (guesses | (top_share == 1))
    return Suspicion(
        (count >= MIN_CHECKED) & (guesses | constant), constant, top_share, count, accuracy, by_chance
    )


def sameness(votes: VoteTable, likely: Ints) -> tuple[Floats, Floats]:
    """Per annotator, the share of their favourite answer, and the items that called for another."""
    answers = incidence(votes.annotator, votes.answer, (votes.n_annotators, votes.n_answers))
    favourite = np.ravel(answers.argmax(axis=1))[votes.annotator]
    called_for = likely[votes.item]
    share = votes.per_annotator(votes.answer == favourite) / np.maximum(answers.sum(axis=1), 1)
    return share, votes.per_annotator((called_for != UNKNOWN) & (called_for != favourite))


def against(votes: VoteTable, support: Floats, skills: Floats) -> Floats:
    """Per annotator, the log Bayes factor for guessing. `support` is each vote's chance of being right."""
    habits, habit = np.unique(votes.annotator * votes.n_answers + votes.answer, return_inverse=True)
    owner = habits // max(votes.n_answers, 1)

    def mix(weight: Floats) -> Floats:
        mass = sum_by(habit, weight, len(habits)) + 1e-9
        return (mass / sum_by(owner, mass, votes.n_annotators)[owner])[habit]

    plain = mix(np.ones(len(votes)))
    fits = []
    for skill in skills:
        guess = plain
        for _ in range(3):
            guess = mix((1 - skill) * guess / (skill * support + (1 - skill) * guess))
        fits.append(votes.per_annotator(np.log((skill * support + (1 - skill) * guess) / plain)))
    return -logsumexp(fits, axis=0, b=SKILL_SHARES[:, None]).round(9)
