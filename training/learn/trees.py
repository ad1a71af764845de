"""Tree candidates for comparisons. Their scores are log-probabilities, which the stack calibrates."""

from typing import Any, Self

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.tree import DecisionTreeClassifier

from training.learn.heads import Head


class TreeHead(Head):
    """A decision tree whose leaves hold at least 3 / C items."""

    def fit(self, X: Any, y: np.ndarray) -> Self:
        self.label_count_ = y.shape[1]
        targets = y.T if self.multilabel else [y.argmax(axis=1)]
        self.learners_ = [self._learner(target).fit(X, target) for target in targets]
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        estimate = np.zeros((X.shape[0], self.label_count_), np.float32)
        for label, learner in enumerate(self.learners_):
            if self.multilabel:
                estimate[:, label] = learner.predict_proba(X) @ learner.classes_
            else:
                estimate[:, learner.classes_] = learner.predict_proba(X)
        estimate = estimate.clip(0.001, 0.999)
        return np.log(estimate / (1 - estimate) if self.multilabel else estimate)

    def _learner(self, target: np.ndarray) -> Any:
        leaf = max(1, round(3 / self.C))
        return DecisionTreeClassifier(min_samples_leaf=leaf, max_depth=100, random_state=self.random_state)


class BoostingHead(TreeHead):
    """Gradient boosting with a learning rate of C / 10."""

    def _learner(self, target: np.ndarray) -> Any:
        if len(np.unique(target)) == 1:
            return super()._learner(target)
        return HistGradientBoostingClassifier(
            learning_rate=self.C / 10,
            min_samples_leaf=min(20, max(2, len(target) // 20)),
            early_stopping=False,
            random_state=self.random_state,
        )
