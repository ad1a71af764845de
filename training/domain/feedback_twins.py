"""Keeping feedback that nearly repeats a test item out of a run.

A run does not score a test item that has a near twin in training. If feedback could be that twin, end users
would choose what is scored, and the items that the model gets wrong would go first.
"""

import numpy as np

from annotation.models import Item, Project
from training.learn.dataset import Dataset
from training.learn.settings import Settings

IMPORT_NAME = "Feedback"


def dropped_from(dataset: Dataset, *, project: Project, settings: Settings) -> Dataset:
    from training.learn.features import Features
    from training.learn.twins import find_twins

    origins = project.imports.filter(name=IMPORT_NAME, job=None, train_only=True)
    made = Item.objects.filter(origin__in=origins).values_list("pk", flat=True)
    from_feedback = np.isin(dataset.ids, list(made))
    if not from_feedback.any():
        return dataset
    twins = find_twins(Features.of(dataset, settings))
    return dataset.without(dataset.ids[from_feedback & np.isin(twins, twins[dataset.test])].tolist())
