"""A project's goals, and the settings of its next run."""

from typing import Any

from django.conf import settings as site
from django.core.exceptions import ValidationError

from annotation.domain import audit
from annotation.domain.locks import locked
from annotation.models import Member, Project
from labelwright.errors import Refused
from training.learn.settings import Settings
from training.models.runs import TrainingPlan

MAX_MASKED, MAX_MASKED_LENGTH = 1000, 200


def of(project: Project) -> TrainingPlan:
    return TrainingPlan.objects.filter(project=project).first() or TrainingPlan(project=project)


def saved_settings(plan: TrainingPlan) -> dict[str, Any]:
    """What the project's admins can set; the embedding model is the site's."""
    settings = Settings().to_json() | plan.recipe | {"goal": plan.goal}
    del settings["embedding_model"]
    return settings


def settings_for(project: Project, **options: Any) -> Settings:
    """The saved recipe with `options` on top, checked against the project."""
    plan = of(project)
    chosen = {"embedding_model": site.EMBEDDING_MODEL, **saved_settings(plan), **options, "goal": plan.goal}
    chosen["masked"] = _tidy(chosen["masked"])
    chosen["features"] = list(dict.fromkeys(chosen["features"]))
    for name in chosen["features"]:
        require_column(project, name)
    try:
        return Settings.from_json(chosen)
    except ValueError as error:
        raise Refused(str(error)) from error


def require_column(project: Project, name: str) -> None:
    if name not in project.columns:
        known = ", ".join(project.columns[:30]) or "none"
        raise Refused(f"The items have no column “{name}”. Besides text and label they have: {known}.")


def update(*, project: Project, actor: Member | None, **changes: Any) -> TrainingPlan:
    """Change `goal`, `label_floor`, or any setting of the recipe."""
    with locked(project):
        plan = of(project)
        goals = {name: changes.pop(name) for name in ("goal", "label_floor") if name in changes}
        goals = {name: value for name, value in goals.items() if getattr(plan, name) != value}
        checked = settings_for(project, **changes).to_json()
        plan.recipe |= {name: checked[name] for name in changes}
        for name, value in goals.items():
            setattr(plan, name, value)
        try:
            plan.clean_fields()
        except ValidationError as error:
            raise Refused("The F1 goal and the label floor must be between 0 and 1.") from error
        plan.save()
        if goals:
            summary = f"Set the F1 goal to {plan.goal:g} and the label floor to {plan.label_floor:g}"
            audit.record(project=project, actor=actor, action="settings", summary=summary)
    return plan


def mask(*, project: Project, actor: Member | None, words: list[str], undo: bool = False) -> list[str]:
    """Hide the words from later runs, or show them again. Returns all that are now masked."""
    with locked(project):
        before, words = of(project).recipe.get("masked", []), _tidy(words)
        after = [word for word in before if word not in words] if undo else before + words
        return update(project=project, actor=actor, masked=after).recipe["masked"]


def _tidy(words: list[str]) -> list[str]:
    tidy = list(dict.fromkeys(filter(None, (" ".join(word.lower().split()) for word in words))))
    if len(tidy) > MAX_MASKED or any(len(word) > MAX_MASKED_LENGTH for word in tidy):
        raise Refused(
            f"Up to {MAX_MASKED:,} words can be masked, each of up to {MAX_MASKED_LENGTH} characters."
        )
    return tidy
