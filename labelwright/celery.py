"""The Celery app. Its one task names a Job row; everything else about the work is in the database."""

import sqlite3
from contextlib import closing
from functools import cache

from celery import Celery
from django.conf import settings
from django.db import connection
from filelock import FileLock

from labelwright import jobs
from labelwright.jobs import limits
from labelwright.models import Job

BROKER_FILE = settings.HOME / "broker.sqlite3"

app = Celery("labelwright", broker=settings.REDIS_URL or f"sqla+sqlite:///{BROKER_FILE}", fixups=[])
app.conf.update(
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    worker_enable_remote_control=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
)
if settings.REDIS_URL:
    app.conf.broker_transport_options = {"socket_connect_timeout": 1, "max_retries": 0}
else:
    from kombu.transport.sqlalchemy import Transport

    # As a transport option this would be passed on to SQLAlchemy, which rejects it.
    Transport.polling_interval = 0.2


@app.task(name="labelwright.run_job")
def run_job(job_id: int) -> None:
    try:
        with limits.enforced(job_id):
            jobs.run(job_id)
    finally:
        connection.close()


@cache
def prepare_broker() -> None:
    """The SQLite broker makes its tables and queues on first use, which fails when two processes start together."""
    if not settings.REDIS_URL:
        with FileLock(settings.HOME / "broker.lock"), app.connection_for_write() as broker:
            for queue in Job.Queue.values:
                broker.default_channel.queue_declare(queue)


def forget_delivered_messages() -> None:
    """The SQLite broker only hides the messages that it has delivered."""
    if not settings.REDIS_URL:
        with closing(sqlite3.connect(BROKER_FILE, timeout=30)) as broker, broker:
            broker.execute("DELETE FROM kombu_message WHERE NOT visible")
