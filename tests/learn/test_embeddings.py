import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests.learn.corpora import reviews
from training.learn.embedding import Embeddings, EmbeddingUnavailable, load_embedder
from training.learn.model import Model
from training.learn.run import train
from training.learn.settings import DEFAULT_EMBEDDING_MODEL, Settings


@pytest.fixture(scope="module")
def stacked(stand_in):
    data, settings, embedder = (
        reviews(noise=0.1),
        Settings(folds=3, embedding_model=stand_in),
        load_embedder(stand_in),
    )
    return train(
        data, settings, Embeddings(embedder.embed(settings.embedding_texts(data)), embedder.fingerprint)
    )


def test_the_default_model_knows_words_that_it_never_trained_on(stacked):
    model = Model.from_bytes(stacked.model.to_bytes())
    assert stacked.report["model"] == "default"
    assert {each["group"] for each in stacked.report["feature_groups"]} == {"keywords", "embedding"}
    assert [each["labels"] for each in model.predict(["dreadful", "delicious"])] == [["bad"], ["good"]]


def test_the_embedding_takes_its_part_in_an_explanation(stacked):
    explanation = stacked.model.explain("dreadful soup")
    words = sum(word["contribution"] for word in explanation["words"])
    assert explanation["embedding"] > 1
    assert words + explanation["embedding"] + explanation["bias"] == pytest.approx(
        explanation["score"], abs=1e-4
    )


def test_a_changed_embedding_model_is_refused(stacked):
    with pytest.raises(EmbeddingUnavailable, match="has changed"):
        replace(stacked.model, fingerprint="another").predict(["dreadful"])


def test_a_folder_without_a_usable_model_is_unavailable(tmp_path):
    with pytest.raises(EmbeddingUnavailable, match="has no onnx/"):
        load_embedder(str(tmp_path))
    for name in ("model.onnx", "tokenizer.json"):
        (tmp_path / name).write_text("broken")
    with pytest.raises(EmbeddingUnavailable, match="cannot be read"):
        load_embedder(str(tmp_path))


def test_offline_the_model_is_unavailable(tmp_path):
    script = f"from training.learn.embedding import load_embedder; load_embedder({DEFAULT_EMBEDDING_MODEL!r})"
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", script],
        env=environment,
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert (
        "EmbeddingUnavailable: The embedding model Xenova/all-MiniLM-L6-v2 cannot be downloaded"
        in done.stderr
    )


def test_the_real_model_gives_a_text_the_same_vector_in_any_batch():
    try:
        embedder = load_embedder(DEFAULT_EMBEDDING_MODEL)
    except EmbeddingUnavailable as error:
        pytest.skip(str(error))
    texts = [
        "The soup was cold.",
        "My broth arrived chilly.",
        "Where can I park?",
        "long " * 5000,
        "",
        "\ud800",
    ] * 8
    vectors = embedder.embed(texts)
    np.testing.assert_array_equal(vectors[:6], [embedder.embed([text])[0] for text in texts[:6]])
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3
