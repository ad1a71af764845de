import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from tests.learn.corpora import NAMES, reviews, table
from training.learn.estimator import TextClassifier

DATA = reviews(150)
TEXTS = [each.text for each in DATA.examples]
LABELS = [NAMES[each.labels[0]] for each in DATA.examples]


def test_it_works_in_a_pipeline_under_cross_validation(stand_in):
    pipeline = make_pipeline(
        FunctionTransformer(np.char.lower), TextClassifier(folds=2, embedding_model=stand_in)
    )
    assert cross_val_score(pipeline, TEXTS, LABELS, cv=2, scoring="roc_auc").min() > 0.95


def test_it_can_be_cloned_and_searched():
    grid = {"masked": [("awful", "bland", "rude", "tasty", "superb", "fresh"), ()]}
    search = GridSearchCV(clone(TextClassifier("keywords", folds=2)), grid, cv=2).fit(TEXTS, LABELS)
    assert search.best_params_ == {"masked": ()}
    assert search.predict(["so rude"]).tolist() == ["bad"]


def test_it_takes_a_multilabel_matrix_with_an_unused_column():
    data = reviews(multilabel=True)
    truth = np.column_stack([np.zeros(len(data), int), data.truth])
    fitted = TextClassifier("keywords", folds=2).fit([each.text for each in data.examples], truth)
    assert fitted.predict(["rude but tasty"]).tolist() == [[0, 1, 1]]


def test_it_takes_a_data_frame():
    data = table()
    frame = pd.DataFrame([each.columns for each in data.examples]).astype({"length": float})
    classifier = TextClassifier(folds=2, features=["length", "colour"])
    assert cross_val_score(classifier, frame, data.truth[:, 0], cv=2).min() > 0.9
