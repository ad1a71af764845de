"""Which characters are one letter in different cases."""

from collections import defaultdict
from functools import cache

# No letter above this code point has a second case.
_LAST_CASED = 0x1E943
_TURKISH_I = "İı"


def forms(letter: str) -> str:
    """The characters that a search for this one finds. An ASCII letter finds only ASCII, as SQL's LIKE does."""
    if letter.isascii():
        return letter.lower() + letter.upper() if letter.isalpha() else letter
    return _by_fold().get(_fold(letter), letter)


def families() -> list[str]:
    return list(_by_fold().values())


def _fold(letter: str) -> str:
    return "i" if letter in _TURKISH_I else letter.casefold()


@cache
def _by_fold() -> dict[str, str]:
    letters: dict[str, str] = defaultdict(str)
    for letter in map(chr, range(_LAST_CASED + 1)):
        if letter.lower() != letter.upper():
            letters[_fold(letter)] += letter
    return letters
