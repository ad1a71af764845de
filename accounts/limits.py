"""Rate limits, counted in Redis where there is one and otherwise in this process."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from typing import Any, TypeVar

from django.conf import settings
from limits import RateLimitItemPerSecond
from limits.errors import StorageError
from limits.storage import MemoryStorage, storage_from_string
from limits.strategies import FixedWindowRateLimiter, MovingWindowRateLimiter

from labelwright.errors import Limited, Unavailable

MINUTE, HOUR, DAY = 60, 3600, 86_400
# A moving window keeps an entry for everything that it counts.
LARGEST_MOVING_WINDOW = 1000
RETRY_SECONDS = SWEEP_SECONDS = 5

logger = logging.getLogger(__name__)
T = TypeVar("T")


class Store:
    """While Redis is out of reach, each process counts for itself."""

    def __init__(self, redis_url: str) -> None:
        self._local = MemoryStorage()
        self._local_lock = threading.Lock()  # Its own locks let racing calls miscount.
        # Left to itself, it starts a thread every 10 ms that walks all its keys, but none while one is alive.
        sweeper = threading.Thread(target=self._sweep, args=[self._local.timer.function], daemon=True)
        self._local.timer = sweeper  # type: ignore[assignment]
        sweeper.start()
        self._retry_at = 0.0
        self.storage: Any = self._local
        if redis_url:
            self.storage = storage_from_string(
                redis_url, wrap_exceptions=True, socket_connect_timeout=1, socket_timeout=2
            )

    def run(self, action: Callable[[Any], T], *, anonymous: bool = False) -> T:
        """Call `action` with the storage that is in use."""
        if self.storage is not self._local:
            # After a failure Redis is left alone for a while, or every vote would wait for the timeout.
            if time.monotonic() >= self._retry_at:
                try:
                    return action(self.storage)
                except StorageError as error:
                    self._retry_at = time.monotonic() + RETRY_SECONDS
                    logger.error("Redis is out of reach, so visitors are refused: %s", error.storage_error)
            if anonymous:
                raise Unavailable(
                    "The site cannot take visitors just now. Please try again in a few minutes."
                )
        with self._local_lock:
            return action(self._local)

    def _sweep(self, forget_expired: Callable[[], None]) -> None:
        while True:
            time.sleep(SWEEP_SECONDS)
            with self._local_lock:
                forget_expired()


_store = cache(Store)
_first_use = threading.Lock()


def limiter() -> Store:
    with _first_use:  # Or the first calls of a new process would each make a store of their own.
        return _store(settings.REDIS_URL)


def reachable() -> bool:
    """Whether limits are being counted where all web processes see them."""
    with suppress(Unavailable):
        limiter().run(lambda storage: storage.get("probe"), anonymous=True)
        return True
    return False


def _key(*parts: object) -> str:
    """Hashed, since names and addresses have no place in Redis and may be of any length."""
    return blake2b(repr(parts).encode(), digest_size=16).hexdigest()


class Tally:
    """A number that starts again from zero `seconds` after it was first added to."""

    def __init__(self, *name: object, seconds: int) -> None:
        self._key, self._seconds = _key(*name), seconds

    def add(self, amount: int = 1) -> int:
        return limiter().run(lambda storage: storage.incr(self._key, self._seconds, amount))

    def read(self) -> int:
        return limiter().run(lambda storage: storage.get(self._key))

    def clear(self) -> None:
        limiter().run(lambda storage: storage.clear(self._key))


@dataclass(frozen=True, slots=True)
class Limit:
    """At most `amount` of `what` for `who` in any `seconds`; an amount of None is no limit.

    A `counter`, like any large limit, counts in periods that start with their first call.
    """

    who: object
    what: str
    amount: int | None
    seconds: int
    counter: bool = False


class _Window(RateLimitItemPerSecond):
    __slots__ = ["limit", "moving", "strategy"]

    def __init__(self, limit: Limit, amount: int, storage: Any) -> None:
        super().__init__(amount, limit.seconds)
        self.limit, self.moving = limit, not limit.counter and amount <= LARGEST_MOVING_WINDOW
        self.strategy = (MovingWindowRateLimiter if self.moving else FixedWindowRateLimiter)(storage)

    def key_for(self, *identifiers: object) -> str:
        """Without the amount, so that changing a limit does not start the count again."""
        return _key(self.limit.what, self.limit.who, self.moving)

    def give_back(self, cost: int) -> None:
        add, key, seconds = self.strategy.storage.incr, self.key_for(), self.limit.seconds
        # A period that has just ended would otherwise leave the next one in credit.
        if not self.moving and add(key, seconds, -cost) < 0:
            add(key, seconds, cost)

    def refusal(self) -> Limited:
        # Redis gives a counter's time to the nearest second.
        wait = self.strategy.get_window_stats(self).reset_time - time.time() + 0.5
        message = f"The limit of {self.amount:,} {self.limit.what} is reached."
        return Limited(message, retry_after=min(wait, self.limit.seconds))


def charge_all(limits: Sequence[Limit], *, cost: int = 1, anonymous: bool = False) -> None:
    """Count `cost` against all the limits, or against none and raise Limited.

    An `anonymous` call is refused while Redis is out of reach.
    """

    def take(storage: Any) -> None:
        windows = _windows(limits, storage)
        if anonymous and not windows:
            storage.get("probe")
        if len(windows) > 1 and (full := [one for one in windows if not one.strategy.test(one, cost=cost)]):
            raise max((window.refusal() for window in full), key=lambda refusal: refusal.retry_after)
        for tried, window in enumerate(windows, 1):
            if not window.strategy.hit(window, cost=cost):
                for charged in windows[:tried]:  # A counter counts even the hit that it refuses.
                    charged.give_back(cost)
                raise window.refusal()

    limiter().run(take, anonymous=anonymous)


def charge(
    *who: object,
    what: str,
    amount: int | None,
    seconds: int,
    cost: int = 1,
    counter: bool = False,
    anonymous: bool = False,
) -> None:
    charge_all([Limit(who, what, amount, seconds, counter)], cost=cost, anonymous=anonymous)


def refund(limits: Sequence[Limit]) -> None:
    """Take back one charge. Only counters can."""

    def give_back(storage: Any) -> None:
        for window in _windows(limits, storage):
            window.give_back(1)

    limiter().run(give_back)


def _windows(limits: Sequence[Limit], storage: Any) -> list[_Window]:
    return [_Window(limit, limit.amount, storage) for limit in limits if limit.amount is not None]
