"""How a running job reports progress, shows life, and learns that it should stop."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import Error, connection
from django.utils import timezone

from labelwright.errors import Conflict
from labelwright.models import Job

logger = logging.getLogger(__name__)

Listener = Callable[[float, str], None]
BEAT_SECONDS = 0.5


class Cancelled(Conflict):
    def __init__(self) -> None:
        super().__init__("The job was cancelled.")


class Progress:
    """Call it with the fraction done and what is happening. Cheap; raises Cancelled when asked to stop."""

    def __init__(self, job: Job, listener: Listener | None = None) -> None:
        self.job = job
        self.fraction = 0.0
        self.message = job.title
        self.stop_requested = job.cancel_requested
        self._listener = listener

    def __call__(self, fraction: float, message: str = "") -> None:
        self.fraction = min(max(float(fraction), 0.0), 1.0)
        self.message = message or self.message
        if self._listener:
            self._listener(self.fraction, self.message)
        if self.stop_requested:
            raise Cancelled

    def beat(self) -> None:
        still_ours = Job.objects.filter(pk=self.job.pk, state=Job.State.RUNNING, attempts=self.job.attempts)
        still_ours.update(heartbeat=timezone.now(), progress=self.fraction, message=self.message)
        self.stop_requested = not still_ours.filter(cancel_requested=False).exists()

    @contextmanager
    def beating(self) -> Iterator[None]:
        """Beat from a thread, so that a long computation does not look like a dead worker."""
        if connection.in_atomic_block:  # No other connection can see this job yet.
            yield
            return
        done = threading.Event()
        thread = threading.Thread(target=self._beat_until, args=[done], daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def _beat_until(self, done: threading.Event) -> None:
        while not done.wait(BEAT_SECONDS):
            try:
                self.beat()
            except Error as error:
                logger.warning("Job %s missed a heartbeat: %s", self.job.pk, error)
                connection.close()
        connection.close()
