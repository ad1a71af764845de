"""Rate limits, counted in Redis where there is one and otherwise in this process."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from typing import Any

from django.conf import settings
from limits.errors import StorageError
from limits.storage import MemoryStorage, storage_from_string

from labelwright.errors import Limited, Unavailable

MINUTE, HOUR, DAY = 60, 3600, 86_400
# A moving window keeps an entry for everything that it counts.
LARGEST_MOVING_WINDOW = 1000
RETRY_SECONDS = SWEEP_SECONDS = 5

logger = logging.getLogger(__name__)


class Store:
    """While Redis is out of reach, each process counts for itself."""

    def __init__(self, redis_url: str) -> None:
        self._local = MemoryStorage()
        self._local_lock = threading.Lock()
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

    def call(self, method: str, *arguments: Any, anonymous: bool = False) -> Any:
        # After a failure Redis is left alone for a while, or every vote would wait for the timeout.
        if time.monotonic() >= self._retry_at:
            lock: AbstractContextManager[Any] = (
                self._local_lock if self.storage is self._local else nullcontext()
            )
            try:
                with lock:
                    return getattr(self.storage, method)(*arguments)
            except StorageError as error:
                self._retry_at = time.monotonic() + RETRY_SECONDS
                logger.error("Redis is out of reach, so anonymous calls are refused: %s", error.storage_error)
        if anonymous:
            raise Unavailable("The site cannot take visitors just now. Please try again in a few minutes.")
        with self._local_lock:
            return getattr(self._local, method)(*arguments)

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
        limiter().call("get", "probe", anonymous=True)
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
        return limiter().call("incr", self._key, self._seconds, amount)

    def read(self) -> int:
        return limiter().call("get", self._key)

    def clear(self) -> None:
        limiter().call("clear", self._key)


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


class _Window:
    def __init__(self, limit: Limit, amount: int, cost: int, anonymous: bool) -> None:
        self.limit, self.amount, self.cost, self.anonymous = limit, amount, cost, anonymous
        self.moving = not limit.counter and amount <= LARGEST_MOVING_WINDOW
        self.key = _key(limit.what, limit.who, self.moving)

    def has_room(self) -> bool:
        return (self._entries()[1] if self.moving else self._call("get")) + self.cost <= self.amount

    def take(self) -> bool:
        if self.moving:
            return self._call("acquire_entry", self.amount, self.limit.seconds, self.cost)
        if self._call("incr", self.limit.seconds, self.cost) <= self.amount:
            return True
        self.give_back()
        return False

    def give_back(self) -> None:
        # A period that has just ended would otherwise leave the next one in credit.
        if not self.moving and self._call("incr", self.limit.seconds, -self.cost) < 0:
            self._call("incr", self.limit.seconds, self.cost)

    def refusal(self) -> Limited:
        end = self._entries()[0] + self.limit.seconds if self.moving else self._call("get_expiry")
        message = f"The limit of {self.amount:,} {self.limit.what} is reached."
        # Redis gives a counter's time to the nearest second.
        return Limited(message, retry_after=min(end - time.time() + 0.5, self.limit.seconds))

    def _entries(self) -> tuple[float, int]:
        return self._call("get_moving_window", self.amount, self.limit.seconds)

    def _call(self, method: str, *arguments: Any) -> Any:
        return limiter().call(method, self.key, *arguments, anonymous=self.anonymous)


def charge_all(limits: Sequence[Limit], *, cost: int = 1, anonymous: bool = False) -> None:
    """Count `cost` against all the limits, or against none and raise Limited.

    An `anonymous` call is refused while Redis is out of reach.
    """
    windows = _windows(limits, cost, anonymous)
    if anonymous and not windows:
        limiter().call("get", "probe", anonymous=True)
    if len(windows) > 1 and (full := [window.refusal() for window in windows if not window.has_room()]):
        raise max(full, key=lambda refusal: refusal.retry_after)
    for taken, window in enumerate(windows):
        if not window.take():
            for earlier in windows[:taken]:
                earlier.give_back()
            raise window.refusal()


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
    for window in _windows(limits, 1, False):
        window.give_back()


def _windows(limits: Sequence[Limit], cost: int, anonymous: bool) -> list[_Window]:
    return [_Window(limit, limit.amount, cost, anonymous) for limit in limits if limit.amount is not None]
