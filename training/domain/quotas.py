"""The rate limits on predictions and feedback."""

from django.http import HttpRequest

from accounts import limits
from accounts.models import ApiKey
from annotation.models import Member, Project
from labelwright.errors import Refused

MINUTE, HOUR = 60, 3600
# One host may run several applications, each with its own key.
KEYS_PER_ADDRESS = 3
VISITOR_TRIES_PER_MINUTE = 30
PAGE_TRIES_PER_MINUTE = 600


def client_address(request: HttpRequest) -> str:
    return request.META.get("REMOTE_ADDR", "")


def caller(member: Member, key: ApiKey | None) -> str:
    """An application's key has limits of its own; a person's keys and sessions all share theirs."""
    return f"key-{key.pk}" if key and key.serving_scope else f"member-{member.pk}"


def charge_predictions(*, member: Member, caller: str, count: int) -> None:
    amount = member.limit_overrides.get("predictions_per_minute", member.project.predictions_per_minute)
    if amount and count > amount:
        raise Refused(f"The limit is {amount:,} predictions a minute, so send fewer than {count:,} at once.")
    limits.charge(caller, what="predictions a minute", amount=amount, seconds=MINUTE, cost=count)


def charge_try(*, project: Project, address: str) -> None:
    limits.charge(project.pk, address, what="tries a minute", amount=VISITOR_TRIES_PER_MINUTE, seconds=MINUTE)
    limits.charge(
        project.pk, what="tries a minute on this page", amount=PAGE_TRIES_PER_MINUTE, seconds=MINUTE
    )


def charge_feedback(*, project: Project, user: str, caller: str, address: str) -> None:
    per_key = project.feedback_per_key_hour
    for who, what, amount in (
        (user, "corrections an hour from one user", project.feedback_per_user_hour),
        (caller, "corrections an hour through one key or page", per_key),
        (address, "corrections an hour from one address", per_key and per_key * KEYS_PER_ADDRESS),
    ):
        limits.charge(project.pk, who, what=what, amount=amount, seconds=HOUR)
