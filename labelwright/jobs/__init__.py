"""Background work. A handler is a function `(progress, **ids)` that is safe to run twice.

@jobs.handler("Importing", cleanup=discard)
def run_import(progress: jobs.Progress, *, import_id: int) -> None: ...

job = jobs.enqueue(run_import, scope=project.pk, import_id=7)
"""

from labelwright.jobs.progress import Cancelled, Progress
from labelwright.jobs.queueing import cancel, enqueue, handler
from labelwright.jobs.running import gather, run, run_here

__all__ = ["Cancelled", "Progress", "cancel", "enqueue", "gather", "handler", "run", "run_here"]
