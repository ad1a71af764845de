"""When the deployment keeps silent, and the thresholds that give a label a chosen precision or recall."""

from collections.abc import Sequence
from typing import Any

from annotation.domain import labels
from annotation.domain.locks import locked
from annotation.models import Label, Member, Project
from labelwright.errors import Conflict, Refused
from training.domain import predicting, run_files, serving
from training.domain.predictors import Predictor
from training.domain.tallies import Tally
from training.learn.curves import threshold_for
from training.learn.intervals import share
from training.models.runs import Run
from training.models.serving import Deployment, Serving

MEASURES = ("precision", "recall")
BASELINE_ITEMS = 5000


def set_min_confidence(*, project: Project, actor: Member | None, min_confidence: float) -> None:
    state = serving.of(project)
    state.min_confidence = min_confidence
    _save(state, actor, f"Set the least confidence of a prediction to {min_confidence:g}")


def aim(*, project: Project, actor: Member | None, label: Label, measure: str, target: float) -> None:
    """Give the label the threshold at which its `measure` reached `target` in cross-validation."""
    run, state = predicting.live(project).run, serving.of(project)
    (chosen,) = worked_out(run, [{"label": label.pk, "measure": measure, "target": target}])
    if chosen["threshold"] is None:
        raise Refused(f"No threshold gives “{label.name}” a {measure} of {target:.1%} in run {run.number}.")
    state.thresholds = [*_others(state, label), chosen]
    _save(state, actor, f"Set a threshold for a {measure} of {target:.1%} on the label {label.name}")


def clear(*, project: Project, actor: Member | None, label: Label) -> None:
    state = serving.of(project)
    state.thresholds = _others(state, label)
    _save(state, actor, f"Removed the threshold of the label {label.name}")


def worked_out(run: Run, aims: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each aim with this run's threshold for it, from the folds, and what that does on the test items."""
    if not aims:
        return []
    folds, holdout = map(Predictor(run).as_today, (run_files.out_of_fold(run), run_files.holdout(run)))
    results = []
    for each in aims:
        label_id = each["label"]
        found = threshold_for(folds, label_id, **{each["measure"]: each["target"]})
        result = each | {"threshold": None, "precision": None, "recall": None}
        if found:
            column = holdout.label_ids.tolist().index(label_id)
            given, has = holdout.probabilities[:, column] >= found["threshold"], holdout.truth[:, column]
            result["threshold"] = found["threshold"]
            result["precision"] = share(has[given], "No test item reaches the threshold.")
            result["recall"] = share(given[has], "No test item has the label.")
        results.append(result)
    return results


def listed(state: Serving) -> list[dict[str, Any]]:
    """With each label in place of its id. A label that was merged away has no threshold any more."""
    known = labels.of(state.project).by_id
    return [
        each | {"label": known[each["label"]]}
        for each in state.thresholds
        if known[each["label"]].pk == each["label"]
    ]


def baseline(predictor: Predictor) -> dict[str, Any]:
    """What the predictor's rules make of the stored hold-out predictions."""
    probabilities = run_files.holdout(predictor.run).probabilities
    sample = probabilities[:: 1 + len(probabilities) // BASELINE_ITEMS]
    return Tally().note(predictor.decide(sample)).to_json()


def _others(state: Serving, label: Label) -> list[dict[str, Any]]:
    return [each for each in state.thresholds if each["label"] != label.pk]


def _save(state: Serving, actor: Member | None, summary: str) -> None:
    expected = baseline(predicting.predictor_of(state)) if state.deployment else None
    with locked(state.project):
        if serving.is_stale(state):
            raise Conflict("The deployment changed a moment ago. Look at it, and try again.")
        Deployment.objects.filter(pk=state.deployment_id or 0).update(baseline=expected or {})
        serving.announce(state, actor=actor, summary=summary)
