import json
import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.learn.corpora import KEYWORDS, edited, extended, kinds, reviews, table
from training.learn.compare import candidates, score_candidate
from training.learn.dataset import Dataset, Example, NotEnoughData
from training.learn.learning_curve import learning_curve
from training.learn.predictions import Predictions
from training.learn.run import train
from training.learn.settings import MODELS, Settings

TABLE = replace(KEYWORDS, features=("length", "colour", "noise"))


def macro_f1(result):
    return result.report["holdout"]["macro"]["f1"]["value"]


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    "shape", [{}, {"labels": (10, 20, 30)}, {"labels": (10, 20, 30), "multilabel": True}]
)
def test_every_model_learns_every_kind_of_project(model, shape):
    result = train(reviews(300, **shape), replace(KEYWORDS, model=model))
    assert macro_f1(result) > 0.8
    assert result.model.predict(["awful, rude"])[0]["labels"] == ["bad"]


@pytest.mark.parametrize("multilabel", [False, True])
def test_the_shortcuts_for_large_data_learn_about_as_well(monkeypatch, multilabel):
    data = reviews(900, (10, 20, 30), noise=0.2, multilabel=multilabel)
    data = edited(
        data, lambda each: {"labels": (20,), "text": each.text[:20] + " tasty"} if each.id % 5 > 1 else {}
    )
    plain = train(data, KEYWORDS)
    monkeypatch.setattr("training.learn.fitting.LARGE_COUNTS", 0)
    monkeypatch.setattr("training.learn.fitting.SAMPLED_ITEMS", 0)
    monkeypatch.setattr("training.learn.counts.CHUNK_VALUES", 20_000)
    shortened = train(data, KEYWORDS)
    assert shortened.model.to_bytes() != plain.model.to_bytes()
    assert macro_f1(shortened) > macro_f1(plain) - 0.05


def test_it_learns_many_labels():
    generator = random.Random(0)
    data = reviews(700, noise=1)
    cues = ["".join(generator.sample("acegjhqwxyz", 6)) for _ in range(40)]
    data = edited(data, lambda each: {"text": f"{each.text} {cues[each.id % 40]}", "labels": (each.id % 40,)})
    result = train(replace(data, label_names=dict(enumerate(cues))), KEYWORDS)
    assert macro_f1(result) > 0.95
    assert sorted(result.report["confusion"]["order"]) == list(range(40))


@pytest.mark.parametrize(
    ("bad", "good"), [("难吃", "美味"), ("ख़राब", "बढ़िया"), ("แย่มาก", "อร่อย"), ("😡", "😍")]
)
def test_it_learns_any_script(bad, good):
    cue = {10: bad, 20: good}
    data = edited(reviews(noise=1), lambda each: {"text": f"{each.text}{cue[each.labels[0]]}"})
    predictions = train(data, KEYWORDS).model.predict([bad, good])
    assert [each["labels"] for each in predictions] == [["bad"], ["good"]]


def test_a_table_needs_no_text():
    result = train(table(), TABLE)
    assert macro_f1(result) > 0.9
    assert result.report["columns"][-1]["column"] == "noise"
    rows = [{"length": 43, "colour": "RED"}, {"length": "47", "colour": "unseen", "noise": ""}]
    assert [each["labels"] for each in result.model.predict(["", ""], rows)] == [["bad"], ["good"]]
    with pytest.raises(ValueError, match="“length” needs a number, not “long”"):
        result.model.predict([""], [{"length": "long"}])
    lenient = result.model.probabilities(["", ""], [{"length": "long"}, {}], strict=False)
    np.testing.assert_array_equal(*lenient)
    with pytest.raises(ValueError, match="needs a row"):
        result.model.predict([""])


@pytest.mark.parametrize(
    "write", ["{:,.2f}".format, "${:.2f} ".format, lambda value: f"{value:.2f}".replace(".", ",")]
)
def test_numbers_as_people_write_them_give_the_same_model(write):
    def trained_on(form, blank):
        def cells(each):
            return {
                "columns": {"length": form(float(each.columns["length"]) * 31) if each.id != 1 else blank}
            }

        model = train(edited(table(), cells), replace(KEYWORDS, features=("length",))).model
        return model.predict(["", ""], [{"length": form(1400.5)}, {"length": blank}])

    assert trained_on(write, "unknown") == trained_on("{:.2f}".format, "")


def test_the_report_shows_what_each_group_of_features_adds():
    data = edited(table(), lambda each: {"text": reviews(1, noise=1, seed=each.id).examples[0].text})
    adds = {each["group"]: each["adds"] for each in train(data, TABLE).report["feature_groups"]}
    assert adds["columns"] > 0.3
    assert abs(adds["keywords"]) < 0.05


def test_a_gap_between_training_and_hold_out_scores_is_put_into_words(trained):
    on_train, on_test = (trained.report[stage]["macro"]["f1"]["value"] for stage in ("train", "holdout"))
    assert f"{on_train - on_test:.2f} higher on its own training items" in trained.report["overfitting"]


def test_probabilities_are_calibrated():
    report = train(reviews(1500, noise=0.5), KEYWORDS).report
    assert report["calibration"]["error"] < 0.06
    at_95 = next(each for each in report["automation"] if each["target"] == 0.95)
    assert at_95["precision"]["value"] == pytest.approx(0.95, abs=0.04)
    assert 0.45 < at_95["share"]["value"] < 0.65


def test_a_run_is_reproducible_from_snapshot_settings_and_seed(noisy_reviews, trained):
    stored = Settings.from_json(json.loads(json.dumps(KEYWORDS.to_json())))
    again = train(replace(noisy_reviews), stored)
    assert again.report == trained.report
    assert again.model.to_bytes() == trained.model.to_bytes()
    assert train(noisy_reviews, replace(KEYWORDS, seed=1)).report["cv"] != trained.report["cv"]


