"""Runs a reader in a child process with a memory cap.

A few bytes of a workbook or a Parquet file can make its library ask for any amount of memory, and nothing in the file
reliably says so beforehand.
"""

import json
import os
import pkgutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from typing import Any

from annotation.formats import limits
from annotation.formats.table import FormatError, Source

Reader = Callable[[str, str], Iterator[Any]]

# By default these libraries reserve far more than they use, which would count against the cap.
_FRUGAL = {"ARROW_DEFAULT_MEMORY_POOL": "system", "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"}


def run(reader: Reader, source: Source, *, kind: str, advice: str) -> Iterator[Any]:
    """What `reader(path, sheet)` yields, which must be JSON. The child ends when the source is closed."""
    request = [f"{reader.__module__}:{reader.__name__}", kind, str(source.path), source.options.sheet[:1000]]
    child = source.stack.enter_context(
        subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, json.dumps([limits.READER_MEMORY_BYTES, *request])],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | _FRUGAL | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
    )
    source.stack.callback(child.kill)
    for line in child.stdout or ():
        if line.startswith(b'"'):
            raise FormatError(json.loads(line))
        if line.endswith(b"\n"):
            yield json.loads(line)
    if child.wait():
        limit = limits.megabytes(limits.READER_MEMORY_BYTES)
        raise FormatError(f"The {kind} cannot be read within the limit of {limit} of memory. {advice}")


def _serve(memory: int, reader: str, kind: str, path: str, sheet: str) -> None:
    """Writes one value a line. A bare string is an error message."""
    if sys.platform != "win32":
        import resource

        inherited = resource.getrlimit(resource.RLIMIT_DATA)[0]
        memory = memory if inherited == resource.RLIM_INFINITY else min(memory, inherited)
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with open(sys.stdout.fileno(), "w", encoding="ascii", closefd=False) as out:
        try:
            for value in pkgutil.resolve_name(reader)(path, sheet):
                if isinstance(value, list) and sum(map(len, value)) > limits.ROW_CHARACTERS:
                    raise FormatError(
                        f"A row is longer than the limit of {limits.ROW_CHARACTERS:,} characters."
                    )
                out.write(json.dumps(value) + "\n")
        except MemoryError:
            raise
        except FormatError as error:
            print(json.dumps(str(error)), file=out)
        except BaseException as error:  # a panic in a Rust library is no Exception
            cause = str(error).partition("\n")[0].rstrip(".")[:200]
            print(json.dumps(f"The {kind} cannot be read: {cause}."), file=out)


if __name__ == "__main__":
    _serve(*json.loads(sys.argv[1]))
