"""Small jobs to test the machinery with."""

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
