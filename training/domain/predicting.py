"""Answering with the deployed run."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from annotation.models import Project
from labelwright.errors import Refused, Unavailable
from training.domain import serving, tallies
from training.domain.predictors import MODELS_KEPT, Answers, Predictor
from training.learn.model import Row
from training.models.serving import Serving

MAX_TEXTS = 1000
MAX_CHARACTERS = 2_000_000


def live(project: Project) -> Predictor:
    state = serving.of(project)
    return _predictor(state, state.stamp, project.labels_stamp)


@lru_cache(MODELS_KEPT)
def _predictor(state: Serving, *stamps: str) -> Predictor:
    return predictor_of(state)


def predictor_of(state: Serving) -> Predictor:
    return Predictor(
        serving.deployed(state).run,
        deployment_id=state.deployment_id,
        thresholds=state.thresholds,
        min_confidence=state.min_confidence,
    )


def fault(project: Project) -> str:
    """Why the deployed run cannot answer in this process; empty if it can."""
    try:
        live(project).answer([""], [{}])
    except Unavailable as error:
        return str(error)
    return ""


def answer(
    predictor: Predictor,
    texts: Sequence[str],
    rows: Sequence[Row] | None = None,
    min_confidence: float | None = None,
) -> Answers:
    """Answer, and count the answers if they are the deployment's."""
    answers = predictor.answer(texts, rows, min_confidence)
    if predictor.deployment_id:
        tallies.note(predictor.deployment_id, answers)
    return answers


def predict(
    predictor: Predictor,
    *,
    texts: Sequence[str],
    rows: Sequence[Row] | None = None,
    min_confidence: float | None = None,
    explain: bool = False,
) -> list[dict[str, Any]]:
    answers = answer(predictor, texts, rows, min_confidence)
    predictions = predictor.named(answers)
    if explain:
        for index, chosen in enumerate(answers.label_ids):
            why = predictor.explain(texts[index], rows[index] if rows else None, chosen)
            predictions[index]["explanation"] = why | {"label": predictor.labels[why["label"]].name}
    return predictions


def checked_texts(predictor: Predictor, texts: list[str] | None, rows: Sequence[Row] | None) -> list[str]:
    """One text per prediction, given as such or in each row's `text`, once all that the model reads is there."""
    model = predictor.model
    count = len(texts or () if rows is None else rows)
    if not 0 < count <= MAX_TEXTS:
        raise Refused(f"Send 1 to {MAX_TEXTS:,} texts or rows, not {count:,}. More can go in a file.")
    if rows is not None:
        if texts is not None and len(texts) != len(rows):
            raise Refused(f"There are {len(texts):,} texts for {len(rows):,} rows.")
        for name in model.column_names:
            if not any(name in row for row in rows):
                raise Refused(
                    f"The model reads the column “{name}”, which no row has. Send null if it is empty."
                )
        if texts is None:
            if model.uses_text and not all(isinstance(row.get("text"), str) for row in rows):
                raise Refused("The model reads text, so each row needs a “text”.")
            texts = [row["text"] if model.uses_text else "" for row in rows]
    assert texts
    if sum(map(len, texts)) > MAX_CHARACTERS:
        raise Refused(f"One call can hold {MAX_CHARACTERS:,} characters of text. More can go in a file.")
    return texts
