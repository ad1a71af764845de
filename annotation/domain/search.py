"""Finding words in texts, whatever their case, with the same result on both databases.

Each database has its own idea of case beyond ASCII, so neither is asked: a letter is spelt out as the set of
its forms. A quick ASCII-only LIKE goes first, and is all that a plain English word needs.
"""

import re
import unicodedata
from typing import Any

from django.db.models import F, Lookup, Q

from annotation.domain import letter_case, search_index
from annotation.models import Project
from labelwright.errors import Refused

MAX_CHARACTERS = 200
MAX_TERMS = 10
_TERM = re.compile(r'["“”„]([^"“”„]+)["“”„]|(\S+)')


def _terms(query: str) -> list[str]:
    """Its words, and the phrases that it puts in quotes."""
    found = list(dict.fromkeys(phrase or word for phrase, word in _TERM.findall(query)))
    if len(found) > MAX_TERMS:
        raise Refused(f"Search for at most {MAX_TERMS} words, or put them in quotes as one phrase.")
    return found


def matching(project: Project, query: str) -> Q:
    """Items whose text holds every term, or whose id is the query."""
    sought = [_spellings(term) for term in _terms(query)]
    every = Q(*(Q(*(_Holds(F("text"), each) for each in term), _connector=Q.OR) for term in sought))
    ids = search_index.candidates(project, sought)
    return (every | Q(ref=query)) & (Q() if ids is None else Q(_Among(F("pk"), ",".join(map(str, ids)))))


def pattern(query: str) -> re.Pattern[str]:
    """Finds the same terms in a string, for highlighting."""
    spellings = (spelling for term in _terms(query) for spelling in _spellings(term))
    return re.compile("|".join(map(_regex, sorted(spellings, key=len, reverse=True))))


def _spellings(term: str) -> list[str]:
    """Accents may be stored apart from their letters, and ß is SS in capitals."""
    lower = "".join(letter.lower() if letter.isascii() else letter for letter in term)
    double_s = re.sub("[ßẞ]", "ss", lower)
    spelt = {lower, double_s, double_s.replace("ss", "ß")}
    return sorted(spelt | {unicodedata.normalize(form, each) for each in spelt for form in ("NFC", "NFD")})


def _regex(term: str) -> str:
    return "".join(
        f"[{forms}]" if len(forms) > 1 else re.escape(forms) for forms in map(letter_case.forms, term)
    )


def _glob(term: str) -> str:
    return "".join(
        f"[{forms}]" if len(forms) > 1 or forms in "*?[" else forms for forms in map(letter_case.forms, term)
    )


class _Among(Lookup):
    """Thousands of ids as one parameter, in a form whose size PostgreSQL's planner can see."""

    prepare_rhs = False

    def as_sqlite(self, compiler: Any, connection: Any) -> Any:
        return f"{self.process_lhs(compiler, connection)[0]} IN (SELECT value FROM json_each(%s))", [
            f"[{self.rhs}]"
        ]

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return f"{self.process_lhs(compiler, connection)[0]} = ANY(%s::bigint[])", [f"{{{self.rhs}}}"]


class _Holds(Lookup):
    prepare_rhs = False

    def as_sqlite(self, compiler: Any, connection: Any) -> Any:
        text, _ = self.process_lhs(compiler, connection)
        return self._sql(connection, text, f"{text} GLOB %s", f"*{_glob(self.rhs)}*")

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        text, _ = self.process_lhs(compiler, connection)
        return self._sql(connection, f'LOWER({text} COLLATE "C")', f"{text} ~ %s", _regex(self.rhs))

    def _sql(
        self, connection: Any, ascii_folded: str, exact: str, exact_pattern: str
    ) -> tuple[str, list[str]]:
        open_letters = {
            letter for letter in self.rhs if not letter.isascii() and len(letter_case.forms(letter)) > 1
        }
        like = "".join(
            "_" if letter in open_letters else connection.ops.prep_for_like_query(letter)
            for letter in self.rhs
        )
        quick = (f"{ascii_folded} LIKE %s ESCAPE '\\'", [f"%{like.encode().lower().decode()}%"])
        return (f"({quick[0]} AND {exact})", [*quick[1], exact_pattern]) if open_letters else quick
