"""Switching the run that answers predictions."""

from django.db.models import QuerySet

from annotation.domain.locks import locked
from annotation.models import Member, Project
from labelwright.errors import Conflict
from training.domain import gate, serving, thresholds
from training.domain.predictors import Predictor
from training.models.runs import Run
from training.models.serving import Deployment, Serving


def current(project: Project) -> Deployment | None:
    return serving.of(project).deployment


def history(project: Project) -> QuerySet[Deployment]:
    return project.deployments.select_related("run", "actor").defer("baseline").order_by("-pk")


def deploy(*, run: Run, actor: Member | None, reason: str = "") -> Deployment:
    """Through the gate, or past it with a `reason`."""
    if not run.finished_at:
        raise Conflict(f"Run {run.number} has not finished, so it has no model.")
    if run.is_experiment:
        raise Conflict(f"Run {run.number} is an experiment on a split of its own, so it cannot be deployed.")
    state = serving.of(run.project)
    if state.deployment and state.deployment.run_id == run.pk:
        return state.deployment
    verdict, reason = gate.judge(run), reason.strip()
    if not verdict.passed and not reason:
        why = f"Run {run.number} does not pass the gate. {verdict.sentence} {verdict.caveat}"
        raise Conflict(why.strip(), code="gate")
    deployment = Deployment(run=run, previous=state.deployment, reason="" if verdict.passed else reason)
    summary = f"Deployed run {run.number}"
    if not verdict.passed:
        summary += f", overriding the gate. {verdict.sentence} Reason: {reason}"
    return _switch(state, deployment, actor, summary) or deploy(run=run, actor=actor, reason=reason)


def roll_back(*, project: Project, actor: Member | None, run: Run | None = None) -> Deployment:
    """Back to the run before the current one, or to any `run` that has served. The gate has seen it before."""
    state = serving.of(project)
    if run and state.deployment and state.deployment.run_id == run.pk:
        return state.deployment
    earlier = history(project).filter(run=run).first() if run else rollback_target(state)
    if earlier is None:
        raise Conflict(
            f"Run {run.number} has never been deployed." if run else "There is no earlier deployment."
        )
    earlier.run.project = project
    deployment = Deployment(run=earlier.run, previous=earlier.previous, is_rollback=True)
    done = _switch(state, deployment, actor, f"Rolled back to run {earlier.run.number}")
    return done or roll_back(project=project, actor=actor, run=earlier.run)


def rollback_target(state: Serving) -> Deployment | None:
    return state.deployment.previous if state.deployment else history(state.project).first()


def stop(*, project: Project, actor: Member | None) -> None:
    with locked(project):
        state = serving.of(project)
        if state.deployment:
            number, state.deployment = state.deployment.run.number, None
            serving.announce(state, actor=actor, summary=f"Stopped serving run {number}")


def _switch(state: Serving, deployment: Deployment, actor: Member | None, summary: str) -> Deployment | None:
    """None if someone else changed the deployment after `state` was read."""
    project = state.project
    state.thresholds = thresholds.worked_out(deployment.run, state.thresholds)
    predictor = Predictor(deployment.run, thresholds=state.thresholds, min_confidence=state.min_confidence)
    # A model that cannot answer is refused here, while the old one still serves.
    predictor.answer([""], [{}])
    deployment.project, deployment.actor, deployment.baseline = project, actor, thresholds.baseline(predictor)
    with locked(project):
        if serving.is_stale(state):
            return None
        deployment.save()
        state.deployment = deployment
        serving.announce(state, actor=actor, summary=summary)
    return deployment
