"""Rate limits: moving windows, in Redis where there is one and otherwise in this process."""

import time
from functools import cache

from django.conf import settings
from limits import RateLimitItemPerSecond
from limits.storage import storage_from_string
from limits.strategies import MovingWindowRateLimiter

from labelwright.errors import Limited


@cache
def limiter() -> MovingWindowRateLimiter:
    return MovingWindowRateLimiter(storage_from_string(settings.REDIS_URL or "memory://"))


def charge(*who: object, what: str, amount: int | None, seconds: int, cost: int = 1) -> None:
    """Count `cost` against `amount` per `seconds`, or raise Limited. An amount of None is no limit."""
    if amount is None:
        return
    window = RateLimitItemPerSecond(amount, seconds)
    names = [what, *map(str, who)]
    if not limiter().hit(window, *names, cost=cost):
        wait = limiter().get_window_stats(window, *names).reset_time - time.time()
        raise Limited(f"The limit of {amount:,} {what} is reached.", retry_after=wait)
