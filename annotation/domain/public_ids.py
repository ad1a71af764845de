"""The ids that annotators see. Real ids follow the order of import, which would give gold away.

A Feistel network keyed by the project's secret shuffles the numbers below 2**48, and can be run backwards.
"""

from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2s

from annotation.models import Project

HALF = 24
LIMIT = 1 << 2 * HALF
ROUNDS = range(4)


def conceal(project: Project, item_id: int) -> int:
    return _shuffle(project.secret, item_id, ROUNDS)


def reveal(project: Project, public_id: int) -> int:
    return _shuffle(project.secret, public_id, ROUNDS[::-1])


@lru_cache(maxsize=4096)
def _shuffle(secret: str, number: int, rounds: Iterable[int]) -> int:
    left, right = divmod(number, 1 << HALF)
    for step in rounds:
        noise = blake2s(f"{secret} {step} {right}".encode(), digest_size=HALF // 8).digest()
        left, right = right, left ^ int.from_bytes(noise)
    return right << HALF | left
