"""Krippendorff's alpha (Krippendorff 2011): nominal, ordinal, MASI for label sets, and label by label."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from annotation.stats.estimate import Estimate, chance_corrected, obstacle, variance_of_sum
from annotation.stats.table import Floats, Ints, VoteTable, pairs_within, sum_by

# From the votes per answer: the distance between two answers, and each answer's summed distance to all votes.
Metric = tuple[Callable[[Ints, Ints], Floats], Floats]


def alpha(votes: VoteTable, *, ordered: bool = False) -> Estimate:
    """Ordered labels are ranked by their numbers. Multilabel tables use the MASI distance."""
    if why := obstacle(votes):
        return why
    paired = votes.votes_per_item > 1
    keep = paired[votes.tally.item]
    item, answer, count = votes.tally.item[keep], votes.tally.answer[keep], votes.tally.count[keep]
    totals = sum_by(answer, count, votes.n_answers)
    if votes.sets is not None:
        distance, to_all = masi(votes.sets, totals)
    else:
        distance, to_all = ordinal(totals) if ordered else nominal(totals)
    first, second = pairs_within(item)
    apart = 2 * count[first] * count[second] * distance(answer[first], answer[second])
    return from_items(
        votes.votes_per_item[paired],
        sum_by(item[first], apart, votes.n_items)[paired],
        sum_by(item, count * to_all[answer], votes.n_items)[paired],
        np.ones(np.count_nonzero(paired)),
    )


def alpha_per_label(votes: VoteTable) -> list[Estimate]:
    """Alpha of the question "does this label apply?"."""
    n_labels = votes.members.shape[1]
    if why := obstacle(votes):
        return [why] * n_labels
    sizes = votes.votes_per_item[votes.votes_per_item > 1]
    ticked = (votes.counts[votes.votes_per_item > 1] @ votes.members).tocsc()
    distinct, size_index, items_of_size = np.unique(sizes, return_inverse=True, return_counts=True)
    estimates = []
    for start, end in zip(ticked.indptr, ticked.indptr[1:], strict=False):
        rows = ticked.indices[start:end]
        if not len(rows):
            estimates.append(Estimate(n=len(sizes), reason="Nobody chose this label on a compared item."))
            continue
        # Items on which nobody chose the label differ only in size, so they are counted in groups.
        untouched = items_of_size - np.bincount(size_index[rows], minlength=len(distinct))
        size = np.concatenate([sizes[rows], distinct])
        yes = np.concatenate([ticked.data[start:end], np.zeros(len(distinct))])
        to_all = yes * (sizes.sum() - yes.sum()) + (size - yes) * yes.sum()
        repeats = np.concatenate([np.ones(len(rows)), untouched]).astype(float)
        estimates.append(from_items(size, 2 * yes * (size - yes), to_all, repeats))
    return estimates


def from_items(size: Ints, within: Floats, to_all: Floats, repeats: Floats) -> Estimate:
    """Per item: its votes, their summed distances to each other and to all votes, and how often it occurs."""
    n = repeats @ size
    disagreement = within / (size - 1)
    observed, expected = float(repeats @ disagreement / n), float(repeats @ to_all / (n * (n - 1)))
    scale = max(expected, 1e-12)
    influence = (disagreement + observed * size - 2 * observed / scale * to_all / (n - 1)) / (n * scale)
    return chance_corrected(observed, expected, variance_of_sum(influence, repeats), int(repeats.sum()))


def nominal(totals: Floats) -> Metric:
    return (lambda first, second: (first != second).astype(float)), totals.sum() - totals


def ordinal(totals: Floats) -> Metric:
    rank = np.cumsum(totals) - totals / 2
    rank /= np.ptp(rank[totals > 0]) or 1
    return (lambda first, second: (rank[first] - rank[second]) ** 2), (rank[:, None] - rank) ** 2 @ totals


def masi(sets: sparse.csr_array, totals: Floats) -> Metric:
    """Passonneau (2006): Jaccard overlap, times 2/3 if one set holds the other and 1/3 if they only meet."""
    sizes = sets.sum(axis=1)

    def likeness(shared: Floats, first: Ints, second: Ints) -> Floats:
        union = sizes[first] + sizes[second] - shared
        nested = shared == np.minimum(sizes[first], sizes[second])
        return np.where(shared == union, 1, shared / np.maximum(union, 1) * np.where(nested, 2 / 3, 1 / 3))

    def distance(first: Ints, second: Ints) -> Floats:
        return 1 - likeness((sets[first] * sets[second]).sum(axis=1), first, second)

    alike = np.where(sizes == 0, totals[sizes == 0].sum(), 0.0)
    used = np.flatnonzero(totals)
    others = sets[used].T.tocsr()
    for block in np.array_split(used, len(used) ** 2 // 2_000_000 + 1):
        meet = (sets[block] @ others).tocoo()
        row, column = block[meet.row], used[meet.col]
        alike += sum_by(row, likeness(meet.data, row, column) * totals[column], len(sizes))
    return distance, totals.sum() - alike


def verdict(estimate: Estimate) -> tuple[str, str]:
    """A grade (good, fair, poor or unknown) and its sentence, by Krippendorff's bounds of 0.8 and 0.667."""
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return "unknown", estimate.reason
    if estimate.value >= 0.8:
        grade, sentence = "good", "Annotators agree well: these labels can be relied on."
    elif estimate.value >= 0.667:
        grade, sentence = "fair", "Annotators mostly agree: enough for tentative conclusions."
    else:
        grade, sentence = (
            "poor",
            "Annotators disagree too often: sharpen the convention and check who is flagged.",
        )
    if estimate.low < 0.667 and estimate.high >= 0.8:
        sentence += " Too few items are compared to be sure of that."
    return grade, sentence