def test_an_erased_item_leaves_snapshot_and_predictions(noisy_reviews, trained):
    assert noisy_reviews.without([1000]).examples == noisy_reviews.examples[1:]
    remaining = Predictions.from_bytes(trained.holdout.without([1000]).to_bytes())
    np.testing.assert_array_equal(remaining.probabilities, trained.holdout.probabilities[1:])


def test_progress_rises_and_can_cancel():
    seen = []
    train(reviews(), KEYWORDS, progress=lambda fraction, message: seen.append(fraction))
    assert seen == sorted(seen)
    assert len(seen) > KEYWORDS.folds

    def cancel(fraction, message):
        if fraction > 0.2:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        train(reviews(), KEYWORDS, progress=cancel)


@pytest.mark.parametrize(
    ("data", "options", "missing"),
    [
        (reviews(0), KEYWORDS, "10 more labelled training items"),
        (reviews(12), KEYWORDS, r"2 more labelled training items .* and 1 more labelled test item"),
        (reviews(labels=(10,)), KEYWORDS, "at least two labels"),
        (table(), KEYWORDS, "no text"),
        (table(), replace(KEYWORDS, features=("width",)), "column “width”"),
    ],
)
def test_too_little_data_is_refused_with_what_is_missing(data, options, missing):
    with pytest.raises(NotEnoughData, match=missing):
        train(data, options)


@pytest.mark.parametrize("bad", [{"model": "forest"}, {"folds": 1}, {"seed": -1}, {"use_text": False}])
def test_impossible_settings_are_refused(bad):
    with pytest.raises(ValueError, match=r"no model|between|feature column"):
        Settings(**bad)


@pytest.mark.parametrize("sides", [[False], [True], [False, False], [False, True]])
def test_a_label_with_one_or_two_examples_does_no_harm(sides):
    rare = [Example(id, f"rare {'xy'[id] * 5}", (40,), test=test) for id, test in enumerate(sides)]
    report = train(extended(reviews(), rare, {40: "rare"}), KEYWORDS).report
    assert report["holdout"]["accuracy"]["value"] > 0.95


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(st.text(max_size=12), st.sets(st.integers(0, 3), max_size=2), st.text("01x", max_size=2)),
        min_size=16,
        max_size=24,
    ),
    st.booleans(),
    st.sampled_from([(), ("cell",)]),
    st.sampled_from(list(MODELS)),
)
def test_odd_data_trains_or_is_refused_clearly(rows, multilabel, features, model):
    examples = [
        Example(
            id, text, tuple(labels) if multilabel else (sum(labels) % 4,), id % 3 == 0, columns={"cell": cell}
        )
        for id, (text, labels, cell) in enumerate(rows)
    ]
    data = Dataset(examples, dict(enumerate("abcd")), multilabel)
    try:
        result = train(data, Settings(model, features=features))
    except NotEnoughData:
        return
    json.dumps(result.report, allow_nan=False)
    assert np.isfinite(result.model.probabilities(["", "new"], [{}, {}])).all()


def test_the_newest_period_is_scored_from_the_older_ones():
    def drifted(each):
        return {"time": each.id, "labels": (30 - each.labels[0],) if each.id >= 1144 else each.labels}

    newest = train(edited(reviews(), drifted), KEYWORDS).report["newest"]
    assert (newest["since"], newest["trained_on"], newest["size"]) == (1144, 144, 36)
    assert newest["accuracy"]["value"] < 0.1


def test_a_single_period_says_why_it_has_no_score(trained):
    newest = train(edited(reviews(), lambda each: {"time": 5}), KEYWORDS).report["newest"]
    assert "older" in newest["macro_f1"]["why"]
    assert trained.report["newest"] is None


def test_confusion_cells_lead_to_their_items(trained):
    cells = trained.report["confusion"]["cells"]
    assert sum(count for *_, count in cells) == trained.report["holdout"]["size"]
    assert all(len(trained.holdout.cell(actual, given)) == count for actual, given, count in cells)


def test_without_embeddings_the_default_run_says_so():
    report = train(reviews(), Settings(folds=3)).report
    assert report["model"] == "keywords"
    assert "offline" in kinds(report["warnings"])


@pytest.mark.parametrize(("data", "options"), [(reviews(), KEYWORDS), (table(), TABLE)])
def test_every_candidate_beats_the_baseline(data, options):
    scores = {
        name: score_candidate(name, data, options)["macro_f1"]["value"] for name in candidates(data, options)
    }
    assert ("boosting" in scores) == bool(options.features)
    assert scores.pop("baseline") < 0.5
    assert min(scores.values()) > 0.8


def test_a_candidate_is_scored_on_the_folds_of_the_run(noisy_reviews, trained):
    assert score_candidate("keywords", noisy_reviews, KEYWORDS)["folds"] == trained.report["cv"]["macro_f1"]


def test_the_learning_curve_says_whether_more_labels_help():
    generator = random.Random(0)
    cues = ["".join(generator.sample("acegjhqwxyz", 7)) for _ in range(200)]
    hard = edited(reviews(900, noise=1), lambda each: {"labels": (10 + each.id % 2 * 10,)})
    hard = edited(
        hard, lambda each: {"text": f"{each.text[:12]} {cues[generator.randrange(100) * 2 + each.id % 2]}"}
    )
    curve = learning_curve(hard, KEYWORDS)
    assert curve["more_helps"] is True
    assert curve["points"][-1]["size"] == 600
    assert learning_curve(reviews(900), KEYWORDS)["more_helps"] is False
