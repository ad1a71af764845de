"""The keyword features that a served model knows, and the fast path from a text to their TF-IDF values."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from training.learn.text import TOKEN, character_grams, normalise

MAX_REMEMBERED_TOKENS = 100_000
_ID = np.dtype(np.int32)


class Lexicon:
    """Features are numbered: first `words` (single words and "two words"), then character `grams`."""

    def __init__(self, words: Sequence[str], grams: Sequence[str], idf: np.ndarray) -> None:
        self.words, self.grams, self.idf = words, grams, idf
        self._word_ids = {word: id for id, word in enumerate(words)}
        self._gram_ids = {gram: id for id, gram in enumerate(grams, start=len(words))}
        self._tokens: dict[str, tuple[str, bytes]] = {}

    def token(self, token: str) -> tuple[str, bytes]:
        """A token's normal spelling and its features' ids, packed: joining bytes beats joining arrays."""
        word = normalise(token)
        found = [self._word_ids.get(word), *map(self._gram_ids.get, character_grams(word))]
        entry = word, np.array([id for id in found if id is not None], _ID).tobytes()
        if len(self._tokens) >= MAX_REMEMBERED_TOKENS:
            self._tokens.clear()
        if len(token) <= 40:
            self._tokens[token] = entry
        return entry

    def features(self, text: str) -> tuple[np.ndarray, np.ndarray]:
        """The text's feature ids, ascending, and their values; words and grams each have unit length."""
        remembered, word_id = self._tokens.get, self._word_ids.get
        entries = [remembered(token) or self.token(token) for token in TOKEN.findall(text)]
        packed = [ids for _, ids in entries]
        pairs = [word_id(f"{first} {second}") for (first, _), (second, _) in pairwise(entries)]
        # The two outer values make the first and last run of equal ids end like any other.
        packed.append(np.array([-1, len(self.idf), *(id for id in pairs if id is not None)], _ID).tobytes())
        found = np.frombuffer(b"".join(packed), _ID).astype(np.intp)
        found.sort()
        ends = (found[1:] != found[:-1]).nonzero()[0]
        ids = found.take(ends[1:])
        values = np.log(ends[1:] - ends[:-1], dtype=np.float32)
        values += 1
        values *= self.idf.take(ids)
        split = ids.searchsorted(len(self.words))
        for block in (values[:split], values[split:]):
            block /= float(block.dot(block)) ** 0.5 or 1
        return ids, values

    def features_by_token(self, tokens: Sequence[str]) -> list[list[tuple[int, float]]]:
        """For each token, the features that it takes part in and its part in each: half of a word pair."""
        entries = [self.token(token) for token in tokens]
        parts = [[(id, 1.0) for id in np.frombuffer(ids, _ID).tolist()] for _, ids in entries]
        for position, ((first, _), (second, _)) in enumerate(pairwise(entries)):
            if (id := self._word_ids.get(f"{first} {second}")) is not None:
                parts[position].append((id, 0.5))
                parts[position + 1].append((id, 0.5))
        return parts
