"""The keyword features that a served model knows, and the fast path from a text to their TF-IDF values."""

from array import array
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from training.learn.text import TOKEN, character_grams, normalise

MAX_REMEMBERED_TOKENS = 100_000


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
        entry = word, array("i", [id for id in found if id is not None]).tobytes()
        if len(self._tokens) >= MAX_REMEMBERED_TOKENS:
            self._tokens.clear()
        if len(token) <= 40:
            self._tokens[token] = entry
        return entry

    def features(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray, list[int]]:
        """Feature ids and values, text after text, and the bounds between texts.

        A text's words and its grams each have unit length. No value depends on another text.
        """
        remembered, word_id, size = self._tokens.get, self._word_ids.get, len(self.idf)
        packed = []
        for text in texts:
            entries = [remembered(token) or self.token(token) for token in TOKEN.findall(text)]
            pairs = [word_id(f"{first} {second}") for (first, _), (second, _) in pairwise(entries)]
            packed.append(
                b"".join([ids for _, ids in entries])
                + array("i", [id for id in pairs if id is not None]).tobytes()
            )
        # Each text gets its own range of keys, so that one sort counts the features of all of them.
        offsets = np.arange(len(texts) + 1) * size
        keys = np.frombuffer(b"".join(packed), np.intc) + offsets[:-1].repeat(
            [len(each) // 4 for each in packed]
        )
        keys.sort()
        edges = np.ones(len(keys) + 1, bool)
        np.not_equal(keys[1:], keys[:-1], out=edges[1:-1])
        runs = edges.nonzero()[0]
        keys = keys.take(runs[:-1])
        blocks = keys.searchsorted((offsets[:, None] + (0, len(self.words))).ravel()[:-1])
        bounds, lengths = blocks[::2], blocks[1:] - blocks[:-1]
        ids = keys - offsets[:-1].repeat(bounds[1:] - bounds[:-1])
        values = np.log(runs[1:] - runs[:-1], dtype=np.float32)
        values += 1
        values *= self.idf.take(ids)
        filled = lengths.nonzero()[0]
        values /= np.sqrt(np.add.reduceat(values * values, blocks.take(filled))).repeat(lengths.take(filled))
        return ids, values, bounds.tolist()

    def features_by_token(self, tokens: Sequence[str]) -> list[list[tuple[int, float]]]:
        """For each token, the features that it takes part in and its part in each: half of a word pair."""
        entries = [self.token(token) for token in tokens]
        parts = [[(id, 1.0) for id in array("i", ids)] for _, ids in entries]
        for position, ((first, _), (second, _)) in enumerate(pairwise(entries)):
            if (id := self._word_ids.get(f"{first} {second}")) is not None:
                parts[position].append((id, 0.5))
                parts[position + 1].append((id, 0.5))
        return parts
