"""Small jobs to test the machinery with."""

import time

from labelwright import jobs
from labelwright.errors import Refused

calls = []


@jobs.handler("Doubling", cleanup=lambda number: calls.append("cleanup"))
def double(progress, *, number):
    calls.append(number)
    if number < 0:
        raise Refused("That is negative.")
    return number * 2


@jobs.handler("Doubling each")
def double_each(progress, *, numbers):
    children = [jobs.enqueue(double, scope=None, parent=progress.job, number=number) for number in numbers]
    return jobs.gather(progress, children, start=0, end=1)


@jobs.handler("Hogging", long=True)
def hog(progress, *, megabytes):
    """Holds memory for two minutes, and never asks whether it should stop."""
    held = b"x" * (megabytes * 2**20)
    time.sleep(120)
    return len(held)
