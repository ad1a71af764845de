"""Candidates on a run's own folds. Choosing a model is tuning, so the test items play no part."""

import time
from typing import Any

from training.learn.dataset import Dataset, require_enough
from training.learn.embedding import Embeddings
from training.learn.fitting import Problem, cross_validate, one_thread
from training.learn.metrics import headline
from training.learn.progress import Progress, silent
from training.learn.run import chosen_strengths, fold_scores
from training.learn.settings import MODELS, Settings

TITLES = {
    "baseline": "Most frequent label",
    **{name: MODELS[name] for name in ("naive_bayes", "logistic", "svm")},
    "tree": "Decision tree",
    "boosting": "Gradient boosting on the columns",
    **{name: MODELS[name] for name in ("keywords", "default")},
}


def candidates(dataset: Dataset, settings: Settings) -> dict[str, str]:
    applies = {"boosting": bool(settings.features), "keywords": settings.reads_text(dataset)}
    return {name: _title(name, applies["keywords"]) for name in TITLES if applies.get(name, True)}


def _title(name: str, has_all_features: bool) -> str:
    return "Default, without embeddings" if name == "default" and not has_all_features else TITLES[name]


@one_thread
def score_candidate(
    name: str,
    dataset: Dataset,
    settings: Settings,
    embeddings: Embeddings | None = None,
    progress: Progress = silent,
) -> dict[str, Any]:
    require_enough(dataset, settings.features)
    started = time.process_time()
    problem = Problem(dataset, settings, embeddings)
    validation = cross_validate(problem, name, problem.sides[0], progress)
    return {
        "name": name,
        "title": _title(name, embeddings is not None),
        "servable": name in MODELS,
        **headline(validation.predictions.take(validation.fair)),
        "folds": fold_scores(validation)["macro_f1"],
        "search": chosen_strengths(validation),
        "seconds": time.process_time() - started,
    }
