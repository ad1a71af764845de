"""One worker process: Celery doing one job at a time, and a thread that sweeps."""

import logging
import os
import socket
import threading
import time

from django.db import connection

from labelwright.celery import app, forget_delivered_messages
from labelwright.jobs.sweep import sweep

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 5


def work(queue: str) -> None:
    name = f"{queue}@{socket.gethostname()}:{os.getpid()}"
    with app.connection_for_write() as broker:
        if broker.transport.driver_type == "sql":
            broker.default_channel.queue_declare(queue)  # Creates the tables that the sweep cleans.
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
