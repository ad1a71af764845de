"""The row that says how a project answers predictions."""

from annotation.domain import audit
from annotation.domain.access import DELETING
from annotation.domain.locks import locked
from annotation.models import Member, Project
from annotation.models.projects import new_token
from labelwright.errors import Conflict, NotFound
from training.models.serving import Deployment, Serving


def of(project: Project) -> Serving:
    found = Serving.objects.filter(project=project).select_related("deployment__run").first() or Serving()
    found.project = project
    if found.deployment:
        found.deployment.project = found.deployment.run.project = project
    return found


def deployed(serving: Serving) -> Deployment:
    if serving.deployment is None:
        raise Conflict("No run is deployed in this project yet.", code="not_deployed")
    return serving.deployment


def is_stale(serving: Serving) -> bool:
    return Serving.objects.filter(project=serving.project).exclude(stamp=serving.stamp).exists()


def announce(serving: Serving, *, actor: Member | None, summary: str) -> None:
    """Save a change that was made under the project's lock, for every process to see, and log it."""
    serving.stamp = new_token()
    serving.save()
    audit.record(project=serving.project, actor=actor, action="deployment", summary=summary)


def public_project(token: str) -> Project:
    found = Serving.objects.filter(public_token=token).select_related("project").first()
    if found is None or found.project.slug.startswith(DELETING):
        raise NotFound("There is no such page. It may have been closed.")
    return found.project


def set_public(*, project: Project, actor: Member | None, public: bool) -> Serving:
    """Open or close the page where anyone with its link tries the model. A closed link stays dead."""
    with locked(project):
        serving = of(project)
        if public != bool(serving.public_token):
            serving.public_token = new_token() if public else None
            announce(serving, actor=actor, summary=f"{'Opened' if public else 'Closed'} the public page")
    return serving
