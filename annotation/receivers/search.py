from typing import Any

from django.dispatch import receiver

from annotation.domain import finals, search_index
from annotation.models import Project


@receiver(finals.changed)
def index_new_items(*, project: Project, **_: Any) -> None:
    """Final labels are renewed after every import, by whichever route it came."""
    search_index.extend_soon(project)
