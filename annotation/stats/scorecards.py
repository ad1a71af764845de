"""What the votes say of each annotator."""

from dataclasses import dataclass

import numpy as np

from annotation.stats.confusion import swaps
from annotation.stats.estimate import Estimate, proportion
from annotation.stats.table import UNKNOWN, Bools, Ints, VoteTable, incidence
from annotation.stats.trolls import Suspicion, find_trolls

CONFUSIONS = 8


@dataclass(frozen=True)
class Scorecard:
    votes: int
    mix: dict[int, int]  # label: votes
    gold: Estimate
    agreement: Estimate  # the share of the other votes on an item that match theirs
    confusions: list[tuple[int, int, int]]  # final label, their label, items
    flag: str  # constant, contrary, random or empty
    evidence: str


def scorecards(
    votes: VoteTable, *, anchors: Ints, gold: Ints, final: Ints, counted: Bools
) -> list[Scorecard]:
    """By item: all known answers, those that are gold, and the final ones.

    Annotators who are not `counted` get a card, but nobody is measured against them.
    """
    if not len(votes):
        nothing = Estimate(reason="No votes yet.")
        return [Scorecard(0, {}, nothing, nothing, [], "", "")] * votes.n_annotators
    people, counts = votes.n_annotators, counted[votes.annotator]
    others = votes.per_item(counts)[votes.item] - counts
    alike = np.bincount(votes.tally.of_vote, counts)[votes.tally.of_vote] - counts
    matching = votes.per_annotator(alike / np.maximum(others, 1))
    compared = votes.per_annotator(others > 0)
    gold_seen = votes.per_annotator(gold[votes.item] != UNKNOWN)
    gold_right = votes.per_annotator(gold[votes.item] == votes.answer)
    answers = incidence(votes.annotator, votes.answer, (people, votes.n_answers))
    mixes = (answers @ votes.members).tolil()
    totals = np.bincount(votes.annotator, minlength=people)
    confusions = own_confusions(votes, final)
    suspicion = find_trolls(votes, anchors, gold=gold, counted=counted)
    cards = []
    for person in range(people):
        on_gold = proportion(float(gold_right[person]), int(gold_seen[person]), "No gold item answered yet.")
        flag = suspicion.kind(person)
        cards.append(
            Scorecard(
                votes=int(totals[person]),
                mix={
                    int(label): int(n)
                    for label, n in zip(mixes.rows[person], mixes.data[person], strict=True)
                },
                gold=on_gold,
                agreement=proportion(
                    float(matching[person]), int(compared[person]), "Nobody else has voted on these items."
                ),
                confusions=confusions[person],
                flag=flag,
                evidence=explain(flag, suspicion, person, on_gold) if flag else "",
            )
        )
    return cards


def own_confusions(votes: VoteTable, final: Ints) -> list[list[tuple[int, int, int]]]:
    size = votes.members.shape[1]
    wrong = votes.where((final[votes.item] != UNKNOWN) & (final[votes.item] != votes.answer))
    row, meant, given = swaps(votes, final[wrong.item], wrong.answer)
    keys, counts = np.unique((wrong.annotator[row] * size + meant) * size + given, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    found: list[list[tuple[int, int, int]]] = [[] for _ in range(votes.n_annotators)]
    for key, count in zip(keys[order].tolist(), counts[order].tolist(), strict=True):
        person, pair = divmod(key, size * size)
        if len(found[person]) < CONFUSIONS:
            found[person].append((*divmod(pair, size), count))
    return found


def explain(flag: str, suspicion: Suspicion, person: int, gold: Estimate) -> str:
    opening = {
        "constant": f"Gives the same answer {suspicion.top_share[person]:.0%} of the time.",
        "contrary": "Answers against the rest.",
        "random": "Answers look random.",
    }[flag]
    record = (
        f"About {suspicion.accuracy[person]:.0%} of {suspicion.checked[person]:,.0f} checked votes match"
        " the known answer or the other annotators;"
        f" the same answers shuffled would match {suspicion.by_chance[person]:.0%}."
    )
    if gold.value is not None:
        record += f" Right on {gold.value * gold.n:.0f} of {gold.n} gold items."
    return f"{opening} {record}"
