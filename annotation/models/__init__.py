from annotation.models import crowd, erasures, item_actions, quality, search
from annotation.models.audit import AuditEntry
from annotation.models.imports import Import
from annotation.models.items import Item, Suggestion
from annotation.models.labels import Convention, Label
from annotation.models.projects import Member, Project, Role
from annotation.models.votes import Lease, Vote

__all__ = [
    "AuditEntry",
    "Convention",
    "Import",
    "Item",
    "Label",
    "Lease",
    "Member",
    "Project",
    "Role",
    "Suggestion",
    "Vote",
    "crowd",
    "erasures",
    "item_actions",
    "quality",
    "search",
]
