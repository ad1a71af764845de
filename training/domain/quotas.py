"""The rate limits on predictions and feedback."""

from accounts import limits
from accounts.limits import HOUR, MINUTE, Limit
from accounts.models import ApiKey
from annotation.models import Member, Project
from labelwright.errors import Refused

# One host may run several applications, each with its own key.
KEYS_PER_ADDRESS = 3
VISITOR_TRIES_PER_MINUTE, PAGE_TRIES_PER_MINUTE = 30, 600


def caller(member: Member, key: ApiKey | None) -> str:
    """An application's key has limits of its own; a person's keys and sessions all share theirs."""
    return f"key-{key.pk}" if key and key.serving_scope else f"member-{member.pk}"


def charge_predictions(*, member: Member, caller: str, count: int) -> None:
    amount = _amount(member, "predictions_per_minute")
    if amount and count > amount:
        raise Refused(f"The limit is {amount:,} predictions a minute, so send fewer than {count:,} at once.")
    limits.charge(
        caller, what="predictions a minute", amount=amount, seconds=MINUTE, cost=count, counter=True
    )


def charge_feedback(*, member: Member, caller: str, user: str, address: str) -> None:
    project, per_key = member.project, _amount(member, "feedback_per_key_hour")
    per_address = per_key and per_key * KEYS_PER_ADDRESS
    limits.charge_all(
        [
            Limit(
                (project.pk, user), "corrections an hour from one user", project.feedback_per_user_hour, HOUR
            ),
            Limit(caller, "corrections an hour through one key", per_key, HOUR),
            Limit((project.pk, address), "corrections an hour from one address", per_address, HOUR),
        ]
    )


def charge_visitors_try(*, project: Project, address: str) -> None:
    one = Limit((project.pk, address), "tries a minute", VISITOR_TRIES_PER_MINUTE, MINUTE)
    everyone = Limit(project.pk, "tries a minute on this page", PAGE_TRIES_PER_MINUTE, MINUTE)
    limits.charge_all([one, everyone], anonymous=True)


def charge_visitors_feedback(*, project: Project, address: str) -> None:
    """An address counts as one end user, and the page as one key."""
    one = Limit((project.pk, address), "corrections an hour", project.feedback_per_user_hour, HOUR)
    everyone = Limit(project.pk, "corrections an hour on this page", project.feedback_per_key_hour, HOUR)
    limits.charge_all([one, everyone], anonymous=True)


def _amount(member: Member, limit: str) -> int | None:
    return member.limit_overrides.get(limit, getattr(member.project, limit))
