"""A quick model that guides labelling. It is never scored or served, so it needs no test items."""

from typing import NamedTuple

import numpy as np

from training.learn.dataset import MIN_TRAINING_ITEMS, Dataset
from training.learn.embedding import Embeddings
from training.learn.fitting import Problem, cross_validate
from training.learn.folding import fold_into_model
from training.learn.model import Model
from training.learn.progress import Progress, part, silent
from training.learn.settings import Settings


class Guide(NamedTuple):
    model: Model
    # By item id, what a model that had not seen the item makes of it.
    out_of_fold: dict[int, np.ndarray]


def fit_guide(
    dataset: Dataset, settings: Settings, embeddings: Embeddings | None, progress: Progress = silent
) -> Guide | None:
    """None while there is too little to learn from."""
    if len(dataset) < MIN_TRAINING_ITEMS or len(dataset.label_ids) < 2:
        return None
    problem, rows = Problem(dataset, settings, embeddings), np.arange(len(dataset))
    if len(np.unique(problem.groups)) < MIN_TRAINING_ITEMS:
        return None
    name = "keywords" if settings.model == "default" and embeddings is None else settings.model
    validation = cross_validate(problem, name, rows, part(progress, 0, 0.8))
    model = fold_into_model(validation.refit(rows, part(progress, 0.8, 1)), validation.stack)
    return Guide(model, dict(zip(dataset.ids.tolist(), validation.predictions.probabilities, strict=True)))
