import socket
from argparse import ArgumentParser
from typing import Any

from labelwright import commands
from labelwright.errors import Refused
from labelwright.models import Job, Worker
from labelwright.processes import supervisor

ONE_PER_QUEUE = [["worker", "--queue", queue] for queue in Job.Queue.values]


class Command(commands.Command):
    help = "Run background jobs: one process for quick jobs and one for training."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--queue", choices=Job.Queue.values, help="serve only this queue, in this process"
        )
        parser.add_argument(
            "--check", action="store_true", help="only check that this host's workers are alive"
        )

    def handle(self, *, queue: str | None, check: bool, **options: Any) -> None:
        if check:
            here = Worker.objects.alive().filter(name__contains=f"@{socket.gethostname()}:")
            for name in [queue] if queue else Job.Queue.values:
                if not here.filter(queue=name).exists():
                    raise Refused(f"No worker for {name} jobs is alive on this host.")
            return
        if queue is None:
            supervisor.supervise(ONE_PER_QUEUE)
            return
        from labelwright.processes import worker

        supervisor.die_with_supervisor()
        worker.work(queue)
