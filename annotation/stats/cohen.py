"""Cohen's kappa (1960) for every two annotators, on the items that they share."""

import numpy as np

from annotation.stats.table import Floats, Ints, VoteTable, incidence, sum_by


def pairwise_kappa(votes: VoteTable) -> tuple[Ints, Ints, Ints, Floats]:
    """(annotator, other, shared items, kappa), each pair in both orders, sorted by annotator then other.

    Kappa is NaN where both gave one and the same answer throughout. Label sets agree when they are equal.
    """
    people, size = votes.n_annotators, votes.n_answers
    shared = (votes.voters.T @ votes.voters).tocoo()
    shared.sum_duplicates()
    first, second = shared.row.astype(np.int64), shared.col.astype(np.int64)
    pair = first * people + second

    choices = incidence(votes.tally.of_vote, votes.annotator, (len(votes.tally.item), people))
    matches = (choices.T @ choices).tocoo()
    matched = sum_by(
        np.searchsorted(pair, matches.row.astype(np.int64) * people + matches.col), matches.data, len(pair)
    )

    # How often one annotator gave an answer on the items shared with another, met with the reverse count.
    mix = (votes.ballots.T @ votes.voters).tocoo()
    who, answer = np.divmod(mix.row.astype(np.int64), size)
    other = mix.col.astype(np.int64)
    keys, mine, theirs = np.intersect1d(
        (who * people + other) * size + answer,
        (other * people + who) * size + answer,
        assume_unique=True,
        return_indices=True,
    )
    chance = (
        sum_by(np.searchsorted(pair, keys // size), mix.data[mine] * mix.data[theirs], len(pair))
        / shared.data
    )

    room = shared.data - chance
    kappa = np.divide(matched - chance, room, out=np.full(len(pair), np.nan), where=room > 1e-9)
    distinct = first != second
    return first[distinct], second[distinct], shared.data[distinct].astype(np.int64), kappa[distinct]
