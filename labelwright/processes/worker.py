"""One worker process: Celery doing one job at a time, and a thread that sweeps."""

import logging
import os
import signal
import socket
import threading
import time
import warnings

from celery.exceptions import SecurityWarning
from celery.signals import worker_ready
from django.db import connection

from labelwright.celery import app, forget_delivered_messages, prepare_broker
from labelwright.jobs.sweep import sweep

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 5


def work(queue: str) -> None:
    name = f"{queue}@{socket.gethostname()}:{os.getpid()}"
    warnings.simplefilter("ignore", SecurityWarning)  # Of running as root with pickle, which we never accept.
    # Celery would wait for the job in hand; it is safe to cut short, and the next worker takes it up.
    worker_ready.connect(lambda **_: signal.signal(signal.SIGTERM, lambda *_: os._exit(0)), weak=False)
    prepare_broker()
    threading.Thread(target=_sweep_for_ever, args=[name, queue], daemon=True).start()
    app.Worker(
        hostname=name,
        queues=[queue],
        pool_cls="solo",
        concurrency=1,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


def _sweep_for_ever(name: str, queue: str) -> None:
    while True:
        try:
            sweep(worker=name, queue=queue)
            forget_delivered_messages()
        except Exception:
            logger.exception("The sweep failed and will be tried again")
            connection.close()
        time.sleep(SWEEP_SECONDS)
