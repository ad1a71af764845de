import io
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.feature_extraction.text import TfidfVectorizer

from tests.learn.corpora import CUES, KEYWORDS, edited, reviews
from training.learn import archive
from training.learn.fitting import Problem, cross_validate
from training.learn.folding import fold_into_model
from training.learn.model import Model
from training.learn.run import train
from training.learn.text import Cleaning, words_of

TEXTS = st.lists(st.text(max_size=8) | st.sampled_from([*CUES[10], *CUES[20], " ", ". "]), max_size=12).map(
    " ".join
)


def total(explanation):
    parts = [each["contribution"] for each in (*explanation["words"], *explanation["columns"])]
    return sum(parts) + explanation["embedding"] + explanation["bias"]


@pytest.mark.parametrize("shape", [{}, {"labels": (10, 20, 30)}, {"multilabel": True}])
def test_the_folded_model_answers_as_the_stack_that_was_scored(shape):
    data = edited(reviews(noise=0.3, **shape), lambda each: {"columns": {"size": each.id % 7}})
    problem = Problem(data, replace(KEYWORDS, features=("size",)))
    train_rows, test_rows, _ = problem.sides
    validation = cross_validate(problem, "keywords", train_rows)
    fitted = validation.refit(train_rows)
    tested = [data.examples[row] for row in test_rows]
    model = Model.from_bytes(fold_into_model(fitted, validation.stack).to_bytes())
    served = model.probabilities([each.text for each in tested], [each.columns for each in tested])
    scored = fitted.predict(validation.stack, test_rows)
    np.testing.assert_allclose(served, scored.probabilities, atol=1e-5)
    assert model.decide(served) == [scored.labels_in(row) for row in scored.predicted]


def test_keyword_features_are_scikit_learns_tf_idf(noisy_reviews, trained):
    lexicon, texts = trained.model.lexicon, [" ".join(words_of(each.text)) for each in noisy_reviews.examples]
    words = TfidfVectorizer(
        token_pattern=r"\S+", ngram_range=(1, 2), vocabulary=lexicon.words, sublinear_tf=True
    )
    grams = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(2, 5), vocabulary=lexicon.grams, sublinear_tf=True
    )
    text = "awful awful soggy unheard balo ."
    expected = sparse.hstack([each.fit(texts).transform([text]) for each in (words, grams)]).toarray()[0]
    ids, values, _ = lexicon.features([text])
    np.testing.assert_array_equal(ids, expected.nonzero()[0])
    np.testing.assert_allclose(values, expected[ids], rtol=1e-5)


@given(st.lists(TEXTS, min_size=1, max_size=4))
def test_a_text_gets_the_same_answer_alone_or_in_a_batch(trained, texts):
    assert trained.model.predict(texts) == [trained.model.predict([text])[0] for text in texts]


@given(TEXTS)
def test_an_explanation_adds_up_to_the_score_behind_the_probability(trained, text):
    explanations = [trained.model.explain(text, label=label) for label in trained.model.label_ids]
    probabilities = softmax([total(each) for each in explanations])
    np.testing.assert_allclose(probabilities, trained.model.probabilities([text])[0], atol=1e-4)
    assert all(text[word["start"] : word["end"]] == word["word"] for word in explanations[0]["words"])


def test_a_binary_explanation_with_columns_is_a_logit():
    data = edited(
        reviews(noise=0.3), lambda each: {"columns": {"size": each.id % 7, "kind": "ab"[each.id % 2]}}
    )
    model = train(data, replace(KEYWORDS, features=("size", "kind"), strip_markup=True)).model
    explanation = model.explain("<b>Balo</b> AWFUL", {"size": 3, "kind": "a"})
    assert expit(total(explanation)) == pytest.approx(explanation["probability"], abs=1e-5)
    strongest = max(explanation["words"], key=lambda word: word["contribution"])
    assert (explanation["label"], strongest["start"], strongest["word"]) == (10, 12, "AWFUL")


def test_keywords_are_the_words_that_matter(trained):
    for each in trained.model.keywords(4):
        assert {keyword["word"] for keyword in each["for"]} == set(CUES[each["label"]])


