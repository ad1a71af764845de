"""From a raw text to tokens and keyword features. Training and prediction share every line of it."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

MAX_CHARACTERS = 20_000
MAX_WORD_CHARACTERS = 30
GRAM_SIZES = (2, 3, 4, 5)

# Python's \w leaves out combining marks, which would cut Hindi, Thai or decomposed French words apart.
_MARKS = "".join(c for c in map(chr, range(0x300, 0x3100)) if unicodedata.category(c)[0] == "M")
# Chinese and Japanese put no spaces between words, so each character is a token.
_UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003134f"
_LETTERS = rf"[^\W{_UNSPACED}]"
TOKEN = re.compile(rf"{_LETTERS}+(?:[{_MARKS}]+{_LETTERS}*|['’]{_LETTERS}+)*|\S[{_MARKS}]*")
_MARKUP = re.compile(
    r"<(script|style)\b[^<>]*>[^<]*</\1>|<!--[^<>]*-->|</?[a-z][^<>]*>|&#?\w{1,10};"
    r"|\[/?(?:b|i|u|url|quote|img)\b[^\[\]]*\]",
    re.IGNORECASE,
)
_URL = re.compile(r"\b(?:https?://|www\.)[^\s<>\"]+", re.IGNORECASE)
# Negations and question words stay: they often decide the label.
_STOP_WORDS = """a about also am an and are as at be been being by did do does for from had has have he
her here him his i if in into is it its me my of on or our she so than that the their them then there these
they this those to us was we were will with you your"""
STOP_WORDS = tuple(_STOP_WORDS.split())


def normalise(token: str) -> str:
    """One spelling for tokens that differ only in case, width or the encoding of accents."""
    if token.isascii():
        return token.lower()
    return unicodedata.normalize("NFKC", token).casefold().replace("’", "'").replace(" ", "")


def words_of(text: str) -> list[str]:
    return [normalise(token) for token in TOKEN.findall(text)]


def character_grams(word: str) -> list[str]:
    padded = f" {word[:MAX_WORD_CHARACTERS]} "
    return [padded[start : start + size] for size in GRAM_SIZES for start in range(len(padded) - size + 1)]


@dataclass(frozen=True)
class Cleaning:
    """Overwrites noise with spaces, so positions in the result are positions in the original."""

    markup: bool = False
    urls: bool = False
    stop_words: bool = False
    masked: tuple[str, ...] = ()

    def apply(self, text: str) -> str:
        text = text[:MAX_CHARACTERS]
        if self.markup:
            text = _MARKUP.sub(_blank, text)
        if self.urls:
            text = _URL.sub(_blank, text)
        return self._mask(text) if self._phrases else text

    @cached_property
    def _phrases(self) -> dict[str, list[list[str]]]:
        """The phrases to remove, by their first word."""
        phrases: dict[str, list[list[str]]] = {}
        for words in map(words_of, (*self.masked, *(STOP_WORDS if self.stop_words else ()))):
            if words:
                phrases.setdefault(words[0], []).append(words)
        return phrases

    def _mask(self, text: str) -> str:
        matches = list(TOKEN.finditer(text))
        words = [normalise(match[0]) for match in matches]
        characters = list(text)
        for first, word in enumerate(words):
            for phrase in self._phrases.get(word, ()):
                if words[first : first + len(phrase)] == phrase:
                    start, end = matches[first].start(), matches[first + len(phrase) - 1].end()
                    characters[start:end] = " " * (end - start)
        return "".join(characters)


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])
