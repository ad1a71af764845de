import time
from typing import Any

from django.db.models import Q
from django.dispatch import receiver

from accounts.domain import invitations, users
from annotation.domain import members, slots
from annotation.models import Lease, Project
from labelwright.jobs.sweep import swept

invitations.accepted.connect(members.join)
users.demoted.connect(members.dismiss_site_admin)
users.erasing.connect(members.anonymise)


@receiver(swept)
def tidy_leases(**signal: Any) -> None:
    over = Q(state=Lease.State.ANSWERED) | Q(state=Lease.State.HELD, expires_at__lte=time.time())
    for project in Project.objects.filter(pk__in=Lease.objects.filter(over).values("member__project")):
        slots.return_expired(project)