def test_cleaning_applies_in_training_and_in_prediction():
    options = replace(KEYWORDS, masked=("Awful",), strip_urls=True, strip_markup=True, strip_stop_words=True)
    model = Model.from_bytes(train(reviews(), options).model.to_bytes())
    assert "awful" not in model.lexicon.words
    assert model.predict(["<p>the AWFUL fresh&nbsp;https://rude.example/soggy</p>"]) == model.predict(
        ["fresh"]
    )


@pytest.mark.parametrize(
    ("masked", "text", "kept"),
    [
        ("ref no", "Ref  NO 5, no ref", "5 , no ref"),
        ("[spam]", "spam [SPAM] spammer", "spam spammer"),
        ("不 好", "很不好吃", "很 吃"),
        ("café", "cafe\u0301 cafe", "cafe"),
    ],
)
def test_a_mask_removes_whole_tokens_only(masked, text, kept):
    assert words_of(Cleaning(masked=(masked,)).apply(text)) == kept.split()


def test_it_abstains_and_honours_a_labels_threshold(trained):
    decide, probabilities = trained.model.decide, np.array([[0.6, 0.3, 0.1]])
    assert decide(probabilities, min_confidence=0.7) == [[]]
    assert decide(probabilities, {10: 0.9}) == [[20]]
    assert decide(probabilities, {30: 0.05}) == [[30]]
    multilabel = replace(trained.model, multilabel=True, thresholds=np.full(3, 0.25))
    assert multilabel.decide(probabilities, {20: 0.5, 30: 0.1}) == [[10, 30]]


def test_labels_merged_after_training_are_one_answer(trained):
    merged = replace(trained.model.renamed({30: "good"}), weights={}, bias=np.log([0.4, 0.35, 0.25]))
    assert merged.predict([""]) == [
        {"labels": ["good"], "probabilities": pytest.approx({"bad": 0.4, "good": 0.6})}
    ]
    multilabel = replace(merged, multilabel=True, thresholds=np.array([0.5, 0.5, 0.1]))
    assert multilabel.predict([""])[0]["labels"] == ["good"]


def test_a_downloaded_model_predicts_with_numpy_alone(trained, tmp_path):
    (tmp_path / "model.npz").write_bytes(trained.model.renamed({10: "poor"}).to_bytes())
    script = (
        "import sys; from training.learn.model import Model\n"
        "print(Model.load(sys.argv[1]).predict(['awful'])[0]['labels'])\n"
        "print({'sklearn', 'scipy', 'django', 'onnxruntime'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, tmp_path / "model.npz"]
    assert subprocess.check_output(command, text=True, cwd=Path(__file__).parents[2]) == "['poor']\nset()\n"


def test_a_first_format_model_still_predicts():
    document = {
        "label_ids": [1, 2],
        "label_names": ["bad", "good"],
        "multilabel": False,
        "encodings": [],
        "embedding_model": "",
        "fingerprint": "",
        "top_keywords": [],
        "cleaning": {"markup": False, "urls": False, "stop_words": False, "masked": []},
        "words": ["not good"],
        "grams": [" go"],
        "thresholds": None,
        "format": 1,
    }
    weights = np.array([[3, -3], [-1, 1]], np.float32)
    stored = archive.pack("model", document, idf=np.ones(2, np.float32), bias=np.zeros(2), keywords=weights)
    assert Model.from_bytes(stored).probabilities(["Not good", "good"])[:, 0] == pytest.approx(expit([2, -1]))


def test_other_files_are_refused_and_pickles_never_opened(trained):
    pickled = io.BytesIO(trained.model.to_bytes())
    with zipfile.ZipFile(pickled, "a") as stored, stored.open("extra.npy", "w") as file:
        np.save(file, np.array([{}], object))
    for data in (b"", b"text", trained.holdout.to_bytes(), pickled.getvalue()):
        with pytest.raises(ValueError, match="not a Labelwright model"):
            Model.from_bytes(data)
    with pytest.raises(ValueError, match="newer Labelwright"):
        Model.from_bytes(archive.pack("model", {"format": archive.FORMAT + 1}))
