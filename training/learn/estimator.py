"""The run's recipe as a scikit-learn estimator, for cross_val_score, Pipeline and GridSearchCV."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from training.learn.dataset import Dataset, Example
from training.learn.decisions import choose
from training.learn.embedding import Embeddings, load_embedder
from training.learn.fitting import Problem, cross_validate
from training.learn.folding import fold_into_model
from training.learn.settings import DEFAULT_EMBEDDING_MODEL, Settings


class TextClassifier(ClassifierMixin, BaseEstimator):
    """X holds texts, or is a table (a DataFrame or dicts) with the `features` and perhaps a "text" column.

    y holds one label per item, or is a 0/1 matrix for a multilabel problem. `model_` is the servable model.

        cross_val_score(TextClassifier("keywords"), texts, labels, scoring="f1_macro")
    """

    def __init__(
        self,
        model: str = "default",
        *,
        folds: int = 5,
        features: Sequence[str] = (),
        masked: Sequence[str] = (),
        strip_markup: bool = False,
        strip_urls: bool = False,
        strip_stop_words: bool = False,
        search: bool = False,
        embedding_model: str = DEFAULT_EMBEDDING_MODEL,
        random_state: int = 0,
    ) -> None:
        self.model = model
        self.folds = folds
        self.features = features
        self.masked = masked
        self.strip_markup = strip_markup
        self.strip_urls = strip_urls
        self.strip_stop_words = strip_stop_words
        self.search = search
        self.embedding_model = embedding_model
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Sequence[Any] | None = None) -> Self:
        check_consistent_length(X, y, groups)
        parameters = self.get_params()
        settings = Settings.from_json({"seed": parameters.pop("random_state"), **parameters})
        y = np.asarray(y)
        multilabel = y.ndim == 2 and y.shape[1] > 1
        if multilabel:
            self.classes_, truth = np.arange(y.shape[1]), y.astype(bool)
        else:
            self.classes_ = np.unique(y)
            truth = y.reshape(-1, 1) == self.classes_
        texts, rows = _texts_and_rows(X)
        names = [""] * len(texts) if groups is None else list(map(str, groups))
        examples = [
            Example(id, text, tuple(truth[id].nonzero()[0].tolist()), group=names[id], columns=rows[id])
            for id, text in enumerate(texts)
        ]
        dataset = Dataset(examples, dict(enumerate(map(str, self.classes_))), multilabel)
        embeddings = None
        if settings.wants_embeddings(dataset):
            embedder = load_embedder(settings.embedding_model)
            embeddings = Embeddings(embedder.embed(settings.embedding_texts(dataset)), embedder.fingerprint)
        validation = cross_validate(Problem(dataset, settings, embeddings), settings.model, dataset.ids)
        self.model_ = fold_into_model(validation.refit(dataset.ids), validation.stack)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self._every_class(self.model_.probabilities(*_texts_and_rows(X)))

    def predict(self, X: Any) -> np.ndarray:
        probabilities = self.predict_proba(X)
        if not self.model_.multilabel:
            return self.classes_[probabilities.argmax(axis=1)]
        chosen = choose(probabilities[:, self.model_.label_ids], self.model_.thresholds)
        return self._every_class(chosen).astype(int)

    def _every_class(self, values: np.ndarray) -> np.ndarray:
        """The model has no column for a label without examples."""
        full = np.zeros((len(values), len(self.classes_)))
        full[:, self.model_.label_ids] = values
        return full

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.dict = tags.classifier_tags.multi_label = True
        return tags


def _texts_and_rows(X: Any) -> tuple[list[str], list[Mapping[str, Any]]]:
    items = X.to_dict("records") if hasattr(X, "columns") else list(X)
    rows = [item if isinstance(item, Mapping) else {"text": item} for item in items]
    return [text if isinstance(text := row.get("text"), str) else "" for row in rows], rows
