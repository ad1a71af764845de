from argparse import ArgumentParser
from typing import Any

from labelwright import commands
from labelwright.models import Job
from labelwright.processes import supervisor

ONE_PER_QUEUE = [["worker", "--queue", queue] for queue in Job.Queue.values]


class Command(commands.Command):
    help = "Run background jobs: one process for quick jobs and one for training."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--queue", choices=Job.Queue.values, help="serve only this queue, in this process"
        )

    def handle(self, *, queue: str | None, **options: Any) -> None:
        if queue is None:
            supervisor.supervise(ONE_PER_QUEUE)
            return
        from labelwright.processes import worker

        supervisor.die_with_supervisor()
        worker.work(queue)
