"""Checks before a run. Each finding names the items, labels or column at fault, and the remedy."""

from collections.abc import Iterator

import numpy as np

from training.learn.dataset import Dataset, require_enough
from training.learn.findings import Finding, counted, finding, quoted
from training.learn.fitting import Problem
from training.learn.leakage import leaks
from training.learn.settings import Settings

ADVISED_ITEMS = 10_000
ADVISED_PER_LABEL = 20
IMBALANCE = 10


def check(dataset: Dataset, settings: Settings) -> list[Finding]:
    require_enough(dataset, settings.features)
    return findings(Problem(dataset, settings))


def findings(problem: Problem) -> list[Finding]:
    """The gravest first."""
    dataset = problem.dataset
    return [
        *leaks(problem),
        *_twins(problem),
        *_rare_labels(dataset),
        *_imbalance(dataset),
        *_amount(dataset),
    ]


def _amount(dataset: Dataset) -> Iterator[Finding]:
    if len(dataset) < ADVISED_ITEMS:
        yield finding(
            "amount",
            f"There are {len(dataset):,} labelled items; the usual advice is {ADVISED_ITEMS:,}.",
            "Fewer often do. The learning curve shows whether more labels would help.",
        )


def _rare_labels(dataset: Dataset) -> Iterator[Finding]:
    totals = dict(zip(dataset.label_ids, dataset.truth.sum(axis=0).tolist(), strict=True))
    rare = [label for label in dataset.label_names if totals.get(label, 0) < ADVISED_PER_LABEL]
    if rare:
        rare.sort(key=lambda label: totals.get(label, 0))
        yield finding(
            "rare_labels",
            f"Fewer than {ADVISED_PER_LABEL} examples are too few to learn or score a label reliably: "
            f"{quoted(dataset.label_names[label] for label in rare)}.",
            "Label more examples of each, import some as training-only, or merge it into a similar label.",
            items=dataset.ids[dataset.truth[:, np.isin(dataset.label_ids, rare)].any(axis=1)],
            labels=rare,
        )


def _imbalance(dataset: Dataset) -> Iterator[Finding]:
    totals = dataset.truth.sum(axis=0)
    if totals.max() >= IMBALANCE * totals.min():
        most, least = (dataset.label_ids[column] for column in (totals.argmax(), totals.argmin()))
        yield finding(
            "imbalance",
            f"“{dataset.label_names[most]}” has {totals.max() / totals.min():.0f} times the examples of "
            f"“{dataset.label_names[least]}” ({totals.max():,} against {totals.min():,}).",
            "Judge the run by macro-F1, not accuracy, and import rare labels' examples as training-only.",
            labels=[most, least],
        )


def _twins(problem: Problem) -> Iterator[Finding]:
    dataset, twins = problem.dataset, problem.twins
    _, first, sizes = np.unique(twins, return_index=True, return_counts=True)
    together = np.argsort(twins, kind="stable")
    differs = (dataset.truth != dataset.truth[first[twins]]).any(axis=1)
    conflicting = np.isin(twins, twins[differs])
    if conflicting.any():
        yield finding(
            "duplicates",
            f"{conflicting.sum():,} items are duplicates or near twins with conflicting labels.",
            "Rule on them so that equal items have equal labels, and settle the case in the convention.",
            items=dataset.ids[together[conflicting[together]]],
        )
    if len(left_out := problem.sides[2]):
        yield finding(
            "duplicates",
            f"The score leaves out {counted(len(left_out), 'test item')} with a near twin, or a member "
            "of the same group, among the training items.",
            "Nothing needs doing: scoring them would reward memory. Remove the copies if they are mistakes.",
            items=dataset.ids[left_out],
        )
    elif len(sizes) < len(twins) and not conflicting.any():
        yield finding(
            "duplicates",
            f"{(sizes[twins] > 1).sum():,} items are duplicates or near twins of one another.",
            "Nothing needs doing: twins stay on one side and in one fold. Remove any that are mistakes.",
            items=dataset.ids[together[sizes[twins[together]] > 1]],
        )
